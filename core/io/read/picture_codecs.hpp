// The picture libraries behind decode_picture().
#pragma once

#include <cstdint>
#include <string_view>

#include "core/io/read/float_picture.hpp"
#include "core/io/read/picture.hpp"

namespace holosum {

Picture decode_png(std::string_view bytes, PictureTags& tags);
Picture decode_tiff(std::string_view bytes, PictureTags& tags);
Picture decode_bmp(std::string_view bytes, PictureTags& tags);
Picture decode_jpeg(std::string_view bytes, PictureTags& tags);

/// decode_picture(), with what the file says of its levels, and turned as that says.
Picture decode_upright(std::string_view bytes, PictureTags& tags);

bool is_tiff(std::string_view bytes);
/// Nothing for a TIFF of unsigned levels, up to 16 bits.
std::optional<FloatPicture> decode_float_tiff(std::string_view bytes);
int64_t count_tiff_pages(std::string_view bytes);
/// Counted from 0. It has numbers or levels.
FloatPicture decode_tiff_page(std::string_view bytes, int page);
FloatPicture decode_exr_colour(std::string_view bytes, std::string_view layers);
std::optional<FloatPicture> decode_exr_depth(std::string_view bytes, std::string_view layers);

/// Throws if a picture is empty or past kMostPixels.
void check_picture_size(int64_t width, int64_t height);

/// With room for pixels of `channels` interleaved samples: grey, grey and alpha, RGB or RGBA.
Picture blank_picture(int64_t width, int64_t height, int channels, int bits);

/// Stores `count` such pixels, from the picture's pixel `first` on.
template <typename AnyPicture, typename Sample>
void put_pixels(AnyPicture& picture, int64_t first, const Sample* samples, int64_t count) {
  const int channels = picture.channels;
  auto* const colour = &picture.samples[first * channels];
  if (picture.alpha.empty()) {
    for (int64_t i = 0; i < count * channels; ++i) colour[i] = samples[i];
    return;
  }
  for (int64_t i = 0; i < count; ++i, samples += channels + 1) {
    for (int channel = 0; channel < channels; ++channel) colour[i * channels + channel] = samples[channel];
    picture.alpha[first + i] = samples[channels];
  }
}

/// Turns a picture upright, given its TIFF or Exif orientation, from 1 to 8.
template <typename AnyPicture>
void orient(AnyPicture& picture, int orientation);

/// Makes one channel of three that are equal, and drops an alpha that is unused.
void simplify(Picture& picture);

}  // namespace holosum
