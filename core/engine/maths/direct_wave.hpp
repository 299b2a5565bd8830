// One source as one 64 x 64 tile of the direct engine sees it. With (i, j) counted from the tile's middle texel,
//
//   r^2 = r0^2 + X(i) + Y(j),     X(i) = i (2 dx step + i step^2),     Y likewise.
//
// r is up to 2e7 turns, and float holds it to one turn. So r0 is taken in double, once, and the rest in one of two
// ways:
//
//   series   with d = X + Y,   r = r0 + d / (2 r0) - d^2 / (8 r0^3) + d^3 / (16 r0^5),   where a bound allows it.
//   exact    Every coefficient is split into a high part, on a grid so coarse that float adds those without rounding,
//            and a low part. One Newton step on r^2 = high + low then gives r to 1e-6 turns, at any angle.
#pragma once

#include "core/engine/maths/slopes.hpp"

namespace holosum::engine {

inline constexpr int kDirectTile = 64;

struct alignas(16) DirectWave {
  enum Form : int { kUnlit, kFlatSeries, kSeries, kExact };

  struct alignas(16) Squares {
    float linear, quadratic, linear_low, quadratic_low;

    [[nodiscard]] HOLOSUM_HD float high(float i) const { return i * fmaf(i, quadratic, linear); }
    [[nodiscard]] HOLOSUM_HD float low(float i) const { return i * fmaf(i, quadratic_low, linear_low); }
  };

  /// Measured from the texel of the tile that is nearest the source, so that a grazing footprint keeps its precision.
  struct Window {
    float peak, offset, slope;

    [[nodiscard]] HOLOSUM_HD float weight(float i) const { return edge_weight(peak - fabsf(fmaf(i, slope, offset))); }
    [[nodiscard]] HOLOSUM_HD Fade fade(float i, float step) const {
      const float at = fmaf(i, slope, offset);
      return {weight(i), edge_slope(peak - fabsf(at)) * copysignf(slope * reciprocal(step), -at)};
    }
  };

  Squares squares[2];
  float phase;      ///< At the middle texel for the series; the source's own for the exact form.
  float series[3];  ///< Or, for the exact form, r0^2 high and low.
  float amplitude;  ///< Over r0 for the series.
  float fading;     ///< 1 / r = (1 + fading X) (1 + fading Y) / r0.
  Form form;
  uint32_t index;  ///< Among the sorted waves, for the adjoint.
  Window window[2];

  [[nodiscard]] HOLOSUM_HD float series_phase(float d) const {
    return fmaf(d, fmaf(d, fmaf(d, series[2], series[1]), series[0]), phase);
  }
};

namespace detail {

// Under these bounds the series' truncation is below 3e-5 rad, its rounding 5e-5 rad, and 1 / r is right to 2e-5.
inline constexpr float kSeriesMostRatio = 7e-3F;  // d / r0^2
inline constexpr float kSeriesMostTurns = 150;    // d / (2 r0)

HOLOSUM_HD inline void split_exactly(DirectWave& out, const Space& space, const double (&offset)[2], double r2,
                                     float most_r2) {
  // Adding and subtracting 1.5 * 2^52 grid rounds to the grid, which is 2^-22 of the largest r^2 or less than twice
  // that.
  const double shifter = 1.5 * 0x1p31 * ldexpf(1.0F, ilogbf(most_r2));
  const auto split = [shifter](double value, float& high, float& low) {
    const double rounded = (value + shifter) - shifter;
    high = static_cast<float>(rounded);
    low = static_cast<float>(value - rounded);
  };
  for (int a = 0; a < 2; ++a) {
    const double step = space.axis[a].step;
    split(2 * offset[a] * step, out.squares[a].linear, out.squares[a].linear_low);
    split(step * step, out.squares[a].quadratic, out.squares[a].quadratic_low);
  }
  split(r2, out.series[0], out.series[1]);
  out.form = DirectWave::kExact;
}

}  // namespace detail

/// `middle` is the position of the tile's texel (32, 32). The series gives its phases in units of 1 / `per_turn` turns.
HOLOSUM_HD inline DirectWave see_directly(const Wave& wave, const Space& space, const double (&middle)[2],
                                          float per_turn) {
  constexpr float kHalf = kDirectTile / 2.0F;
  DirectWave out{};
  double offset[2];
  float most_d = 0;
  bool flat = true;
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space.axis[a];
    offset[a] = middle[a] - wave.at[a];
    const auto step = static_cast<float>(axis.step);
    const auto dx = static_cast<float>(offset[a]);
    const float nearest = std::min(std::max(dx, -kHalf * step), kHalf * step);
    const double reach = wave.depth * axis.tangent;
    const auto inside = static_cast<float>(reach - std::abs(offset[a] - nearest));
    if (inside <= 0) return out;
    const float per_length = kEdgesPerReach * reciprocal(static_cast<float>(reach));
    out.window[a] = {inside * per_length, nearest * per_length, step * per_length};
    out.squares[a] = {2 * dx * step, step * step, 0, 0};
    flat = flat && (fabsf(dx) + kHalf * step) * per_length <= kEdgesPerReach - 1;
    most_d += kHalf * step * (kHalf * step + 2 * fabsf(dx));
  }
  const double r2 = offset[0] * offset[0] + offset[1] * offset[1] + wave.depth * wave.depth;
  const double inverse_r = inverse_root(r2);
  const auto inverse = static_cast<float>(inverse_r);
  if (most_d * inverse * inverse > detail::kSeriesMostRatio || most_d * inverse > 2 * detail::kSeriesMostTurns) {
    detail::split_exactly(out, space, offset, r2, static_cast<float>(r2) + most_d);
    out.phase = wave.turns;
    out.amplitude = wave.amplitude;
    return out;
  }
  out.form = flat ? DirectWave::kFlatSeries : DirectWave::kSeries;
  out.phase = per_turn * (fraction_of_turn(r2 * inverse_r) + wave.turns);
  out.fading = -0.5F * inverse * inverse;
  out.series[0] = 0.5F * per_turn * inverse;
  out.series[1] = 0.5F * out.fading * out.series[0];
  out.series[2] = out.fading * out.series[1];
  out.amplitude = wave.amplitude * inverse;
  return out;
}

}  // namespace holosum::engine
