#pragma once

#include <span>

#include "core/solve/fit/rig.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum::fit {

/// The intensity of each spot in a photograph by the camera that a channel was fitted with, in counts above black. It
/// is NaN for a spot that is saturated, out of the picture or out of focus. `flips` are those of the frame, in x and y.
/// Throws InputError if the photograph is not that camera's size.
std::vector<double> read_spots(const FittedBench& fitted, int channel, std::span<const Source> spots,
                               const Photograph& photograph, std::array<bool, 2> flips = {});

/// The rings of a spot's neighbours add to the light about it, so a reading is not quite a measure of its peak. This
/// corrects those of the solver's first spots by what its model says of that. A vortex, whose centre is dark, gets NaN.
void refer_to_peaks(const FittedBench& fitted, int channel, SpotSolver& solver, std::span<double> readings);

}  // namespace holosum::fit
