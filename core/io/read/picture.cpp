#include "core/io/read/picture.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

using namespace std::string_view_literals;

using Codec = Picture (*)(std::string_view bytes, PictureTags& tags);

Codec codec_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return decode_png;
  if (bytes.starts_with("BM")) return decode_bmp;
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg;
  return is_tiff(bytes) ? decode_tiff : nullptr;
}

void merge_equal_channels(Picture& picture) {
  Bulk<uint16_t>& samples = picture.samples;
  for (size_t i = 0; i < samples.size(); i += 3) {
    if (samples[i] != samples[i + 1] || samples[i] != samples[i + 2]) return;
  }
  for (size_t i = 0; i < samples.size() / 3; ++i) samples[i] = samples[3 * i];
  samples.resize(samples.size() / 3);
  picture.channels = 1;
}

Picture decode_levels(std::string_view bytes, PictureTags& tags) {
  if (!is_picture(bytes)) refuse("this is not a PNG, BMP, JPEG or TIFF picture");
  Picture picture = codec_of(bytes)(bytes, tags);
  simplify(picture);
  return picture;
}

}  // namespace

void check_picture_size(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) refuse("the picture has no pixels");
  if (width > kMostPixels / height) refuse("{} x {} pixels are more than the limit of {}", width, height, kMostPixels);
}

Picture blank_picture(int64_t width, int64_t height, int channels, int bits) {
  check_picture_size(width, height);
  Picture picture{.width = width, .height = height, .channels = channels < 3 ? 1 : 3, .bits = bits};
  picture.samples.resize(width * height * picture.channels);
  if (channels % 2 == 0) picture.alpha.resize(width * height);
  return picture;
}

template <typename AnyPicture>
void orient(AnyPicture& picture, int orientation) {
  if (orientation < 2 || orientation > 8) return;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const AnyPicture stored = picture;
  if (transposed) std::swap(picture.width, picture.height);
  for (int64_t to = 0; to < picture.width * picture.height; ++to) {
    int64_t column = to % picture.width, row = to / picture.width;
    if (transposed) std::swap(column, row);
    const int64_t from = (from_bottom ? stored.height - 1 - row : row) * stored.width +
                         (from_right ? stored.width - 1 - column : column);
    std::copy_n(&stored.samples[from * stored.channels], stored.channels, &picture.samples[to * stored.channels]);
    if (!stored.alpha.empty()) picture.alpha[to] = stored.alpha[from];
  }
}

template void orient(Picture&, int);
template void orient(FloatPicture&, int);

void simplify(Picture& picture) {
  if (picture.channels == 3) merge_equal_channels(picture);
  // Alpha that is zero everywhere is an unused byte.
  if (std::ranges::all_of(picture.alpha, [](uint16_t alpha) { return alpha == 0; })) picture.alpha = Bulk<uint16_t>();
}

bool is_tiff(std::string_view bytes) {
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, bytes.substr(0, 4)) > 0;
}

bool is_picture(std::string_view bytes) { return codec_of(bytes) != nullptr; }

Picture decode_picture(std::string_view bytes) {
  PictureTags unused;
  return decode_levels(bytes, unused);
}

Picture decode_upright(std::string_view bytes, PictureTags& tags) {
  Picture picture = decode_levels(bytes, tags);
  orient(picture, std::exchange(tags.orientation, 1));
  return picture;
}

Picture read_picture(const std::filesystem::path& path) { return decoded_file(path, decode_picture); }

}  // namespace holosum
