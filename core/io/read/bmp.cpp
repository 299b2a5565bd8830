#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/records.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb_image.h>

namespace holosum {
namespace {

/// stb_image fills what a truncated BMP lacks with zeros, so the size is checked here. Returns the bits per pixel.
int check_bmp(std::string_view bytes, int64_t width, int64_t height) {
  if (bytes.size() < 30) refuse("the file is truncated at byte {}, in its header", bytes.size());
  const bool os2_header = load<uint32_t>(&bytes[14]) == 12;
  const int bits = load<uint16_t>(&bytes[os2_header ? 24 : 28]);
  constexpr std::array depths{1, 4, 8, 16, 24, 32};
  if (std::ranges::count(depths, bits) == 0) refuse("a BMP of {} bits per pixel cannot be read; use PNG", bits);
  const size_t offset = std::min<size_t>(load<uint32_t>(&bytes[10]), bytes.size());
  require_records(bytes, bytes.substr(offset), height, (width * bits + 31) / 32 * 4, "rows");
  return bits;
}

}  // namespace

Picture decode_bmp(std::string_view bytes, PictureTags& /*tags*/) {
  if (bytes.size() > INT_MAX) refuse("a BMP of more than 2 GB cannot be read; use TIFF");
  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  const auto fail = [] { refuse("the picture cannot be read: {}", stbi_failure_reason()); };
  int width = 0, height = 0, channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) == 0) fail();
  const int64_t rows = std::abs(int64_t{height});  // A BMP stored top down has a negative height.
  check_picture_size(width, rows);
  const bool bilevel = check_bmp(bytes, width, rows) == 1;

  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &channels, 0), stbi_image_free);
  if (!pixels) fail();
  Picture picture = blank_picture(width, height, channels, 8);
  put_pixels(picture, 0, pixels.get(), picture.width * picture.height);
  if (bilevel && std::ranges::all_of(picture.samples, [](uint16_t level) { return level == 0 || level == 255; })) {
    picture.bits = 1;
    for (uint16_t& level : picture.samples) level /= 255;
  }
  return picture;
}

}  // namespace holosum
