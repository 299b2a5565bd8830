// The engines' coordinates. Lengths are wavelengths, so that a distance is a phase in turns. Texel (i, j) lies
// at (i step_x, j step_y), which makes the two axes alike: 0 runs along a row and 1 down a column.
#pragma once

#include "core/base/complex.hpp"
#include "core/engine/evaluation.hpp"

namespace holosum::engine {

inline constexpr float kRadiansPerTurn = static_cast<float>(kTwoPi);

/// The tangent of an axis with no band limit. Finite, so that it needs no case of its own in the kernels.
inline constexpr double kUnlimited = 1e12;

/// A footprint's edge is this many times narrower than its reach.
inline constexpr int kEdgesPerReach = 5;

struct Axis {
  int texels;
  double step, tangent;
  float whole_first, whole_last;  ///< The ends of the hologram, of which these texels may be only a band.
  float edges_per_slope;          ///< offset / depth times this is the offset in edge widths.

  [[nodiscard]] HOLOSUM_HD double last() const { return (texels - 1) * step; }
  [[nodiscard]] HOLOSUM_HD float whole_length() const { return whole_last - whole_first; }
};

/// A source in these coordinates. One in front of the plane has its phase and amplitude negated: its field is then the
/// conjugate of the same sum as for one behind, and only the final addition to the field needs to know the side.
struct alignas(16) Wave {
  double at[2], depth;
  float amplitude, turns;

  HOLOSUM_HD void emit(float strength, float phase, bool in_front) {
    const float sign = in_front ? -1.0F : 1.0F;
    amplitude = sign * strength;
    turns = sign * phase * (1 / kRadiansPerTurn);
  }
};

struct Space {
  Axis axis[2];
  double left, top, per_metre;  ///< Texel (0, 0) in metres, and wavelengths per metre.
  double near_z;                ///< In metres: closer sources are near, or refused if there is no band limit.
  Visibility visibility;

  [[nodiscard]] HOLOSUM_HD Wave wave(const Source& source) const {
    Wave out{{(source.x - left) * per_metre, (top - source.y) * per_metre}, std::abs(source.z) * per_metre};
    out.emit(source.amplitude, source.phase, source.z > 0);
    return out;
  }

  [[nodiscard]] bool band_limited() const { return std::min(axis[0].tangent, axis[1].tangent) < kUnlimited; }
};

inline Space make_space(const Sum& sum) {
  const Grid& grid = sum.grid;
  const Cone cone = light_cone(grid, sum.wavelength, sum.band_limit);
  const double near_z = near_depth(grid, sum.wavelength, sum.band_limit);
  const Grid& whole = sum.whole ? *sum.whole : grid;
  const auto axis = [&](int64_t texels, double pitch, double tangent, double whole_first, int64_t whole_texels) {
    const double step = pitch / sum.wavelength;
    tangent = std::min(tangent, kUnlimited);
    return Axis{static_cast<int>(texels),
                step,
                tangent,
                static_cast<float>(whole_first * step),
                static_cast<float>((whole_first + static_cast<double>(whole_texels - 1)) * step),
                static_cast<float>(kEdgesPerReach / tangent)};
  };
  return {{axis(grid.width, grid.pitch_x, cone.tan_x, rint(grid.column(whole.x(0))), whole.width),
           axis(grid.height, grid.pitch_y, cone.tan_y, rint(grid.row(whole.y(0))), whole.height)},
          grid.x(0),
          grid.y(0),
          1 / sum.wavelength,
          near_z > 0 ? near_z : sum.wavelength,
          sum.visibility};
}

/// The side of a block: of a patch's texels, of an envelope's nodes, and of what is interpolated at once.
inline constexpr int kNodes = 32;

/// Equal tiles along one axis. What they overhang the grid by is shared between its two ends, since every
/// approximation is at its worst at a tile's rim.
struct Tiling {
  int size, count, overhang;

  [[nodiscard]] HOLOSUM_HD int blocks() const { return ceil_div(size, int{kNodes}); }  ///< The last may not be full.
  [[nodiscard]] HOLOSUM_HD int first_texel(int tile) const { return tile * size - overhang; }
  /// Texel `i` of a block that is folded: its first half counts from the tile's start, and its second from the end.
  /// Where they would pass each other, it is `size`.
  [[nodiscard]] HOLOSUM_HD int folded(int block, int i) const {
    const int inward = block * (kNodes / 2) + i % (kNodes / 2);
    return 2 * inward >= size ? size : i < kNodes / 2 ? inward : size - 1 - inward;
  }
  [[nodiscard]] HOLOSUM_HD double centre(int tile) const { return first_texel(tile) + 0.5 * (size - 1); }
};

inline Tiling make_tiling(const Axis& axis, int size) {
  const int count = ceil_div(axis.texels, size);
  return {size, count, (count * size - axis.texels) / 2};
}

/// Tiles of the same size, whose rims lie elsewhere.
inline Tiling shifted(const Tiling& tiling, const Axis& axis) {
  const int overhang = (tiling.overhang + 2 * tiling.size / 5) % tiling.size;
  return {tiling.size, ceil_div(axis.texels + overhang, tiling.size), overhang};
}

HOLOSUM_HD inline float saturate(float x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  return std::min(std::max(x, 0.0F), 1.0F);
#endif
}

/// The band limit's weight, `edges` edge widths inside the footprint.
HOLOSUM_HD inline float edge_weight(float edges) {
  const float q = saturate(edges);
  return q * q * (3 - 2 * q);
}

/// Its change per edge width.
HOLOSUM_HD inline float edge_slope(float edges) {
  const float q = saturate(edges);
  return 6 * q * (1 - q);
}

/// To 2 units in the last place.
HOLOSUM_HD inline float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

HOLOSUM_HD inline float inverse_root(float x) {
#ifdef __CUDA_ARCH__
  return rsqrtf(x);
#else
  return 1 / std::sqrt(x);
#endif
}

HOLOSUM_HD inline double inverse_root(double x) {
#ifdef __CUDA_ARCH__
  double rough = 0;  // The library's rsqrt() does the same, after a branch for values that no distance takes.
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  const double error = fma(-x, rough * rough, 1.0);
  return fma(fma(0.375, error, 0.5), rough * error, rough);
#else
  return 1 / std::sqrt(x);
#endif
}

}  // namespace holosum::engine
