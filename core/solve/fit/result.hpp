// From a fit's own unknowns to a bench that can be saved.
#pragma once

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

/// `maps` are the Model's for this light. The errors are left at 0.
FittedBench fitted_bench(const Rig& rig, const Light& light, std::span<const Sums<2>> maps, const Camera& camera);

}  // namespace holosum::fit
