// One source on a tile's 32 x 32 nodes, as a matrix of rank two. With t and s from -1 to 1 across the tile,
//
//   U(t, s) = X(t) Y(s) (1 + i cross_x(t) cross_y(s)),        X = gain exp(i phase),    Y likewise,
//
// so that a sum over sources is a matrix product. It holds because a distance is nearly separable:
//
//   r(u, v) = r0 + rho(u) + rho(v) - rho(u) rho(v) / r0,      rho(u) = r(u, 0) - r0.
//
// In a patch the nodes are the texels. In an envelope, what a whole pencil's sources share is first divided out, and
// the nodes sample the little that is left: see envelope_wave.hpp. docs/method.md has the derivation.
#pragma once

#include "core/engine/maths/slopes.hpp"

namespace holosum::engine {

struct NodeValue {
  float phase, gain, cross;  ///< The phase is in radians.
};

/// A tile's centre, and the length that t = 1 stands for.
struct TileExtent {
  double centre[2];
  float half[2];
};

/// Taylor coefficients of rho, in radians per power of t, for a direction cosine and 1 / r0.
struct PathSeries {
  float c1, c2, c3, c4;

  [[nodiscard]] HOLOSUM_HD float at(float t) const { return t * (c1 + t * (c2 + t * (c3 + t * c4))); }
};

HOLOSUM_HD inline PathSeries path_series(float cosine, float inverse_r, float half) {
  const float angle = half * inverse_r;
  const float bend = 0.5F * kRadiansPerTurn * half * angle * (1 - cosine * cosine);
  return {kRadiansPerTurn * half * cosine, bend, -cosine * angle * bend,
          -0.25F * angle * angle * bend * (1 - 5 * cosine * cosine)};
}

struct NodeWindow {
  float offset, slope;  ///< In edge widths from the source.

  [[nodiscard]] HOLOSUM_HD float weight(float t) const {
    return edge_weight(kEdgesPerReach - fabsf(offset + slope * t));
  }
  [[nodiscard]] HOLOSUM_HD Fade fade(float t, float half) const {
    const float at = offset + slope * t;
    return {weight(t), edge_slope(kEdgesPerReach - fabsf(at)) * copysignf(slope * reciprocal(half), -at)};
  }
  [[nodiscard]] HOLOSUM_HD bool flat() const { return fabsf(offset) + slope <= kEdgesPerReach - 1; }
  [[nodiscard]] HOLOSUM_HD bool lit() const { return fabsf(offset) - slope < kEdgesPerReach; }
};

/// The line from a source to a tile's centre: all the double arithmetic that the pair needs.
struct Ray {
  double cosine[2];
  float inverse_r, phase;
  NodeWindow window[2];

  HOLOSUM_HD Ray(const Wave& wave, const Space& space, const TileExtent& tile) {
    const double offset[2] = {tile.centre[0] - wave.at[0], tile.centre[1] - wave.at[1]};
    const double r2 = offset[0] * offset[0] + offset[1] * offset[1] + wave.depth * wave.depth;
    const double inverse = inverse_root(r2);
    const float per_depth = reciprocal(static_cast<float>(wave.depth));
    inverse_r = static_cast<float>(inverse);
    phase = kRadiansPerTurn * (fraction_of_turn(r2 * inverse) + wave.turns);
    for (int a = 0; a < 2; ++a) {
      cosine[a] = offset[a] * inverse;
      const float per_length = per_depth * space.axis[a].edges_per_slope;
      window[a] = {static_cast<float>(offset[a]) * per_length, tile.half[a] * per_length};
    }
  }
};

struct alignas(16) PatchWave {
  PathSeries path[2];
  NodeWindow window[2];
  float amplitude, phase;
  float fading;  ///< -1 / (2 pi r0): turns rho into the change in 1 / r, and into the cross term.
  float most_y;  ///< A bound on rho(v). It keeps cross_y within 1, for half precision.

  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_x(float t) const {
    const float rho = path[0].at(t);
    const float gain = amplitude * (1 + fading * rho);
    return {phase + rho, kWindowed ? gain * window[0].weight(t) : gain, fading * most_y * rho};
  }
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_y(float s) const {
    const float rho = path[1].at(s);
    const float gain = 1 + fading * rho;
    return {rho, kWindowed ? gain * window[1].weight(s) : gain, rho * reciprocal(most_y)};
  }

  [[nodiscard]] HOLOSUM_HD NodeSlopes slopes(const Bearing& bearing, const TileExtent& tile) const {
    return {bearing, tile.half, fading * most_y};
  }
};

/// Where texel `i` of a patch lies.
HOLOSUM_HD inline float patch_node(int i) { return (static_cast<float>(i) - 0.5F * (kNodes - 1)) * (2.0F / kNodes); }

HOLOSUM_HD inline PatchWave see_from_patch(const Wave& wave, const Space& space, const TileExtent& tile) {
  const Ray ray(wave, space, tile);
  const PathSeries x = path_series(static_cast<float>(ray.cosine[0]), ray.inverse_r, tile.half[0]);
  const PathSeries y = path_series(static_cast<float>(ray.cosine[1]), ray.inverse_r, tile.half[1]);
  return {{x, y},    {ray.window[0], ray.window[1]},         wave.amplitude * ray.inverse_r,
          ray.phase, -ray.inverse_r * (1 / kRadiansPerTurn), fabsf(y.c1) + y.c2};
}

}  // namespace holosum::engine
