#pragma once

#include "core/engine/maths/veil.hpp"
#include "core/engine/work/gauge.hpp"

namespace holosum::engine {

/// One slab's pass over the field.
struct Pass {
  Space space;  ///< Its visibility is that of the sorted waves.
  Tiling tiling[2];
  const Wave* waves;  ///< Sorted by cell.
  Complex* field;
  const Gauge* gauge;
  float side;       ///< -1 for sources in front, whose field is the conjugate of the sum.
  bool overwrites;  ///< Whether the field counts as 0, and is not read.
  bool split;       ///< Whether the products' operands have a high and a low part.

  /// A wave as the sum takes it.
  [[nodiscard]] HOLOSUM_HD static Wave emitting(Wave wave, float scale) {
    wave.amplitude *= scale;
    return wave;
  }

  /// A wave as the adjoint takes it. With its depth for an amplitude, no term's magnitude is over 1.
  [[nodiscard]] HOLOSUM_HD static Wave receiving(Wave wave) {
    wave.amplitude = static_cast<float>(wave.depth);
    wave.turns = 0;
    return wave;
  }

  [[nodiscard]] HOLOSUM_HD TileExtent extent(const int (&tile)[2]) const {
    const double step[2] = {space.axis[0].step, space.axis[1].step};
    return {{tiling[0].centre(tile[0]) * step[0], tiling[1].centre(tile[1]) * step[1]},
            {static_cast<float>(0.5 * tiling[0].size * step[0]), static_cast<float>(0.5 * tiling[1].size * step[1])}};
  }

  [[nodiscard]] HOLOSUM_HD bool has_veils() const { return space.visibility.entries != nullptr; }
  /// `wave` is waves[index].
  [[nodiscard]] HOLOSUM_HD Veil veil(uint32_t index, const Wave& wave, const TileExtent& tile) const {
    return {space.visibility, index, wave, tile, side};
  }

  /// Texel (i, j) of a tile, or null beyond the tile or the grid.
  [[nodiscard]] HOLOSUM_HD Complex* texel(const int (&tile)[2], int i, int j) const {
    const int column = tiling[0].first_texel(tile[0]) + i;
    const int row = tiling[1].first_texel(tile[1]) + j;
    const bool inside = i < tiling[0].size && j < tiling[1].size && column >= 0 && column < space.axis[0].texels &&
                        row >= 0 && row < space.axis[1].texels;
    return inside ? field + int64_t{row} * space.axis[0].texels + column : nullptr;
  }
  /// `gain` is the gauge's. A kernel reads it once, since the compiler cannot know that no store changes it.
  [[nodiscard]] HOLOSUM_HD Complex added(Complex before, Complex value, float gain) const {
    return {fmaf(value.re, gain, before.re), fmaf(value.im, side * gain, before.im)};
  }

  HOLOSUM_HD void add(const int (&tile)[2], int i, int j, Complex value, float gain) const {
    if (Complex* const at = texel(tile, i, j)) *at = added(overwrites ? Complex{} : *at, value, gain);
  }

  /// A texel as the adjoint takes it, and 0 beyond the tile or the grid. `scale` is the gauge's.
  [[nodiscard]] HOLOSUM_HD Complex read(const int (&tile)[2], int i, int j, float scale) const {
    const Complex* const at = texel(tile, i, j);
    return at == nullptr ? Complex{} : Complex{scale * at->re, side * scale * at->im};
  }
};

/// Work whose units are 256 lanes of scalar code has operator()(unit, lane), and needs nothing more from a back end.
inline constexpr int kLanes = 256;

}  // namespace holosum::engine
