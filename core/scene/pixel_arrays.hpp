// A picture and its depth as arrays in a back end's memory.
#pragma once

#include "core/data/colour.hpp"
#include "core/data/depth_scale.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Row 0 is the top.
struct PixelArray {
  enum class Type { kByte, kWord, kFloat, kDouble };
  const void* data = nullptr;  ///< Null for none.
  Type type = Type::kByte;
  int width = 0, height = 0, channels = 1;
  /// If not 0, the values are levels of sRGB up to this one. Otherwise they are intensities.
  float white = 0;
  int64_t first = 0, stride = width;  ///< In pixels.

  /// A grey picture gives the same value in every channel.
  [[nodiscard]] HOLOSUM_HD float at(int64_t column, int64_t row, int channel = 0) const {
    const int64_t i = (first + row * stride + column) * channels + (channels == 1 ? 0 : channel);
    if (type == Type::kByte) return static_cast<const uint8_t*>(data)[i];
    if (type == Type::kWord) return static_cast<const uint16_t*>(data)[i];
    return type == Type::kFloat ? static_cast<const float*>(data)[i]
                                : static_cast<float>(static_cast<const double*>(data)[i]);
  }
};

/// New light and depths for the pixels of a picture that has been placed.
struct Repainting {
  PixelArray picture, depth;
  DepthScale scale;
  PictureValues values = PictureValues::kAuto;
  bool negative = false;

  /// Linear, from a share of white. What is no number is black.
  [[nodiscard]] HOLOSUM_HD float light(float share) const {
    if (negative) share = 1 - share;
    if (!(share > 0 && share <= 1)) return 0;
    if (values == PictureValues::kAmplitude) return square(share);
    return values == PictureValues::kSrgb || (values == PictureValues::kAuto && picture.white > 0) ? srgb_decoded(share)
                                                                                                   : share;
  }
};

}  // namespace holosum
