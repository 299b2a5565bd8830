// One source on an envelope's nodes: what is left of its wave when its pencil's centre is divided out.
#pragma once

#include "core/engine/maths/chirp.hpp"
#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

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

/// The terms of a path that are not separable, and its 1 / r, without the powers of the tile's size.
struct Entanglement {
  float cross;      ///< Of t s.
  float skew[2];    ///< Of t s^2, and of s t^2.
  float cube;       ///< Of (t^2 + s^2)^2.
  float fading[2];  ///< The slopes of 1 / r.

  HOLOSUM_HD static Entanglement of(float cosine_x, float cosine_y, float inverse_r) {
    const float x = cosine_x * inverse_r, y = cosine_y * inverse_r;
    return {x * cosine_y,
            {x * inverse_r * (1 - 3 * square(cosine_y)), y * inverse_r * (1 - 3 * square(cosine_x))},
            square(inverse_r) * inverse_r,
            {x, y}};
  }
};

/// What a pencil's sources share on their tile: a chirp per axis, and the rest of its centre's path.
struct PencilView {
  double chirp_cosine[2];
  float chirp_bend[2];  ///< Radians at the rim.
  float cosine[2], r, inverse_r;
  Entanglement entangled;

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

/// The mean square of bow(t), over that of t.
inline constexpr float kBowPower = 4.0F / 15;

/// t^2, less its mean over the tile.
HOLOSUM_HD inline float bow(float t) { return fmaf(t, t, -1.0F / 3); }

struct alignas(16) EnvelopeWave {
  float phase, x[3];  ///< Powers of t, less the chirp's.
  float amplitude, y[3];
  float cross[2][2];  ///< The second rank along each axis, as so much of t and so much of bow(t).
  NodeEdge window[2];
  float left_out;  ///< The squared error of what two ranks cannot hold, as far as it is known here.

  // Even and odd powers stand apart because the nodes come in pairs of t and -t, which then share both sums.
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_x(float t) const {
    return {fmaf(t, fmaf(t * t, x[2], x[0]), fmaf(t * t, x[1], phase)),
            kWindowed ? window[0].weight(t, amplitude) : amplitude, fmaf(t, cross[0][0], bow(t) * cross[0][1])};
  }
  template <bool kWindowed>
  [[nodiscard]] HOLOSUM_HD NodeValue along_y(float s) const {
    return {fmaf(s, fmaf(s * s, y[2], y[0]), s * s * y[1]), kWindowed ? window[1].weight(s) : 1,
            fmaf(s, cross[1][0], bow(s) * cross[1][1])};
  }

  /// The mean square of the second rank, over the first's. Its factor along y has the mean square of s.
  [[nodiscard]] HOLOSUM_HD float second_rank() const {
    return (square(cross[0][0]) + kBowPower * square(cross[0][1])) * (1.0F / 9);
  }

  [[nodiscard]] HOLOSUM_HD NodeSlopes slopes(const Bearing& bearing, const TileExtent& tile) const {
    return {bearing, tile.half, -bearing.offset[1] * tile.half[1] * square(bearing.inverse_r) * cross[1][0]};
  }
};

/// The rms of (t s)^2 / 2, which is left of exp(i t s) by 1 + i t s.
inline constexpr float kCrossError = 0.1F;

// A source's phase differs from the centre's by c t s + a t bow(s) + b s bow(t), and by separable terms. The second
// rank takes c s + a bow(s) along y, which holds the first two, and as much of the third as lies along that. Mostly c
// is by far the largest, and then that is nearly all.
HOLOSUM_HD inline EnvelopeWave see_from_pencil(const Wave& wave, const Space& space, const TileExtent& tile,
                                               const PencilView& pencil) {
  const Ray ray(wave, space, tile);
  const auto& half = tile.half;
  const float cosine[2] = {static_cast<float>(ray.cosine[0]), static_cast<float>(ray.cosine[1])};
  const Entanglement own = Entanglement::of(cosine[0], cosine[1], ray.inverse_r), &theirs = pencil.entangled;
  const float area = kRadiansPerTurn * half[0] * half[1], wide[2] = {square(half[0]), square(half[1])};
  const float cross = area * (theirs.cross - own.cross), quartic = kRadiansPerTurn / 8 * (theirs.cube - own.cube);
  // The fourth order is replaced by the quadratic that is nearest to it.
  EnvelopeWave out{
      .phase = ray.phase - quartic * (3.0F / 35 * square(wide[0] + wide[1]) + 16.0F / 315 * wide[0] * wide[1]),
      .amplitude = wave.amplitude * ray.inverse_r};
  float skew[2];
  for (int a = 0; a < 2; ++a) {
    out.window[a] = {kEdgesPerReach - fabsf(ray.window[a].offset),
                     copysignf(ray.window[a].slope, -ray.window[a].offset)};
    const PathSeries path = path_series(cosine[a], ray.inverse_r, half[a]);
    skew[a] = 0.5F * area * half[1 - a] * (theirs.skew[a] - own.skew[a]);
    float* const series = a == 0 ? out.x : out.y;
    series[0] =
        kRadiansPerTurn * half[a] * static_cast<float>(ray.cosine[a] - pencil.chirp_cosine[a]) + skew[a] * (1.0F / 3);
    series[1] = path.c2 - pencil.chirp_bend[a] + quartic * wide[a] * (6.0F / 7 * wide[a] + 2.0F / 3 * wide[1 - a]);
    series[2] = path.c3;
    out.left_out += wide[a] * (1.0F / 3) * square(own.fading[a] - theirs.fading[a]);
  }
  const float size2 = square(cross) + kBowPower * square(skew[0]) + 1e-16F, per_size = inverse_root(size2);
  const float along = cross * per_size;
  out.cross[0][0] = size2 * per_size;
  out.cross[0][1] = skew[1] * along;
  out.cross[1][0] = along;
  out.cross[1][1] = skew[0] * per_size;
  out.left_out += square(kCrossError * size2) + kBowPower / 9 * square(skew[1]) * (1 - square(along));
  return out;
}

}  // namespace holosum::engine
