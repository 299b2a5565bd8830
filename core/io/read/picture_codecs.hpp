// The picture libraries behind decode_picture().
#pragma once

#include <cstdint>
#include <string_view>

#include "core/io/read/picture.hpp"

namespace holosum {

Picture decode_png(std::string_view bytes);
Picture decode_tiff(std::string_view bytes);
Picture decode_bmp_or_jpeg(std::string_view bytes);

/// Throws if a picture is empty or past kMostPixels.
void check_picture_size(int64_t width, int64_t height);

/// With room for pixels of `channels` interleaved samples: grey, grey and alpha, RGB or RGBA.
Picture blank_picture(int64_t width, int64_t height, int channels, int bits);

/// Stores `count` such pixels, from the picture's pixel `first` on.
template <typename Sample>
void put_pixels(Picture& picture, int64_t first, const Sample* samples, int64_t count) {
  const int channels = picture.channels;
  uint16_t* const colour = &picture.samples[first * channels];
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
void orient(Picture& picture, int orientation);

}  // namespace holosum
