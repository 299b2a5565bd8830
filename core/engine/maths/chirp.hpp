// The phase that a pencil's sources share along one axis of a tile: a tilt and a curvature. It is counted in whole
// numbers that wrap round with each turn, so that it is exact over any length and needs no table and no double.
#pragma once

#include "core/base/complex.hpp"

namespace holosum::engine {

/// k (slope + k bend) / 2^32 turns, at k half texels from the tile's centre.
struct alignas(8) Chirp {
  uint32_t slope, bend;

  /// In [-1/2, 1/2], at a texel of a tile of this size.
  [[nodiscard]] HOLOSUM_HD float turns(int texel, int size) const {
    const auto k = static_cast<uint32_t>(2 * texel + 1 - size);
    return static_cast<float>(static_cast<int32_t>(k * (slope + k * bend))) * 0x1p-32F;
  }
};

/// The same before it is wrapped. `step` is a texel, in wavelengths.
struct ChirpShape {
  float cosine;
  float bend;  ///< A whole number.

  /// `curvature` is the path's second derivative.
  HOLOSUM_HD static ChirpShape of(float cosine, float curvature, double step) {
    return {cosine, rintf(curvature * square(static_cast<float>(step)) * 0x1p29F)};
  }

  [[nodiscard]] HOLOSUM_HD Chirp wrapped(double step) const {
    return {static_cast<uint32_t>(llrint(cosine * step * 0x1p31)), static_cast<uint32_t>(llrintf(bend))};
  }

  /// What the curvature comes to at the rim of a tile.
  [[nodiscard]] HOLOSUM_HD float radians_at_rim(int size) const {
    return bend * static_cast<float>(size * size) * static_cast<float>(kTwoPi * 0x1p-32);
  }
};

}  // namespace holosum::engine
