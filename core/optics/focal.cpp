#include "core/optics/focal.hpp"

namespace holosum {
namespace {

/// Where light of these frequencies, in cycles per texel, meets the focal plane.
Pair place_of(const Pair& frequency, const Grid& grid, double wavelength, double focal_length) {
  return {focal_length * sine_of_frequency(frequency[0], grid.pitch_x, wavelength),
          focal_length * sine_of_frequency(frequency[1], grid.pitch_y, wavelength)};
}

}  // namespace

Reach reach_of(const Sum& sum) {
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  const double focal_length = sum.fourier_lens.value();
  const Grid grid = sum.whole.value_or(sum.grid);
  const BandLimit limit = sum.band_limit.value_or(BandLimit{kUnlimited, kUnlimited});
  return {
      place_of({limit.x / 2, limit.y / 2}, grid, sum.wavelength, focal_length),
      {0.5 * (grid.width - 1) * grid.pitch_x / focal_length, 0.5 * (grid.height - 1) * grid.pitch_y / focal_length}};
}

Grid focal_grid(const Grid& modulator, double wavelength, double focal_length) {
  const auto [x, y] = place_of({1.0 / modulator.width, 1.0 / modulator.height}, modulator, wavelength, focal_length);
  return {modulator.width, modulator.height, x, y};
}

Pair zero_order(const Sum& sum, const Pair& carrier) {
  return place_of({-carrier[0], -carrier[1]}, sum.grid, sum.wavelength, sum.fourier_lens.value());
}

}  // namespace holosum
