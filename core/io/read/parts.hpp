// Rectangles of a hologram's file, read from where they lie in it. Everything here throws InputError.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "core/base/complex.hpp"
#include "core/data/frame.hpp"
#include "core/engine/geometry.hpp"

namespace holosum {

/// Samples that lie uncompressed in blocks of one size, row after row of them, with their channels interleaved.
struct BlockLayout {
  FrameShape shape;  ///< Its bits are those of a sample in the file.
  int64_t block_width = 0, block_height = 0;
  std::vector<int64_t> offsets;  ///< Of the blocks. There are as many again for each further plane.
  int planes = 1;                ///< Where channels are not interleaved.
};

/// Nothing unless the stream holds a little-endian, upright, uncompressed TIFF of grey or RGB levels.
std::optional<BlockLayout> tiff_layout(std::istream& file);

class FileParts {
 public:
  /// Nothing for a file that can only be decoded whole: any but a plain TIFF, or an NPY of complex64 in C order.
  static std::optional<FileParts> open(const std::filesystem::path& path);

  /// With 64 bits, it is a field.
  [[nodiscard]] FrameShape shape() const;
  /// Writes one channel's samples, row after row: a byte for each up to 8 bits, and else its own bytes.
  void read(const Region& region, int channel, std::span<std::byte> to);

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  BlockLayout layout_;
};

}  // namespace holosum
