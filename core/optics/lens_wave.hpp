// The wave on the modulator that a Fourier lens brings to a focus at (X, Y, Z), in a medium of index n. With the sines
// u = x / f and v = y / f, it is 0 beyond the pupil, and within it
//
//     K = exp(i k (u X + v Y + Z (n - sqrt(n^2 - u^2 - v^2))))
//
// That is a chirp along x, times one along y, times a *rest* that depends only on Z and on the distance from the axis.
#pragma once

#include "core/base/complex.hpp"
#include "core/engine/sum.hpp"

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
  double bend = 1, lift = 0;  ///< Each metre of Z adds  lift + bend u^2 / 2  to the path.

  /// A texel's x or y, over the focal length.
  [[nodiscard]] HOLOSUM_HD float slope(int64_t texel) const {
    return static_cast<float>(origin) + static_cast<float>(texel - middle) * static_cast<float>(step);
  }
  /// `across` is the spot's X or Y.
  [[nodiscard]] HOLOSUM_HD Chirp chirp(double across, double z) const {
    const double bent = bend * z;
    return {(origin * (across + 0.5 * bent * origin) + lift * z) * per_wavelength,
            step * (across + bent * origin) * per_wavelength, 0.5 * bent * step * step * per_wavelength};
  }
  /// The greatest u of any texel.
  [[nodiscard]] double widest() const {
    return std::max(std::abs(origin - middle * step), std::abs(origin + (texels - 1 - middle) * step));
  }
};

/// The sine at the pupil's rim. A paraxial lens with no stop has none.
inline double rim_of(const Objective& objective) {
  return objective.na.value_or(objective.paraxial ? std::numeric_limits<double>::infinity() : objective.index);
}

/// The chirps are those that come nearest to K over the pupil, so that the rest is least.
struct LensAxes {
  LensAxis x{}, y{};
  bool is_cut = false;     ///< Some texels lie beyond the pupil.
  double widest_rest = 0;  ///< In turns per metre of Z.

  LensAxes() = default;
  explicit LensAxes(const Sum& sum) : LensAxes(sum.grid, sum.wavelength, sum.fourier_lens.value(), sum.objective) {}
  LensAxes(const Grid& grid, double wavelength, double focal_length, const Objective& objective)
      : index_(static_cast<float>(objective.index)),
        rim_squared_(static_cast<float>(square(rim_of(objective)))),
        per_wavelength_(static_cast<float>(1 / wavelength)),
        paraxial_(objective.paraxial) {
    const int64_t column = grid.width / 2, row = grid.height / 2;
    x = {grid.width, column, grid.x(column) / focal_length, grid.pitch_x / focal_length, 1 / wavelength};
    y = {grid.height, row, grid.y(row) / focal_length, -grid.pitch_y / focal_length, 1 / wavelength};
    const double n = objective.index, corner = square(x.widest()) + square(y.widest());
    is_cut = corner > square(rim_of(objective));
    // Against u^2 + v^2 the path is convex, and the nearest line is parallel to its chord.
    const double short_of_rim = paraxial_ ? 0 : n - std::sqrt(n * n - std::min(corner, square(rim_of(objective))));
    const double sag = square(short_of_rim) / (8 * n - 4 * short_of_rim);
    x.bend = y.bend = 2 / (2 * n - short_of_rim);
    x.lift = -sag / 2;
    widest_rest = sag / 2 / wavelength;
    excess_ = static_cast<float>((x.bend - 1 / n) / 2);
    lift_ = static_cast<float>(x.lift);
  }

  /// u^2 + v^2.
  [[nodiscard]] HOLOSUM_HD float squared_sine(int64_t column, int64_t row) const {
    return square(x.slope(column)) + square(y.slope(row));
  }
  [[nodiscard]] HOLOSUM_HD bool passes(float squared) const { return squared <= rim_squared_; }
  /// What each metre of Z adds to the path.
  [[nodiscard]] HOLOSUM_HD float depth(float squared) const {
    return squared / (2 * index_) + beyond_paraxial(squared);
  }
  [[nodiscard]] HOLOSUM_HD Complex rest(int64_t column, int64_t row, float z) const {
    const float squared = squared_sine(column, row);
    return passes(squared) ? phasor(z * per_wavelength_ * (beyond_paraxial(squared) - excess_ * squared - lift_))
                           : Complex{};
  }
  /// Whether the rest at this Z is anywhere further from 1 than `error`.
  [[nodiscard]] bool has_rest(double z, double error) const {
    return is_cut || kTwoPi * widest_rest * std::abs(z) > error;
  }

 private:
  [[nodiscard]] HOLOSUM_HD float beyond_paraxial(float squared) const {
    return paraxial_ ? 0 : square(squared / (index_ + sqrtf(fmaxf(square(index_) - squared, 0)))) / (2 * index_);
  }

  float index_ = 1, rim_squared_ = 1, per_wavelength_ = 0, excess_ = 0, lift_ = 0;
  bool paraxial_ = false;
};

}  // namespace holosum
