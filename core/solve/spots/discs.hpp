// The phase that spreads a spot into an even disc.
#pragma once

#include <span>
#include <vector>

#include "core/engine/sum.hpp"

namespace holosum::spots {

/// For each texel, in turns per metre of the disc's radius. `beam` has the amplitude at each. The disc is round as far
/// as the beam is.
std::vector<float> spreading_phases(std::span<const float> beam, const Sum& sum);

/// Where its rays end, a disc has only a quarter of its intensity. So they must reach this much further, in metres.
float rim_width(std::span<const float> beam, const Sum& sum);

}  // namespace holosum::spots
