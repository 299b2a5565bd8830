#include "core/settings/figures.hpp"

#include <algorithm>

namespace holosum {

Figures derive_figures(const Sum& sum, double distance) {
  const Cone cone = light_cone(sum.grid, sum.wavelength, sum.band_limit);
  const Pair tangent{cone.tan_x, cone.tan_y}, pitch{sum.grid.pitch_x, sum.grid.pitch_y};
  const double depth = std::max(std::abs(distance), sum.wavelength);

  Figures figures{.hologram_size = {sum.grid.width * pitch[0], sum.grid.height * pitch[1]},
                  .near_depth = near_depth(sum.grid, sum.wavelength, sum.band_limit)};
  for (int axis = 0; axis < 2; ++axis) {
    // With no band limit, steeper waves than the grid holds are there, but only as ghosts.
    const double steepest = angle_of_frequency(0.5, pitch[axis], sum.wavelength);
    const double half_angle = std::min(std::atan(tangent[axis]), steepest);
    figures.viewing_angle[axis] = 2 * half_angle;
    figures.footprint[axis] = std::min(figures.hologram_size[axis], 2 * depth * tangent[axis]);
    const double aperture = std::sin(std::min(half_angle, std::atan(0.5 * figures.hologram_size[axis] / depth)));
    figures.resolution[axis] = sum.wavelength / (2 * aperture);
  }
  // Rayleigh's quarter wave of defocus to either side: wavelength / NA^2, with NA = wavelength / (2 resolution).
  figures.depth_of_field = 4 * square(std::min(figures.resolution[0], figures.resolution[1])) / sum.wavelength;
  return figures;
}

}  // namespace holosum
