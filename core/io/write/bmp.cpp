#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include "core/io/write/encoders.hpp"
#include "core/io/write/little_endian.hpp"

namespace holosum {
namespace {

/// BITMAPFILEHEADER, BITMAPINFOHEADER, and a palette from black to white.
std::string grey_header(const FrameShape& shape, int64_t stride, std::array<double, 2> pitch) {
  constexpr int kFileHeaderBytes = 14, kInfoHeaderBytes = 40;
  const int greys = 1 << shape.bits;
  const int64_t rows_start = kFileHeaderBytes + kInfoHeaderBytes + 4 * greys;
  std::string header = "BM";
  const auto append = [&](int64_t number, int bytes = 4) { append_little_endian(header, number, bytes); };
  append(rows_start + stride * shape.height);
  append(0);
  append(rows_start);

  append(kInfoHeaderBytes);
  append(shape.width);
  append(shape.height);
  append(1, 2);  // Planes.
  append(shape.bits, 2);
  append(0);  // No compression.
  append(stride * shape.height);
  for (const double metres : pitch) append(std::llround(1 / metres));
  append(greys);
  append(0);  // Every colour is important.

  for (int grey = 0; grey < greys; ++grey) append(0x010101 * (grey * 255 / (greys - 1)));
  return header;
}

/// stb would turn grey into RGB, which the modulators' own loaders refuse.
void write_grey(OutputFile& file, const Raster& raster, std::array<double, 2> pitch) {
  std::vector<uint8_t> packed(4 * ceil_div<int64_t>(packed_row_bytes(raster.shape), 4));
  file.write(grey_header(raster.shape, std::ssize(packed), pitch));
  for (int64_t row = raster.shape.height - 1; row >= 0; --row) {
    pack_row(raster, row, packed.data());
    file.write(std::as_bytes(std::span(packed)));
  }
}

}  // namespace

void write_bmp(OutputFile& file, const Raster& raster, std::array<double, 2> pitch) {
  if (raster.shape.channels == 1) return write_grey(file, raster, pitch);
  CallbackSink sink{&file};
  sink.finish(stbi_write_bmp_to_func(CallbackSink::receive, &sink, static_cast<int>(raster.shape.width),
                                     static_cast<int>(raster.shape.height), 3, pack_rows(raster).data()) != 0);
}

}  // namespace holosum
