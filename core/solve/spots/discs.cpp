#include "core/solve/spots/discs.hpp"

#include <numbers>
#include <numeric>

namespace holosum::spots {

// If the share E of the beam's power lies within a ring of the modulator, that ring's light must land at sqrt(E) of the
// disc's radius. A phase sends light as far aside as its slope times the wavelength and the focal length.
std::vector<float> spreading_phases(std::span<const float> beam, const Sum& sum) {
  const Grid& grid = sum.grid;
  const double step = std::max(grid.pitch_x, grid.pitch_y);
  std::vector<float> rings(beam.size());
  for (int64_t row = 0, i = 0; row < grid.height; ++row) {
    for (int64_t column = 0; column < grid.width; ++column, ++i) {
      rings[i] = static_cast<float>(std::sqrt(square(grid.x(column)) + square(grid.y(row))) / step);
    }
  }
  std::vector<double> within(static_cast<size_t>(rings.front()) + 3);
  for (size_t i = 0; i < beam.size(); ++i) within[static_cast<size_t>(rings[i]) + 1] += square(beam[i]);
  std::partial_sum(within.begin(), within.end(), within.begin());

  const double per_ring = step / (sum.wavelength * sum.fourier_lens.value() * std::sqrt(within.back()));
  std::vector<double> turns(within.size());
  for (size_t ring = 1; ring < turns.size(); ++ring) {
    turns[ring] = turns[ring - 1] + per_ring * (std::sqrt(within[ring - 1]) + std::sqrt(within[ring])) / 2;
  }
  for (float& ring : rings) {
    const auto inner = static_cast<size_t>(ring);
    ring = static_cast<float>(std::lerp(turns[inner], turns[inner + 1], ring - static_cast<double>(inner)));
  }
  return rings;
}

// It is half of a plain spot's width, for the evenly lit circle that has the beam's area.
float rim_width(std::span<const float> beam, const Sum& sum) {
  double power = 0, squared = 0;
  for (const float amplitude : beam) {
    power += square(amplitude);
    squared += square(square(amplitude));
  }
  const double radius = std::sqrt(square(power) / squared * sum.grid.pitch_x * sum.grid.pitch_y / std::numbers::pi);
  return static_cast<float>(sum.wavelength * sum.fourier_lens.value() / (4 * radius));
}

}  // namespace holosum::spots
