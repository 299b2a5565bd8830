#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/records.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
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
  const size_t offset = std::min<size_t>(load<uint32_t>(&bytes[10]), bytes.size());
  require_records(bytes, bytes.substr(offset), height, (width * bits + 31) / 32 * 4, "rows");
  return bits;
}

/// Cameras store a photograph as the sensor lay, and say in its Exif block which way is up.
int exif_orientation(std::string_view jpeg) {
  using namespace std::string_view_literals;
  const size_t start = jpeg.substr(0, 1 << 16).find("Exif\0\0"sv);
  if (start == std::string_view::npos) return 1;
  const std::string_view exif = jpeg.substr(start + 6);
  const auto number = [&](size_t offset, Scalar type) -> size_t {
    if (offset + size_of(type) > exif.size()) return 0;
    return static_cast<size_t>(Strided{&exif[offset], 0, type, exif.starts_with("MM")}[0]);
  };
  constexpr size_t kOrientationTag = 274, kEntrySize = 12;
  const size_t directory = number(4, Scalar::kUint32);
  for (size_t index = 0; index < number(directory, Scalar::kUint16); ++index) {
    const size_t entry = directory + 2 + index * kEntrySize;
    if (number(entry, Scalar::kUint16) == kOrientationTag) return static_cast<int>(number(entry + 8, Scalar::kUint16));
  }
  return 1;
}

}  // namespace

Picture decode_bmp_or_jpeg(std::string_view bytes) {
  if (bytes.size() > INT_MAX) refuse("a BMP or JPEG of more than 2 GB cannot be read; use TIFF");
  const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  const auto fail = [] { refuse("the picture cannot be read: {}", stbi_failure_reason()); };
  int width = 0, height = 0, channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) == 0) fail();
  const int64_t rows = std::abs(int64_t{height});  // A BMP stored top down has a negative height.
  check_picture_size(width, rows);
  const bool bmp = bytes.starts_with("BM");
  const bool bilevel = bmp && check_bmp(bytes, width, rows) == 1;
  // Every block of 8 x 8 pixels takes at least one bit.
  if (!bmp && width * rows > int64_t{512} * size) refuse("{} bytes cannot hold {} x {} pixels", size, width, rows);

  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &channels, 0), stbi_image_free);
  if (!pixels) fail();
  Picture picture = blank_picture(width, height, channels, 8);
  put_pixels(picture, 0, pixels.get(), picture.width * picture.height);
  if (!bmp) orient(picture, exif_orientation(bytes));
  if (bilevel && std::ranges::all_of(picture.samples, [](uint16_t level) { return level == 0 || level == 255; })) {
    picture.bits = 1;
    for (uint16_t& level : picture.samples) level /= 255;
  }
  return picture;
}

}  // namespace holosum
