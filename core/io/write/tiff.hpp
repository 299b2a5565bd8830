#pragma once

#include <array>
#include <string>

#include "core/io/write/output_file.hpp"
#include "core/io/write/raster.hpp"

namespace holosum {

/// An uncompressed TIFF, in which the shape alone fixes every byte's place. So bands may come in any order, and from
/// any process, which libtiff's appending writer would not allow.
class TiffWriter {
 public:
  static constexpr int64_t kTileSide = 256;

  enum class Layout { kBySize, kTiles };

  /// Under 4 GiB it has strips in a classic TIFF, which every program opens. From there on it is a BigTIFF with tiles
  /// of `tile_rows`, which is kTileSide or divides it and is at least 16.
  TiffWriter(const FrameShape& shape, std::array<double, 2> pitch, int64_t tile_rows = kTileSide,
             Layout layout = Layout::kBySize);

  /// Where the band that starts at `row` lies in the file.
  [[nodiscard]] int64_t offset_of(int64_t row) const;
  [[nodiscard]] int64_t file_bytes() const { return offset_of(shape_.height); }
  void write_header(OutputFile& file) const;
  /// With tiles, a band starts at a multiple of their height, and ends at one or at the last row.
  void write_rows(OutputFile& file, int64_t first_row, const Raster& band) const;

 private:
  [[nodiscard]] std::string header() const;
  [[nodiscard]] int64_t blocks_across() const { return ceil_div(shape_.width, block_.width); }
  [[nodiscard]] int64_t blocks() const { return blocks_across() * ceil_div(shape_.height, block_.height); }
  [[nodiscard]] int64_t block_bytes() const { return packed_row_bytes(block_) * block_.height; }
  [[nodiscard]] int64_t data_start() const;

  FrameShape shape_;
  std::array<double, 2> pitch_;
  bool tiled_;
  FrameShape block_;  ///< One strip or tile.
};

}  // namespace holosum
