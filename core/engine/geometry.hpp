// The terms of the sum: sources, the texel grid, and the band limit between them. Lengths are metres.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "core/base/portable.hpp"

namespace holosum {

struct alignas(16) Source {
  double x, y, z;
  float amplitude;  ///< A source of amplitude 0 costs next to nothing, so stages switch one off in place.
  float phase;      ///< Radians. Reduce it in double first where it may be large.
};

/// Texels in the plane z = 0, row 0 at the top. A band of a larger hologram is a grid with another centre.
struct Grid {
  int64_t width = 1920, height = 1080;
  double pitch_x = 8e-6, pitch_y = 8e-6;
  double centre_x = 0, centre_y = 0;

  [[nodiscard]] HOLOSUM_HD int64_t texels() const { return width * height; }
  [[nodiscard]] HOLOSUM_HD double x(double column) const { return centre_x + (column - 0.5 * (width - 1)) * pitch_x; }
  [[nodiscard]] HOLOSUM_HD double y(double row) const { return centre_y + (0.5 * (height - 1) - row) * pitch_y; }
  [[nodiscard]] HOLOSUM_HD double column(double at) const { return (at - centre_x) / pitch_x + 0.5 * (width - 1); }
  [[nodiscard]] HOLOSUM_HD double row(double at) const { return 0.5 * (height - 1) - (at - centre_y) / pitch_y; }
  bool operator==(const Grid&) const = default;
};

/// A rectangle of texels.
struct Region {
  int64_t column = 0, row = 0, width = 0, height = 0;
  bool operator==(const Region&) const = default;
};

/// The share of the grid's highest frequency that a source may use, per axis, in (0, 1].
struct BandLimit {
  double x = 1, y = 1;
  bool operator==(const BandLimit&) const = default;
};

/// The grating equation: the sine of the angle at which light of this many cycles per texel leaves a grid. From 1 on,
/// none does. Every cone of light, and the reach behind a lens, follows from it.
inline double sine_of_frequency(double frequency, double pitch, double wavelength) {
  return frequency * wavelength / pitch;
}

/// The same as an angle, of at most a quarter turn either way.
inline double angle_of_frequency(double frequency, double pitch, double wavelength) {
  return std::asin(std::clamp(sine_of_frequency(frequency, pitch, wavelength), -1.0, 1.0));
}

/// tan(theta) per axis: a source lights |x - x_s| < |z_s| tan_x. Infinite where nothing limits that axis.
struct Cone {
  double tan_x, tan_y;
};

inline Cone light_cone(const Grid& grid, double wavelength, const std::optional<BandLimit>& limit) {
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  if (!limit) return {kUnlimited, kUnlimited};
  const auto tangent = [&](double share, double pitch) {
    const double sine = sine_of_frequency(share / 2, pitch, wavelength);
    return sine < 1 ? sine / std::sqrt(1 - sine * sine) : kUnlimited;
  };
  return {tangent(limit->x, grid.pitch_x), tangent(limit->y, grid.pitch_y)};
}

/// A source is near if its footprint's reach, in texels, times the band limit is under this. A footprint holds a
/// quarter as many fringes to either side, and with fewer than ten its edge shows: the sum of a smooth field is then
/// more than 1% from the angular spectrum.
inline constexpr double kNearTexels = 40;

/// Sources with |z| under this are near: the sum does not describe them. 0 where nothing is band-limited.
inline double near_depth(const Grid& grid, double wavelength, const std::optional<BandLimit>& limit) {
  if (!limit) return 0;
  const Cone cone = light_cone(grid, wavelength, limit);
  return kNearTexels * std::max(grid.pitch_x / (limit->x * cone.tan_x), grid.pitch_y / (limit->y * cone.tan_y));
}

}  // namespace holosum
