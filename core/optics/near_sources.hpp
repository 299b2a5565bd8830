// The whole sum, with the sources that are too near the hologram for the engines.
#pragma once

#include "core/device/backend.hpp"
#include "core/engine/evaluator.hpp"

namespace holosum {

/// Sums the near sources on a stand-off plane and carries them back onto `field`. `evaluation` is what the evaluator
/// returned for the same sources; the time and the launches are added to it. Does nothing if it counted no near ones.
void add_near_sources(Backend& backend, DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, const std::stop_token& stop, Evaluation& evaluation);

/// Evaluator::evaluate(), then add_near_sources(). Evaluator::measure_error() belongs between the two.
Evaluation sum_sources(Backend& backend, DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                       const EngineOptions& options = {}, Start start = Start::kFromZero, const Monitor& monitor = {});

}  // namespace holosum
