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

  FloatPicture picture{.width = *width, .height = *height, .channels = bytes[1] == 'F' ? 3 : 1, .highlights = true};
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

/// The level that one lit sample in a hundred passes where there are highlights, and otherwise the brightest; but 1 if
/// that is not far above it.
float white_of(const FloatPicture& floats) {
  constexpr float kNearlyBlack = 0.01F;
  const auto is_lit = [](float v) { return v > 0 && std::isfinite(v); };
  float brightest = 0;
  for (const float value : floats.samples) brightest = is_lit(value) ? std::max(brightest, value) : brightest;
  if (brightest > 0 && floats.bits == 0 && brightest < kNearlyBlack) return brightest;
  if (brightest <= 1 || !floats.highlights) return std::max(brightest, 1.0F);
  std::vector<float> lit;
  std::ranges::copy_if(floats.samples, std::back_inserter(lit), is_lit);
  const auto white = lit.end() - 1 - std::ssize(lit) / 100;
  std::ranges::nth_element(lit, white);
  return std::max(*white, 1.0F);
}

/// Makes the samples linear, in sRGB's primaries, and scaled by their alpha.
void apply_tags(FloatPicture& floats) {
  const PictureTags& tags = floats.tags;
  if (!tags.curve && !tags.primaries && floats.alpha.empty()) return;
  for (int64_t pixel = 0; pixel < floats.width * floats.height; ++pixel) {
    const std::span<float> light = std::span(floats.samples).subspan(pixel * floats.channels, floats.channels);
    for (float& value : light) {
      if (tags.curve && value > 0) value = float_or_zero(tags.curve(value));
      if (!floats.alpha.empty() && !tags.premultiplied) value *= std::clamp(floats.alpha[pixel], 0.0F, 1.0F);
    }
    if (!tags.primaries || floats.channels != 3) continue;
    const std::array<float, 9>& in_srgb = *tags.primaries;
    const float red = light[0], green = light[1], blue = light[2];
    for (int i = 0; i < 3; ++i) light[i] = red * in_srgb[i] + green * in_srgb[3 + i] + blue * in_srgb[6 + i];
  }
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

int white_level(const Picture& picture) {
  return picture.bits == 16 && std::ranges::max(picture.samples) <= 255 ? 255 : picture.white();
}

FloatPicture light_of(const Picture& picture, const PictureTags& tags) {
  const bool srgb = !tags.curve || tags.is_srgb();
  const int white = white_level(picture);
  std::vector<float> light(white + 1);
  for (int level = 0; level <= white; ++level) {
    const float share = static_cast<float>(level) / static_cast<float>(white);
    light[level] = srgb ? srgb_decoded(share) : float_or_zero(tags.curve(share));
  }
  FloatPicture floats = floats_of(picture);
  for (float& alpha : floats.alpha) alpha /= static_cast<float>(picture.white());
  for (size_t i = 0; i < floats.samples.size(); ++i) {
    const float cover = tags.premultiplied && !floats.alpha.empty() ? floats.alpha[i / floats.channels] : 1;
    floats.samples[i] = cover > 0 ? light[std::min<int64_t>(std::lround(floats.samples[i] / cover), white)] : 0;
  }
  floats.tags.primaries = tags.primaries;
  return floats;
}

Picture picture_of(FloatPicture floats) {
  // Alpha that is zero everywhere is an unused channel.
  if (floats.bits == 0 && std::ranges::all_of(floats.alpha, [](float alpha) { return alpha == 0; }))
    floats.alpha = Bulk<float>();
  apply_tags(floats);
  Picture picture = blank_picture(floats.width, floats.height, floats.channels + (floats.alpha.empty() ? 0 : 1), 16);
  const float white = white_of(floats);
  std::ranges::transform(floats.samples, picture.samples.begin(),
                         [&](float value) { return level_of(srgb_encoded(value / white)); });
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
