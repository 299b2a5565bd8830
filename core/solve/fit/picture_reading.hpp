#pragma once

#include <span>

#include "core/solve/fit/rig.hpp"

namespace holosum::fit {

/// Replaces the amplitudes that were predicted on a grid with those of a photograph, on the same scale. Each is a mean
/// over a square of the side `texel`, in metres. NaN stays, and is added where the camera is saturated or does not see.
/// `flips` are those of the frame. Throws InputError if the photograph is not that camera's, or is unlike the
/// prediction.
void read_picture(const CameraMap& camera, const Capture& capture, const Grid& grid, double texel,
                  std::array<bool, 2> flips, std::span<float> amplitudes);

}  // namespace holosum::fit
