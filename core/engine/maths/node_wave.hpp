// One source on a tile's 32 x 32 nodes, as a matrix of rank two. With t and s from -1 to 1 across the tile,
//
//   U(t, s) = X(t) Y(s) (1 + i cross_x(t) cross_y(s)),        X = gain exp(i phase),    Y likewise,
//
// so that a sum over sources is a matrix product. It holds because a distance is nearly separable:
//
//   r(u, v) = r0 + rho(u) + rho(v) - rho(u) rho(v) / r0,      rho(u) = r(u, 0) - r0.
//
// In a patch the nodes are the texels. In an envelope, what a whole pencil's sources share is first divided out, and
// the nodes sample the little that is left. docs/method.md has the derivation.
#pragma once

#include "core/engine/maths/chirp.hpp"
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

/// The path of a pencil's centre at one node of one axis.
struct SharedPath {
  float stretch;  ///< rho / r0.
  float quartic;  ///< Its term in t^4, in radians.
};

/// What a summed node is multiplied by: the centre's cross phase and fourth order, and its change in 1 / r.
HOLOSUM_HD inline NodeValue shared_factor(SharedPath x, SharedPath y, float r) {
  const float gain_x = 1 - x.stretch, gain_y = 1 - y.stretch;
  return {fmaf(-kRadiansPerTurn * r * x.stretch * gain_x, y.stretch * gain_y, x.quartic + y.quartic), gain_x * gain_y,
          0};
}

/// What a pencil's sources share on their tile: a chirp per axis, and the rest of its centre's path.
struct PencilView {
  double chirp_cosine[2];
  float chirp_bend[2];  ///< Radians at the rim.
  float cosine[2], r, inverse_r;

  [[nodiscard]] HOLOSUM_HD SharedPath path(int axis, const TileExtent& tile, float t) const {
    const PathSeries series = path_series(cosine[axis], inverse_r, tile.half[axis]);
    return {series.at(t) * inverse_r * (1 / kRadiansPerTurn), series.c4 * square(square(t))};
  }
};

/// An envelope's tile is far narrower than a footprint, so it can meet only the nearer of the two edges.
struct NodeEdge {
  float inside, slope;  ///< In edge widths from the footprint's rim.

  /// The weight, times `scale`.
  [[nodiscard]] HOLOSUM_HD float weight(float t, float scale = 1) const {
    const float q = saturate(fmaf(slope, t, inside));
    return q * q * fmaf(q, -2 * scale, 3 * scale);
  }
  [[nodiscard]] HOLOSUM_HD Fade fade(float t, float half) const {
    return {weight(t), edge_slope(fmaf(slope, t, inside)) * slope * reciprocal(half)};
  }
  [[nodiscard]] HOLOSUM_HD bool flat() const { return inside - fabsf(slope) >= 1; }
  [[nodiscard]] HOLOSUM_HD bool lit() const { return inside + fabsf(slope) > 0; }
};

struct alignas(16) EnvelopeWave {
  float phase, x[3];  ///< Powers of t, less the chirp's.
  float cross, y[3];
  NodeEdge window[2];
  float amplitude;

  // Even and odd powers stand apart because the nodes come in pairs of t and -t, which then share both sums.
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_x(float t) const {
    return {fmaf(t, fmaf(t * t, x[2], x[0]), fmaf(t * t, x[1], phase)),
            kWindowed ? window[0].weight(t, amplitude) : amplitude, cross * t};
  }
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_y(float s) const {
    return {fmaf(s, fmaf(s * s, y[2], y[0]), s * s * y[1]), kWindowed ? window[1].weight(s) : 1, s};
  }

  [[nodiscard]] HOLOSUM_HD static NodeSlopes slopes(const Bearing& bearing, const TileExtent& tile) {
    return {bearing, tile.half, -bearing.offset[1] * tile.half[1] * square(bearing.inverse_r)};
  }
};

HOLOSUM_HD inline EnvelopeWave see_from_pencil(const Wave& wave, const Space& space, const TileExtent& tile,
                                               const PencilView& pencil) {
  const Ray ray(wave, space, tile);
  const auto& half = tile.half;
  EnvelopeWave out{ray.phase, {}, 0, {}, {}, wave.amplitude * ray.inverse_r};
  float cosine[2];
  for (int a = 0; a < 2; ++a) {
    out.window[a] = {kEdgesPerReach - fabsf(ray.window[a].offset),
                     copysignf(ray.window[a].slope, -ray.window[a].offset)};
    cosine[a] = static_cast<float>(ray.cosine[a]);
    const PathSeries path = path_series(cosine[a], ray.inverse_r, half[a]);
    // The cross term has a part in t s^2 that no second rank holds. Its mean over s is a tilt, which costs nothing.
    const float mean_cross = square(half[1 - a]) * (1.0F / 6) *
                             (cosine[a] * square(ray.inverse_r) - pencil.cosine[a] * square(pencil.inverse_r));
    float* const series = a == 0 ? out.x : out.y;
    series[0] = kRadiansPerTurn * half[a] * (static_cast<float>(ray.cosine[a] - pencil.chirp_cosine[a]) - mean_cross);
    series[1] = path.c2 - pencil.chirp_bend[a];
    series[2] = path.c3;
  }
  out.cross = kRadiansPerTurn * half[0] * half[1] *
              (pencil.cosine[0] * pencil.cosine[1] * pencil.inverse_r - cosine[0] * cosine[1] * ray.inverse_r);
  return out;
}

}  // namespace holosum::engine
