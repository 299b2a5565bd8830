#include "core/io/write/raster.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace holosum {
namespace {

static_assert(std::endian::native == std::endian::little, "the writers store numbers as they lie in memory");

void pack_bits(const uint8_t* levels, int64_t width, uint8_t* packed) {
  for (int64_t first = 0; first < width; first += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, levels + first, std::min<int64_t>(8, width - first));
    // The product moves bit 0 of byte i to bit 63 - i, and no two of its terms meet.
    *packed++ = static_cast<uint8_t>(eight * 0x8040201008040201ULL >> 56);
  }
}

template <class Level>
void interleave(const Raster& raster, int64_t row, Level gain, uint8_t* packed) {
  const int64_t width = raster.shape.width, channels = raster.shape.channels, step = raster.step;
  for (int64_t channel = 0; channel < channels; ++channel) {
    const Level* levels = reinterpret_cast<const Level*>(raster.planes[channel]) + row * width * step;
    Level* samples = reinterpret_cast<Level*>(packed) + channel;
    for (int64_t column = 0; column < width; ++column) samples[column * channels] = levels[column * step] * gain;
  }
}

}  // namespace

Raster raster_of(const Frame& frame, std::span<const int> channels) {
  Raster raster{frame.shape};
  raster.shape.channels = static_cast<int>(channels.size());
  std::ranges::transform(channels, raster.planes.begin(), [&](int channel) { return frame.channel(channel).data(); });
  return raster;
}

int stored_bits(const FrameShape& shape) {
  if (shape.bits > 8) return 16;
  return shape.bits == 1 && shape.channels == 1 ? 1 : 8;
}

int64_t packed_row_bytes(const FrameShape& shape) {
  return ceil_div<int64_t>(shape.width * shape.channels * stored_bits(shape), 8);
}

void pack_row(const Raster& raster, int64_t row, uint8_t* packed) {
  const FrameShape& shape = raster.shape;
  if (stored_bits(shape) == 1) {
    pack_bits(raster.planes[0] + row * shape.width, shape.width, packed);
  } else if (shape.channels == 1 && raster.step == 1) {
    std::memcpy(packed, raster.planes[0] + row * packed_row_bytes(shape), packed_row_bytes(shape));
  } else if (shape.bits > 8) {
    interleave<uint16_t>(raster, row, 1, packed);
  } else {
    interleave<uint8_t>(raster, row, shape.bits == 1 ? 255 : 1, packed);
  }
}

std::vector<uint8_t> pack_rows(const Raster& raster) {
  const int64_t row_bytes = packed_row_bytes(raster.shape);
  std::vector<uint8_t> packed(row_bytes * raster.shape.height);
  for (int64_t row = 0; row < raster.shape.height; ++row) pack_row(raster, row, &packed[row * row_bytes]);
  return packed;
}

}  // namespace holosum
