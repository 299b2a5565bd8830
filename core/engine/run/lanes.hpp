#pragma once

#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

/// Runs work of `lanes` lanes, which together do about as much as adding to `texels` texels. By default it is no part
/// of a sum's progress.
inline void run_lanes(Kernels& kernels, Scheduler& scheduler, const Work& work, int64_t lanes, int64_t texels,
                      Share share = {0, 0}) {
  const UnitRun cost{ceil_div<int64_t>(lanes, kLanes), static_cast<double>(texels) * kernels.machine().field_texel};
  if (lanes > 0) scheduler.run(work, {&cost, 1}, share);
}

}  // namespace holosum::engine
