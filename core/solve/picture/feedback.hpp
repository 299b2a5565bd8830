// What a real camera sees of a frame that the model does not.
#pragma once

#include "core/solve/picture/layout.hpp"
#include "core/solve/picture/optimiser.hpp"

namespace holosum::picture {

/// For each sample of the picture's `beam`, the amplitude that the camera sees less the `predicted` one. It is 0 where
/// the camera cannot tell. Throws InputError if nothing is in its focus.
std::vector<float> missed_by_model(const PictureCamera& camera, const DeviceFrame& frame, const Modulation& modulation,
                                   const Beam& beam, std::span<const double> planes,
                                   std::span<const uint8_t> plane_of_texel, std::span<const float> predicted);

}  // namespace holosum::picture
