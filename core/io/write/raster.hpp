// Grey levels on their way into an image file.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/data/frame.hpp"

namespace holosum {

/// A view of an image on the host, or of a band of its rows: grey, or red, green and blue.
struct Raster {
  FrameShape shape;                        ///< Of 1 channel or 3.
  std::array<const uint8_t*, 3> planes{};  ///< Each channel's first level.
  int64_t step = 1;                        ///< Levels from one texel to the next: 4 for RGBA.
};

/// One channel of a frame, or three as red, green and blue.
Raster raster_of(const Frame& frame, std::span<const int> channels);

/// Bits per sample in a file. Levels of 10 bits lie unscaled in 16; in RGB, levels of 1 bit become 0 and 255.
int stored_bits(const FrameShape& shape);

int64_t packed_row_bytes(const FrameShape& shape);

/// A row as image formats lay it out: channels interleaved, 16 bits little-endian, single bits from the highest.
void pack_row(const Raster& raster, int64_t row, uint8_t* packed);

std::vector<uint8_t> pack_rows(const Raster& raster);

}  // namespace holosum
