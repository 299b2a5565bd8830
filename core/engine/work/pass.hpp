#pragma once

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

/// One slab's pass over the field.
struct Pass {
  Space space;
  Tiling tiling[2];
  const Wave* waves;  ///< Sorted by cell.
  Complex* field;
  float gain_re, gain_im;  ///< Back to SI units. Opposite in sign, to conjugate, for sources in front.

  [[nodiscard]] HOLOSUM_HD TileFrame frame(const int (&tile)[2]) const {
    const double step[2] = {space.axis[0].step, space.axis[1].step};
    return {{tiling[0].centre(tile[0]) * step[0], tiling[1].centre(tile[1]) * step[1]},
            {static_cast<float>(0.5 * tiling[0].size * step[0]), static_cast<float>(0.5 * tiling[1].size * step[1])}};
  }

  /// Texel (i, j) of a tile, or null where the tile overhangs the grid.
  [[nodiscard]] HOLOSUM_HD Complex* texel(const int (&tile)[2], int i, int j) const {
    const int column = tiling[0].first_texel(tile[0]) + i;
    const int row = tiling[1].first_texel(tile[1]) + j;
    const bool inside = column >= 0 && column < space.axis[0].texels && row >= 0 && row < space.axis[1].texels;
    return inside ? field + int64_t{row} * space.axis[0].texels + column : nullptr;
  }
  [[nodiscard]] HOLOSUM_HD Complex added(Complex before, Complex value) const {
    return {fmaf(value.re, gain_re, before.re), fmaf(value.im, gain_im, before.im)};
  }
  HOLOSUM_HD void add(const int (&tile)[2], int i, int j, Complex value) const {
    if (Complex* const at = texel(tile, i, j)) *at = added(*at, value);
  }
};

/// Work whose units are 256 lanes of scalar code has operator()(unit, lane), and needs nothing more from a back end.
inline constexpr int kLanes = 256;

}  // namespace holosum::engine
