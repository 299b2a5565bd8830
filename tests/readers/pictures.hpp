#pragma once

#include <png.h>

#include <string>

namespace holosum::test {

/// `rows` holds the samples as PNG packs them: 16 bits with the high byte first, single bits from the left.
inline std::string png(int width, int height, int bits, int colour_type, std::string rows, bool interlaced = false) {
  std::string file;
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  const auto append = [](png_structp from, png_bytep bytes, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(bytes), count);
  };
  png_set_write_fn(writer, &file, append, [](png_structp) {});
  png_set_IHDR(writer, info, width, height, bits, colour_type, interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0,
               0);
  png_write_info(writer, info);
  for (int passes = png_set_interlace_handling(writer); passes > 0; --passes) {
    for (int row = 0; row < height; ++row)
      png_write_row(writer, reinterpret_cast<png_bytep>(&rows[row * rows.size() / height]));
  }
  png_write_end(writer, nullptr);
  png_destroy_write_struct(&writer, &info);
  return file;
}

}  // namespace holosum::test
