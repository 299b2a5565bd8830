// How a source's term changes as the source moves. With (dx, dy) from the source to a texel, all in wavelengths,
//
//   K = w(dx) w(dy) exp(2 pi i r) / r,        g = (2 pi i - 1 / r) / r,
//
//   dK / dx_s    = -g dx K  -  w'(dx) w(dy) exp(2 pi i r) / r,        and likewise for y,
//   dK / ddepth  =  g depth K  -  (dx w'(dx) w(dy) + dy w'(dy) w(dx)) exp(2 pi i r) / (r depth),
//
// the last since w depends on dx / depth alone. The adjoint sums conj(K) F; its slopes sum the conjugates of these.
#pragma once

#include "core/engine/maths/space.hpp"

namespace holosum::engine {

/// From a source to a tile's centre.
struct alignas(16) Bearing {
  float offset[2], depth, inverse_r;
};

HOLOSUM_HD inline Bearing bearing_of(const Wave& wave, const double (&centre)[2]) {
  const auto x = static_cast<float>(centre[0] - wave.at[0]);
  const auto y = static_cast<float>(centre[1] - wave.at[1]);
  const auto depth = static_cast<float>(wave.depth);
  return {{x, y}, depth, inverse_root(x * x + y * y + depth * depth)};
}

/// The band limit's weight at a texel or a node, and its change per wavelength along the axis.
struct Fade {
  float weight, slope;
};

/// What the adjoint finds for one source: its value and, if they are asked for, its slopes along x, y and depth.
template <bool kSlopes>
struct Received {
  static constexpr int kParts = kSlopes ? 4 : 1;
  Complex part[kParts];

  HOLOSUM_HD Received operator+(Received other) const {
    for (int i = 0; i < kParts; ++i) other.part[i] = part[i] + other.part[i];
    return other;
  }
};

/// One texel's term in all four sums. `lit` is F exp(-2 pi i r) / r.
HOLOSUM_HD inline Received<true> texel_slopes(Complex lit, float dx, float dy, float depth, Fade x, Fade y) {
  const float inverse_r = inverse_root(dx * dx + dy * dy + depth * depth);
  const Complex value = lit * (x.weight * y.weight);
  const Complex turned = value * Complex{-inverse_r * inverse_r, -kRadiansPerTurn * inverse_r};
  const float edge_x = x.slope * y.weight;
  const float edge_y = y.slope * x.weight;
  return {{value, turned * -dx - lit * edge_x, turned * -dy - lit * edge_y,
           turned * depth - lit * ((dx * edge_x + dy * edge_y) * reciprocal(depth))}};
}

/// On a tile's nodes the slopes are separable as the wave is, since 1 / r = nearness(t) nearness(s) / r0 to first
/// order. These multiply the wave along one axis, without its window.
struct AxisSlopes {
  float plain;     ///< For the value.
  Complex across;  ///< For the slope along this axis.
  Complex deep;    ///< For the slope in depth, less the part that is the same all over the tile.
  float nearness;
};

/// `along` is the node's distance from the tile's centre.
HOLOSUM_HD inline AxisSlopes axis_slopes(const Bearing& bearing, int axis, float along, Fade fade) {
  const float offset = bearing.offset[axis] + along;
  const float farther = along * (offset + bearing.offset[axis]) * square(bearing.inverse_r);  // (r / r0)^2 - 1
  const float nearer = farther * (0.375F * farther - 0.5F);
  const Complex g = Complex{-bearing.inverse_r, kRadiansPerTurn} * (bearing.inverse_r * fade.weight);
  return {fade.weight, g * (-offset * (1 + nearer)) - Complex{fade.slope, 0},
          g * (bearing.depth * nearer) - Complex{offset * fade.slope * reciprocal(bearing.depth), 0}, 1 + nearer};
}

/// Finishes a source's sums on one tile's nodes. The tensor cores have summed each column of nodes along y, with three
/// versions of Y: plain, across and deep. This adds those columns up along x.
class NodeSlopes {
 public:
  /// Both ranks of one column's sum.
  struct Column {
    Complex first, second;
  };

  /// `nearer_per_cross` turns the second rank's factor along y into the nearness there, less 1.
  HOLOSUM_HD NodeSlopes(const Bearing& bearing, const float (&half)[2], float nearer_per_cross)
      : bearing_(bearing),
        nearer_per_cross_(nearer_per_cross),
        across_size_(kRadiansPerTurn * (fabsf(bearing.offset[1]) + half[1]) * bearing.inverse_r),
        deep_size_(across_size_ * half[1] * bearing.inverse_r) {}

  /// The three versions' factors at a node along y. The last two are brought to about 1, for half precision.
  HOLOSUM_HD void versions(const AxisSlopes& y, Complex (&factors)[3]) const {
    factors[0] = {y.plain, 0};
    factors[1] = y.across * reciprocal(across_size_);
    factors[2] = y.deep * reciprocal(deep_size_);
  }

  /// One column's term in all four sums. `wave` is X at that column, without its window.
  [[nodiscard]] HOLOSUM_HD Received<true> term(Complex wave, float cross, const AxisSlopes& x,
                                               const Column (&sums)[3]) const {
    const Complex back = conjugate(wave);
    const Complex plain = back * joined(sums[0], cross);
    const Complex value = plain * x.plain;
    const Complex piston = Complex{-bearing_.inverse_r, -kRadiansPerTurn} * (bearing_.depth * bearing_.inverse_r);
    return {{value, conjugate(x.across) * (plain + back * sums[0].second * nearer_per_cross_),
             back * joined(sums[1], cross) * (x.plain * x.nearness * across_size_),
             value * piston + conjugate(x.deep) * plain + back * joined(sums[2], cross) * (x.plain * deep_size_)}};
  }

  /// first - i cross second.
  HOLOSUM_HD static Complex joined(const Column& sum, float cross) {
    return {fmaf(cross, sum.second.im, sum.first.re), fmaf(-cross, sum.second.re, sum.first.im)};
  }

 private:
  Bearing bearing_;
  float nearer_per_cross_, across_size_, deep_size_;
};

}  // namespace holosum::engine
