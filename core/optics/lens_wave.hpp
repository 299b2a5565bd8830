// The wave on the modulator that a Fourier lens brings to a focus at (X, Y, Z). It is a chirp along x times one along
// y:
//
//     K = exp(i k ((x X + y Y) / f + Z (x^2 + y^2) / (2 f^2)))
#pragma once

#include "core/base/complex.hpp"
#include "core/engine/geometry.hpp"

namespace holosum {

/// A phase of  turns + frequency n + curvature n^2  turns, at n texels from the middle one.
struct Chirp {
  double turns, frequency, curvature;
};

/// A Chirp in whole numbers, where 2^64 is a turn. They wrap as phases do, so it needs no doubles to be exact.
class ExactChirp {
 public:
  ExactChirp() = default;
  HOLOSUM_HD explicit ExactChirp(const Chirp& chirp)
      : turns_(fixed(chirp.turns)), frequency_(fixed(chirp.frequency)), curvature_(fixed(chirp.curvature)) {}

  [[nodiscard]] HOLOSUM_HD Complex at(int64_t texels) const {
    const auto n = static_cast<uint64_t>(texels);
    return phasor(static_cast<float>(static_cast<int32_t>((turns_ + n * (frequency_ + n * curvature_)) >> 32)) *
                  0x1p-32F);
  }

 private:
  HOLOSUM_HD static uint64_t fixed(double turns) {
    return static_cast<uint64_t>(static_cast<int64_t>((turns - rint(turns)) * 0x1p63)) << 1;
  }

  uint64_t turns_, frequency_, curvature_;
};

/// One axis of a grid before the lens, counted the way that columns or rows are.
struct LensAxis {
  int64_t texels, middle;
  double origin, step;  ///< Of the middle texel, and from each to the next, over the focal length.
  double per_wavelength;

  /// A texel's x or y, over the focal length.
  [[nodiscard]] HOLOSUM_HD float slope(int64_t texel) const {
    return static_cast<float>(origin) + static_cast<float>(texel - middle) * static_cast<float>(step);
  }
  /// `across` is the spot's X or Y.
  [[nodiscard]] HOLOSUM_HD Chirp chirp(double across, double z) const {
    return {origin * (across + 0.5 * z * origin) * per_wavelength, step * (across + z * origin) * per_wavelength,
            0.5 * z * step * step * per_wavelength};
  }
};

struct LensAxes {
  LensAxis x{}, y{};

  LensAxes() = default;
  LensAxes(const Grid& grid, double wavelength, double focal_length) {
    const int64_t column = grid.width / 2, row = grid.height / 2;
    x = {grid.width, column, grid.x(column) / focal_length, grid.pitch_x / focal_length, 1 / wavelength};
    y = {grid.height, row, grid.y(row) / focal_length, -grid.pitch_y / focal_length, 1 / wavelength};
  }
};

}  // namespace holosum
