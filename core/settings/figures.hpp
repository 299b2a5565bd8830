// What follows from the settings alone.
#pragma once

#include "core/engine/sum.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Metres and radians; pairs are x and y.
struct Figures {
  Pair hologram_size{};
  Pair viewing_angle{};       ///< The full angle of a source's cone of light.
  Pair footprint{};           ///< The part of the hologram that a centred source lights.
  Pair resolution{};          ///< From that source's peak to its first zero.
  double depth_of_field = 0;  ///< The range of depths over which its defocus stays under a quarter wave.
  double near_depth = 0;      ///< Sources closer than this are near.
};

/// For one channel, and a source `distance` from the hologram.
Figures derive_figures(const Sum& sum, double distance);

}  // namespace holosum
