#pragma once

#include <algorithm>
#include <array>

#include "core/base/portable.hpp"

namespace holosum {

/// A pixel for a screen: sRGB, opaque, laid out as GL_RGBA8.
struct alignas(4) Rgba {
  uint8_t r, g, b, a;
  bool operator==(const Rgba&) const = default;
};

HOLOSUM_HD inline uint8_t to_byte(float share) {
  return static_cast<uint8_t>(static_cast<int>(510 * std::max(0.0F, std::min(1.0F, share)) + 1) >> 1);
}
HOLOSUM_HD inline Rgba to_pixel(float r, float g, float b) { return {to_byte(r), to_byte(g), to_byte(b), 255}; }

HOLOSUM_HD inline float srgb_encoded(float linear) {
  return linear <= 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

HOLOSUM_HD inline float srgb_decoded(float srgb) {
  return srgb <= 0.04045F ? srgb / 12.92F : powf((srgb + 0.055F) / 1.055F, 2.4F);
}

/// Linear sRGB, with the largest component 1. The usual red, green and blue lasers are the pure primaries, so that a
/// model's colours come back as they went in. Invisible light is white.
std::array<float, 3> wavelength_colour(double wavelength);

}  // namespace holosum
