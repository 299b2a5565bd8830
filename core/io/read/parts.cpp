#include "core/io/read/parts.hpp"

#include <algorithm>
#include <cstring>

#include "core/io/read/input.hpp"
#include "core/io/read/npy_header.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

/// Rows of up to this many bytes are read together, with what lies between their wanted parts.
constexpr int64_t kShortRowBytes = 4096;

std::optional<BlockLayout> npy_layout(std::string_view start) {
  const NpyHeader header = parse_npy_header(start);
  const size_t axes = header.shape.size();
  if (!header.is_complex() || header.item_size != sizeof(Complex) || header.fields[0].big_endian ||
      header.fortran_order || (axes != 2 && axes != 3) || header.items == 0 || (axes == 3 && header.shape[0] > 64)) {
    return std::nullopt;
  }
  const int64_t width = header.shape[axes - 1], height = header.shape[axes - 2];
  BlockLayout layout{{width, height, 1, 64}, width, height, {}, axes == 3 ? static_cast<int>(header.shape[0]) : 1};
  for (int plane = 0; plane < layout.planes; ++plane) {
    layout.offsets.push_back(header.data.data() - start.data() + plane * width * height * header.item_size);
  }
  return layout;
}

/// `count` samples, `step` apart, from sample `first` of `from` on.
void unpack(const char* from, int64_t first, int64_t step, int64_t count, int bits, std::byte* to) {
  const int64_t bytes = bits / 8;
  if (bits == 1) {
    for (int64_t i = 0, at = first; i < count; ++i, at += step) to[i] = std::byte((from[at / 8] >> (7 - at % 8)) & 1);
  } else if (step == 1) {
    std::memcpy(to, from + first * bytes, count * bytes);
  } else {
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * bytes, from + (first + i * step) * bytes, bytes);
  }
}

}  // namespace

std::optional<FileParts> FileParts::open(const std::filesystem::path& path) {
  FileParts parts;
  parts.path_ = path;
  parts.file_.rdbuf()->pubsetbuf(nullptr, 0);
  parts.file_.open(path, std::ios::binary);
  std::string start(kShortRowBytes, '\0');
  start.resize(parts.file_.read(start.data(), std::ssize(start)).gcount());
  parts.file_.clear();
  std::optional<BlockLayout> layout;
  naming_file(path, {}, [&] {
    if (is_tiff(start)) layout = tiff_layout(parts.file_);
    if (start.starts_with("\x93NUMPY")) layout = npy_layout(start);
  });
  if (!layout) return std::nullopt;
  parts.layout_ = std::move(*layout);
  return parts;
}

FrameShape FileParts::shape() const {
  FrameShape whole = layout_.shape;
  whole.channels *= layout_.planes;
  return whole;
}

void FileParts::read(const Region& region, int channel, std::span<std::byte> to) {
  const auto& [shape, width, height, offsets, planes] = layout_;
  const int64_t pixel_bits = int64_t{shape.channels} * shape.bits, sample_bytes = ceil_div(shape.bits, 8);
  const int64_t row_bytes = ceil_div<int64_t>(width * pixel_bits, 8), across = ceil_div(shape.width, width);
  const int64_t first_block = channel / shape.channels * (std::ssize(offsets) / planes);
  const int64_t right = region.column + region.width, bottom = region.row + region.height;
  std::vector<char> bytes;
  for (int64_t row = region.row, rows = 1; row < bottom; row += rows) {
    if (row_bytes <= kShortRowBytes) rows = std::min(height - row % height, bottom - row);
    for (int64_t column = region.column, columns = 0; column < right; column += columns) {
      columns = std::min(width - column % width, right - column);
      const int64_t first_bit = column % width * pixel_bits;
      bytes.resize((rows - 1) * row_bytes + ceil_div<int64_t>(first_bit % 8 + columns * pixel_bits, 8));
      file_.seekg(offsets[first_block + row / height * across + column / width] + row % height * row_bytes +
                  first_bit / 8);
      if (!file_.read(bytes.data(), std::ssize(bytes))) refuse("{}: the file is truncated", path_text(path_));
      for (int64_t i = 0; i < rows; ++i) {
        unpack(&bytes[i * row_bytes], first_bit % 8 + channel % shape.channels, shape.channels, columns, shape.bits,
               &to[((row + i - region.row) * region.width + column - region.column) * sample_bytes]);
      }
    }
  }
}

}  // namespace holosum
