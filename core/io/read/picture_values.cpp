#include "core/io/read/picture_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/data/colour.hpp"

namespace holosum {
namespace {

void set_curve(PictureValues values, PictureTags& tags) {
  if (values == PictureValues::kSrgb) tags.curve = [](double v) { return srgb_decoded(static_cast<float>(v)); };
  if (values == PictureValues::kLinear) tags.curve = [](double v) { return v; };
  if (values == PictureValues::kAmplitude) tags.curve = [](double v) { return v * v; };
}

}  // namespace

Picture light_in(Picture levels, PictureTags tags, const FileSettings& settings) {
  set_curve(settings.values, tags);
  const int white = settings.negative ? white_level(levels) : 0;
  for (size_t i = 0; settings.negative && i < levels.samples.size(); ++i) {
    const int own = tags.premultiplied && !levels.alpha.empty() ? levels.alpha[i / levels.channels] : white;
    levels.samples[i] = static_cast<uint16_t>(std::max(own - levels.samples[i], 0));
  }
  const auto is_partial = [&](uint16_t alpha) { return alpha != 0 && alpha != levels.white(); };
  if (tags.is_srgb() && std::ranges::none_of(levels.alpha, is_partial)) return levels;
  return picture_of(light_of(levels, tags));
}

// White is 1, or the greatest value if that is more.
Picture light_in(FloatPicture floats, PictureTags tags, const FileSettings& settings) {
  set_curve(settings.values, tags);
  if (settings.negative || settings.values == PictureValues::kSrgb) {
    float white = 1;
    for (const float value : floats.samples) white = std::isfinite(value) ? std::max(white, value) : white;
    for (float& value : floats.samples) value = settings.negative ? 1 - value / white : value / white;
  }
  floats.tags = std::move(tags);
  return picture_of(std::move(floats));
}

}  // namespace holosum
