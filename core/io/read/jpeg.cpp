#include <turbojpeg.h>

#include <memory>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

constexpr int kMostScans = 500;

/// Cameras store a photograph as the sensor lay, and say in its Exif block which way is up.
std::string_view exif_in(std::string_view jpeg) {
  using namespace std::string_view_literals;
  const size_t start = jpeg.substr(0, 1 << 16).find("Exif\0\0"sv);
  return start == std::string_view::npos ? "" : jpeg.substr(start + 6);
}

}  // namespace

Picture decode_jpeg(std::string_view bytes, PictureTags& tags) {
  const std::unique_ptr<void, void (*)(void*)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  void* const decoder = owner.get();
  if (decoder == nullptr) throw std::bad_alloc();
  // The library warns of stray bytes, which do no harm, and of data that ends early, which it makes up for with grey.
  const auto check = [&](int status) {
    if (status == 0) return;
    const bool fatal = tj3GetErrorCode(decoder) == TJERR_FATAL;
    const std::string cause = tj3GetErrorStr(decoder);
    if (fatal || lower_case(cause).find("premature") != std::string::npos) refuse("the JPEG cannot be read: {}", cause);
  };
  const auto* const data = reinterpret_cast<const uint8_t*>(bytes.data());
  tj3Set(decoder, TJPARAM_SCANLIMIT, kMostScans);
  check(tj3DecompressHeader(decoder, data, bytes.size()));
  const int64_t width = tj3Get(decoder, TJPARAM_JPEGWIDTH), height = tj3Get(decoder, TJPARAM_JPEGHEIGHT);
  check_picture_size(width, height);
  // Every block of 8 x 8 pixels takes at least one bit.
  if (width * height > 512 * std::ssize(bytes))
    refuse("{} bytes cannot hold {} x {} pixels", bytes.size(), width, height);

  uint8_t* profile = nullptr;
  if (size_t size = 0; tj3GetICCProfile(decoder, &profile, &size) == 0) {
    const std::unique_ptr<void, void (*)(void*)> profile_owner(profile, tj3Free);
    tags.set_profile({reinterpret_cast<const char*>(profile), size});
  }

  const int colours = tj3Get(decoder, TJPARAM_COLORSPACE);
  const bool inks = colours == TJCS_CMYK || colours == TJCS_YCCK;
  const TJPF format = inks ? TJPF_CMYK : colours == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB;
  Picture picture = blank_picture(width, height, format == TJPF_GRAY ? 1 : 3, 8);
  Bulk<uint8_t> pixels(width * height * tjPixelSize[format]);
  check(tj3Decompress8(decoder, data, bytes.size(), pixels.data(), 0, format));
  // Each ink is stored as the share of the light that it lets through.
  for (int64_t i = 0; inks && i < width * height; ++i) {
    const int black = pixels[4 * i + 3];
    for (int channel = 0; channel < 3; ++channel)
      pixels[3 * i + channel] = (pixels[4 * i + channel] * black + 127) / 255;
  }
  put_pixels(picture, 0, pixels.data(), width * height);
  orient(picture, exif_orientation(exif_in(bytes)));
  return picture;
}

}  // namespace holosum
