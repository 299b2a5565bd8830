#include "core/solve/picture/feedback.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"

namespace holosum::picture {
namespace {

/// Where the samples lie about the modulator's axis. The model looks along the carrier, and a camera does not.
Grid samples_on_bench(const Beam& beam, const Modulation& modulation, double z) {
  const int fine = samples_per_texel(beam);
  const Grid& own = beam.grid;
  const Pair& carrier = modulation.channels.front().carrier;
  const double travel = beam.wavelength * modulation.fourier_lens.value_or(z), between = (fine - 1) / (2.0 * fine);
  return {fine * own.width,
          fine * own.height,
          own.pitch_x / fine,
          own.pitch_y / fine,
          own.centre_x + travel * carrier[0] / modulation.grid.pitch_x + between * own.pitch_x,
          own.centre_y + travel * carrier[1] / modulation.grid.pitch_y - between * own.pitch_y};
}

}  // namespace

std::vector<float> missed_by_model(const PictureCamera& camera, const DeviceFrame& frame, const Modulation& modulation,
                                   const Beam& beam, std::span<const double> planes,
                                   std::span<const uint8_t> plane_of_texel, std::span<const float> predicted) {
  const Grid grid = samples_on_bench(beam, modulation, camera.z);
  const int fine = samples_per_texel(beam);
  const double depth = depth_of_focus(beam);
  std::vector<float> seen(predicted.size(), std::numeric_limits<float>::quiet_NaN());
  for (int64_t row = 0, i = 0; row < grid.height; ++row) {
    for (int64_t column = 0; column < grid.width; ++column, ++i) {
      const double z = planes[plane_of_texel[row / fine * beam.grid.width + column / fine]];
      if (std::abs(z - camera.z) <= depth) seen[i] = predicted[i];
    }
  }
  if (std::ranges::all_of(seen, [](float own) { return std::isnan(own); })) {
    refuse(
        "no part of the scene is in the camera's focus: it lies from z = {:.4g} to {:.4g} mm, and the focus at {:.4g}",
        1e3 * planes.front(), 1e3 * planes.back(), 1e3 * camera.z);
  }
  camera.look(frame, grid, std::sqrt(beam.grid.pitch_x * beam.grid.pitch_y), seen);
  std::ranges::transform(seen, predicted, seen.begin(),
                         [](float own, float model) { return std::isnan(own) ? 0 : own - model; });
  return seen;
}

}  // namespace holosum::picture
