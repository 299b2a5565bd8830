#pragma once

#include <span>

#include "core/solve/fit/rig.hpp"

namespace holosum::fit {

/// The intensity of each spot in a photograph by the camera that a channel was fitted with, in counts above black. It
/// is NaN for a spot that is saturated, out of the picture or out of focus. `flips` are those of the frame, in x and y.
/// Throws InputError if the photograph is not that camera's size.
std::vector<double> read_spots(const FittedBench& fitted, int channel, std::span<const Source> spots,
                               const Photograph& photograph, std::array<bool, 2> flips = {});

}  // namespace holosum::fit
