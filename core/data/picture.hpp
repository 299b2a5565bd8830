#pragma once

#include <cstdint>

#include "core/data/bulk.hpp"

namespace holosum {

inline constexpr int64_t kMostPixels = int64_t{1} << 30;

/// Grey levels as the file holds them, with no gamma or profile applied. Row 0 is the top.
struct Picture {
  int64_t width = 0, height = 0;
  int channels = 1;        ///< 1 for grey, also where a palette or RGB holds only greys; else 3.
  int bits = 8;            ///< 1, 8 or 16.
  Bulk<uint16_t> samples;  ///< [row][column][channel], from 0 to white().
  Bulk<uint16_t> alpha;    ///< [row][column], on the same scale; empty if the file has none.

  [[nodiscard]] int white() const { return (1 << bits) - 1; }

  /// A grey picture gives the same level in every channel.
  [[nodiscard]] uint16_t at(int64_t column, int64_t row, int channel = 0) const {
    return samples[(row * width + column) * channels + (channels == 1 ? 0 : channel)];
  }
};

}  // namespace holosum
