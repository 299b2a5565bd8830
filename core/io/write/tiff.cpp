#include "core/io/write/tiff.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>

#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

/// With the list of its strips, it stays within a classic TIFF's offsets of 32 bits.
constexpr int64_t kLargestClassicBytes = (int64_t{1} << 32) - (1 << 22);
constexpr int64_t kStripBytes = 1 << 16;
/// In a wider image, low tiles are made wide, or their list would run to gigabytes.
constexpr int64_t kWidestWithSmallTiles = 1 << 18;
constexpr int64_t kPageBytes = 4096;
constexpr int64_t kCachedBytes = 1 << 19;

enum Tag : uint16_t {
  kImageWidth = 256,
  kImageLength = 257,
  kBitsPerSample = 258,
  kCompression = 259,
  kPhotometricInterpretation = 262,
  kStripOffsets = 273,
  kSamplesPerPixel = 277,
  kRowsPerStrip = 278,
  kStripByteCounts = 279,
  kXResolution = 282,
  kYResolution = 283,
  kPlanarConfiguration = 284,
  kResolutionUnit = 296,
  kTileWidth = 322,
  kTileLength = 323,
  kTileOffsets = 324,
  kTileByteCounts = 325,
};
constexpr int kUncompressed = 1, kBlackIsZero = 1, kRgb = 2, kInterleaved = 1, kCentimetre = 3;

struct Type {
  int code, number_bytes, numbers_per_value = 1;
};
constexpr Type kShort{3, 2}, kLong{4, 4}, kRational{5, 4, 2}, kLong8{16, 8};

struct Entry {
  Type type;
  std::vector<int64_t> numbers;
};

/// As a fraction, which is exact for any pitch of whole nanometres.
Entry texels_per_centimetre(double pitch) {
  int64_t numerator = 10'000'000'000, denominator = std::llround(pitch * 1e12);
  const int64_t common = std::gcd(numerator, denominator);
  numerator /= common;
  denominator /= common;
  const int64_t excess = ceil_div<int64_t>(std::max(numerator, denominator), std::numeric_limits<uint32_t>::max());
  return {kRational, {numerator / excess, ceil_div(denominator, excess)}};
}

/// The file's signature, its one directory, and the values that do not fit in their entries.
std::string serialise(const std::map<Tag, Entry>& entries, bool big) {
  using namespace std::string_literals;
  const int offset_bytes = big ? 8 : 4;
  std::string directory = big ? "II+\0\x08\0\0\0"s : "II*\0"s;
  append_little_endian(directory, directory.size() + offset_bytes, offset_bytes);
  append_little_endian(directory, entries.size(), big ? 8 : 2);
  const size_t overflow_start = directory.size() + entries.size() * (4 + 2 * offset_bytes) + offset_bytes;
  std::string overflow;
  for (const auto& [tag, entry] : entries) {
    std::string values;
    for (const int64_t number : entry.numbers) append_little_endian(values, number, entry.type.number_bytes);
    append_little_endian(directory, tag, 2);
    append_little_endian(directory, entry.type.code, 2);
    append_little_endian(directory, entry.numbers.size() / entry.type.numbers_per_value, offset_bytes);
    if (std::ssize(values) <= offset_bytes) {
      directory += values.append(offset_bytes - values.size(), '\0');
    } else {
      append_little_endian(directory, overflow_start + overflow.size(), offset_bytes);
      overflow += values;
    }
  }
  append_little_endian(directory, 0, offset_bytes);  // No further directory.
  return directory + overflow;
}

Raster part_of_row(Raster raster, int64_t row, int64_t first_column, int64_t columns) {
  const int64_t skipped = (row * raster.shape.width + first_column) * raster.step * raster.shape.texel_bytes();
  for (int channel = 0; channel < raster.shape.channels; ++channel) raster.planes[channel] += skipped;
  raster.shape.width = columns;
  raster.shape.height = 1;
  return raster;
}

}  // namespace

TiffWriter::TiffWriter(const FrameShape& shape, std::array<double, 2> pitch, int64_t tile_rows, Layout layout)
    : shape_(shape),
      pitch_(pitch),
      tiled_(layout == Layout::kTiles || packed_row_bytes(shape) * shape.height >= kLargestClassicBytes),
      block_(shape) {
  if (tiled_) {
    block_.height = tile_rows;
    block_.width = shape.width > kWidestWithSmallTiles ? square(kTileSide) / block_.height : kTileSide;
  } else {
    block_.height = std::clamp<int64_t>(kStripBytes / packed_row_bytes(shape), 1, shape.height);
  }
}

/// A page for the directory, and 16 bytes for each block's offset and size.
int64_t TiffWriter::data_start() const { return kPageBytes * (1 + ceil_div(16 * blocks(), kPageBytes)); }

int64_t TiffWriter::offset_of(int64_t row) const {
  if (!tiled_) return data_start() + row * packed_row_bytes(shape_);
  return data_start() + ceil_div(row, block_.height) * blocks_across() * block_bytes();
}

std::string TiffWriter::header() const {
  Entry offsets{tiled_ ? kLong8 : kLong}, sizes{kLong};
  for (int64_t at = data_start(); at < file_bytes(); at += block_bytes()) {
    offsets.numbers.push_back(at);
    sizes.numbers.push_back(std::min(block_bytes(), file_bytes() - at));
  }
  std::map<Tag, Entry> entries{
      {kImageWidth, {kLong, {shape_.width}}},
      {kImageLength, {kLong, {shape_.height}}},
      {kBitsPerSample, {kShort, std::vector<int64_t>(shape_.channels, stored_bits(shape_))}},
      {kCompression, {kShort, {kUncompressed}}},
      {kPhotometricInterpretation, {kShort, {shape_.channels == 1 ? kBlackIsZero : kRgb}}},
      {kSamplesPerPixel, {kShort, {shape_.channels}}},
      {kXResolution, texels_per_centimetre(pitch_[0])},
      {kYResolution, texels_per_centimetre(pitch_[1])},
      {kPlanarConfiguration, {kShort, {kInterleaved}}},
      {kResolutionUnit, {kShort, {kCentimetre}}},
  };
  entries[tiled_ ? kTileOffsets : kStripOffsets] = std::move(offsets);
  entries[tiled_ ? kTileByteCounts : kStripByteCounts] = std::move(sizes);
  entries[tiled_ ? kTileLength : kRowsPerStrip] = {kLong, {block_.height}};
  if (tiled_) entries[kTileWidth] = {kLong, {block_.width}};
  return serialise(entries, tiled_);
}

void TiffWriter::write_header(OutputFile& file) const {
  file.seek(0);
  file.write(header());
}

// Tiles are packed a few at a time, so that they are still in the cache for the checksum and the write.
void TiffWriter::write_rows(OutputFile& file, int64_t first_row, const Raster& band) const {
  const int64_t together = std::clamp<int64_t>(kCachedBytes / block_bytes(), 1, blocks_across());
  const int64_t block_row_bytes = packed_row_bytes(block_);
  std::vector<uint8_t> packed(together * block_row_bytes), stored(together * block_bytes());
  file.seek(offset_of(first_row));
  for (int64_t top = 0; top < band.shape.height; top += block_.height) {
    const int64_t rows = std::min(block_.height, band.shape.height - top);
    if (rows < block_.height) std::ranges::fill(stored, 0);
    for (int64_t left = 0; left < shape_.width; left += together * block_.width) {
      const int64_t columns = std::min(together * block_.width, shape_.width - left);
      const int64_t blocks = ceil_div(columns, block_.width);
      std::ranges::fill(packed, 0);
      for (int64_t row = 0; row < rows; ++row) {
        pack_row(part_of_row(band, top + row, left, columns), 0, packed.data());
        for (int64_t block = 0; block < blocks; ++block) {
          std::memcpy(&stored[block * block_bytes() + row * block_row_bytes], &packed[block * block_row_bytes],
                      block_row_bytes);
        }
      }
      // A tile is always whole, and a strip ends with the image.
      file.write(std::as_bytes(std::span(stored).first(tiled_ ? blocks * block_bytes() : rows * block_row_bytes)));
    }
  }
}

}  // namespace holosum
