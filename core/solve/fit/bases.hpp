// The smooth functions that the unknowns of a fit are made of, and linear least squares for a few of them.
#pragma once

#include <array>
#include <vector>

#include "core/base/portable.hpp"

namespace holosum::fit {

/// Numbers that add up one by one.
template <int kCount>
struct Sums {
  float values[kCount]{};

  HOLOSUM_HD float& operator[](int i) { return values[i]; }
  HOLOSUM_HD float operator[](int i) const { return values[i]; }
  HOLOSUM_HD Sums operator+(Sums other) const {
    for (int i = 0; i < kCount; ++i) other.values[i] += values[i];
    return other;
  }
  HOLOSUM_HD Sums operator*(float factor) const {
    Sums product;
    for (int i = 0; i < kCount; ++i) product.values[i] = values[i] * factor;
    return product;
  }
  [[nodiscard]] HOLOSUM_HD float dot(const Sums& other) const {
    float sum = 0;
    for (int i = 0; i < kCount; ++i) sum += values[i] * other.values[i];
    return sum;
  }
};

/// Products of Legendre polynomials, of degrees 1 to 4 in all: x, y, then x^2, x y, y^2, and so on.
inline constexpr int kQuarticTerms = 14;
using Quartic = Sums<kQuarticTerms>;

HOLOSUM_HD inline Quartic quartic_terms(float x, float y) {
  const float xx = x * x, yy = y * y, x2 = 1.5F * xx - 0.5F, y2 = 1.5F * yy - 0.5F;
  const float x3 = (2.5F * xx - 1.5F) * x, y3 = (2.5F * yy - 1.5F) * y;
  return {{x, y, x2, x * y, y2, x3, x2 * y, x * y2, y3, (4.375F * xx - 3.75F) * xx + 0.375F, x3 * y, x2 * y2, x * y3,
           (4.375F * yy - 3.75F) * yy + 0.375F}};
}

/// The cubic B-spline's weights for four knots, at `t` of the way from the second to the third.
HOLOSUM_HD inline Sums<4> spline_weights(float t) {
  const float s = 1 - t;
  return Sums<4>{{s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t}} * (1.0F / 6);
}
/// Their derivatives by `t`.
HOLOSUM_HD inline Sums<4> spline_slopes(float t) {
  const float s = 1 - t;
  return {{-0.5F * s * s, t * (1.5F * t - 2), s * (2 - 1.5F * s), 0.5F * t * t}};
}

/// Of a map over the modulator. Knot i lies on texel (i - 1) kSpacing.
struct Knots {
  static constexpr int kSpacing = 10;
  int64_t columns = 0, rows = 0;

  static Knots over(int64_t width, int64_t height) { return {(width - 1) / kSpacing + 4, (height - 1) / kSpacing + 4}; }
  [[nodiscard]] int64_t count() const { return columns * rows; }
};

/// The normal equations of a linear least-squares problem.
template <size_t kCount>
struct LeastSquares {
  using Vector = std::array<double, kCount>;
  std::array<Vector, kCount> matrix{};
  Vector right{};

  /// The equation terms . x = value.
  void add(const Vector& terms, double value, double weight = 1) {
    for (size_t i = 0; i < kCount; ++i) {
      for (size_t j = 0; j < kCount; ++j) matrix[i][j] += weight * terms[i] * terms[j];
      right[i] += weight * terms[i] * value;
    }
  }

  /// An unknown that no equation holds stays 0. The diagonal grows by the share `damping`.
  [[nodiscard]] Vector solve(double damping = 0) const {
    auto [left, x] = *this;
    for (size_t i = 0; i < kCount; ++i) left[i][i] = left[i][i] * (1 + damping) + 1e-100;
    for (size_t pivot = kCount; pivot-- > 0;) {
      for (size_t row = 0; row < pivot; ++row) {
        const double share = left[row][pivot] / left[pivot][pivot];
        for (size_t i = 0; i < pivot; ++i) left[row][i] -= share * left[pivot][i];
        x[row] -= share * x[pivot];
      }
    }
    for (size_t row = 0; row < kCount; ++row) {
      for (size_t i = 0; i < row; ++i) x[row] -= left[row][i] * x[i];
      x[row] /= left[row][row];
    }
    return x;
  }
};

}  // namespace holosum::fit
