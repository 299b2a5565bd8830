#include "core/io/read/float_picture.hpp"

#include <algorithm>
#include <cmath>

#include "core/data/colour.hpp"
#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/records.hpp"

namespace holosum {
namespace {

constexpr std::string_view kExrSignature = "\x76\x2F\x31\x01", kSpace = " \t\r\n";

bool is_pfm(std::string_view bytes) {
  return (bytes.starts_with("PF") || bytes.starts_with("Pf")) && bytes.find_first_of(kSpace) == 2;
}

// The width, the height, and a scale whose sign is the byte order; then the rows, from the bottom.
FloatPicture decode_pfm(std::string_view bytes) {
  std::string_view rest = bytes.substr(2);
  const auto word = [&] {
    rest.remove_prefix(std::min(rest.find_first_not_of(kSpace), rest.size()));
    const std::string_view taken = rest.substr(0, rest.find_first_of(kSpace));
    rest.remove_prefix(taken.size());
    return taken;
  };
  const std::optional<int64_t> width = parse_count(word()), height = parse_count(word());
  const std::optional<double> scale = parse_number(word());
  if (!width || !height || !scale || rest.empty()) refuse("a PFM header gives a width, a height and a scale");
  check_picture_size(*width, *height);

  FloatPicture picture{.width = *width, .height = *height, .channels = bytes[1] == 'F' ? 3 : 1, .linear = true};
  const int64_t length = picture.width * picture.channels, row_bytes = 4 * length;
  rest.remove_prefix(rest.starts_with("\r\n") && std::ssize(rest) > picture.height * row_bytes + 1 ? 2 : 1);
  require_records(bytes, rest, picture.height, row_bytes, "rows");
  require_no_more_records(bytes, rest.substr(picture.height * row_bytes), row_bytes);
  picture.samples.resize(length * picture.height);
  for (int64_t row = 0; row < picture.height; ++row) {
    const char* const stored = &rest[(picture.height - 1 - row) * row_bytes];
    for (int64_t i = 0; i < length; ++i) {
      picture.samples[row * length + i] = *scale < 0 ? load<float>(stored + 4 * i) : load<float, true>(stored + 4 * i);
    }
  }
  return picture;
}

/// In linear light, the level that one lit sample in a hundred passes, or 1 if that is more. Otherwise the brightest.
float white_of(const FloatPicture& floats) {
  std::vector<float> lit;
  std::ranges::copy_if(floats.samples, std::back_inserter(lit), [](float v) { return v > 0 && std::isfinite(v); });
  if (lit.empty()) return 1;
  const auto white = lit.end() - 1 - (floats.linear ? std::ssize(lit) / 100 : 0);
  std::ranges::nth_element(lit, white);
  return !floats.linear && *white > 2 && *white <= 255 ? 255 : std::max(*white, 1.0F);
}

uint16_t level_of(float share) {
  return share > 0 ? static_cast<uint16_t>(std::lround(65535 * std::min(share, 1.0F))) : 0;
}

}  // namespace

FloatPicture floats_of(const Picture& picture) {
  return {picture.width,
          picture.height,
          picture.channels,
          picture.bits,
          {picture.samples.begin(), picture.samples.end()},
          {picture.alpha.begin(), picture.alpha.end()}};
}

Picture picture_of(const FloatPicture& floats) {
  Picture picture = blank_picture(floats.width, floats.height, floats.channels + (floats.alpha.empty() ? 0 : 1), 16);
  const float white = white_of(floats);
  std::ranges::transform(floats.samples, picture.samples.begin(), [&](float value) {
    return level_of(floats.linear ? srgb_encoded(value / white) : value / white);
  });
  std::ranges::transform(floats.alpha, picture.alpha.begin(), level_of);
  simplify(picture);
  return picture;
}

std::optional<FloatPicture> decode_float_picture(std::string_view bytes, std::string_view layers) {
  if (bytes.starts_with(kExrSignature)) return decode_exr_colour(bytes, layers);
  if (is_pfm(bytes)) return decode_pfm(bytes);
  return is_tiff(bytes) ? decode_float_tiff(bytes) : std::nullopt;
}

std::optional<FloatPicture> decode_depth_channel(std::string_view bytes, std::string_view layers) {
  return bytes.starts_with(kExrSignature) ? decode_exr_depth(bytes, layers) : std::nullopt;
}

}  // namespace holosum
