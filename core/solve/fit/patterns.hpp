// The frames that a calibration shows: random phase, from a few smooth hills to white noise, and some double phase.
#pragma once

#include "core/base/thread_pool.hpp"
#include "core/solve/fit/rig.hpp"

namespace holosum::fit {

/// The last is the first again, which tells whether anything has moved.
inline constexpr int kPatterns = 22;

Frame pattern(const Rig& rig, int index, ThreadPool& pool);

/// Behind a lens, a few patterns light only the neighbourhood of the zero order, so that it can be seen unsaturated.
bool shows_zero_order(const Rig& rig, int index);

/// Roughly the share of the field that a pattern lights. It needs that much of the exposure.
double lit_share(const Rig& rig, int index);

}  // namespace holosum::fit
