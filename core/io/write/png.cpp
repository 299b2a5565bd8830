// 8 bits through stb_image_write; 1 and 16 bits, which it lacks, through libpng.
#include <libdeflate.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/io/write/encoders.hpp"

namespace holosum {
namespace {

using Compressor = std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>;

Compressor make_compressor(int level) { return {libdeflate_alloc_compressor(level), libdeflate_free_compressor}; }

/// Most holograms are noise to a compressor, which then takes ten times as long as storing them and saves nothing.
/// So a few pieces are tried first, and must shrink by a third.
int compression_level(std::span<const uint8_t> bytes) noexcept {
  constexpr size_t kPieces = 8, kPieceBytes = 16384;
  const Compressor compressor = make_compressor(1);
  if (bytes.size() < kPieces * kPieceBytes || !compressor) return 1;
  std::array<uint8_t, kPieceBytes> compressed;
  size_t total = 0;
  for (size_t piece = 0; piece < kPieces; ++piece) {
    const uint8_t* start = &bytes[(bytes.size() - kPieceBytes) * piece / (kPieces - 1)];
    const size_t size =
        libdeflate_deflate_compress(compressor.get(), start, kPieceBytes, compressed.data(), kPieceBytes);
    total += size == 0 ? kPieceBytes : size;
  }
  return total < kPieces * kPieceBytes * 2 / 3 ? 1 : 0;
}

/// stb frees the result.
unsigned char* compress_for_stb(const unsigned char* data, int size, int* compressed_size, int /*quality*/) noexcept {
  const Compressor compressor = make_compressor(compression_level({data, static_cast<size_t>(size)}));
  if (!compressor) return nullptr;
  const size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
  auto* compressed = static_cast<unsigned char*>(std::malloc(room));
  if (compressed == nullptr) return nullptr;
  *compressed_size = static_cast<int>(libdeflate_zlib_compress(compressor.get(), data, size, compressed, room));
  return compressed;
}

}  // namespace
}  // namespace holosum

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS holosum::compress_for_stb
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, size)
#include <stb_image_write.h>

namespace holosum {
namespace {

bool encode_with_stb(CallbackSink& sink, const FrameShape& shape, const uint8_t* rows) {
  // Otherwise stb tries all five filters on every row, and none of them helps with noise.
  [[maybe_unused]] static const int kNoFilter = stbi_write_force_png_filter = 0;
  return stbi_write_png_to_func(CallbackSink::receive, &sink, static_cast<int>(shape.width),
                                static_cast<int>(shape.height), shape.channels, rows, 0) != 0;
}

/// libpng reports failure by a long jump, so nothing here has a destructor.
bool encode_with_libpng(CallbackSink& sink, const FrameShape& shape, std::span<const uint8_t> rows) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  if (info == nullptr || setjmp(png_jmpbuf(png)) != 0) {
    png_destroy_write_struct(&png, &info);
    return false;
  }
  const auto write = [](png_structp from, png_bytep data, size_t size) {
    CallbackSink::receive(png_get_io_ptr(from), data, static_cast<int>(size));
  };
  png_set_write_fn(png, &sink, write, [](png_structp) {});
  png_set_IHDR(png, info, shape.width, shape.height, stored_bits(shape),
               shape.channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
  png_set_compression_level(png, compression_level(rows));
  png_write_info(png, info);
  png_set_swap(png);
  for (int64_t row = 0; row < shape.height; ++row) png_write_row(png, &rows[row * packed_row_bytes(shape)]);
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return true;
}

}  // namespace

void write_png(OutputFile& file, const Raster& raster) {
  CallbackSink sink{&file};
  const FrameShape& shape = raster.shape;
  if (stored_bits(shape) != 8) {
    sink.finish(encode_with_libpng(sink, shape, pack_rows(raster)));
  } else if (shape.channels == 1 && raster.step == 1) {
    sink.finish(encode_with_stb(sink, shape, raster.planes[0]));
  } else {
    sink.finish(encode_with_stb(sink, shape, pack_rows(raster).data()));
  }
}

}  // namespace holosum
