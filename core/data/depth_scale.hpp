#pragma once

#include <algorithm>
#include <limits>

#include "core/base/portable.hpp"

namespace holosum {

/// From a depth map's values to the z of a picture's pixels, in pixels and about 0.
struct DepthScale {
  enum class Sense { kHeight, kDistance, kDisparity };
  Sense sense = Sense::kHeight;
  float floor = -std::numeric_limits<float>::infinity();  ///< Readings lie between these two.
  float ceiling = std::numeric_limits<float>::infinity();
  bool zero_is_reading = true;
  double low = 0, high = 0;  ///< The values at the ends of its range.
  double extent = 0;         ///< From the least z that the range stands for to the greatest.

  /// A depth map has no length in common with its picture, so its range becomes half of the longer side.
  static double extent_for(int64_t width, int64_t height) { return 0.5 * static_cast<double>(std::max(width, height)); }

  [[nodiscard]] HOLOSUM_HD bool is_reading(float value) const {
    return value > floor && value < ceiling && (value != 0 || zero_is_reading);
  }
  [[nodiscard]] HOLOSUM_HD double height(double value) const {
    return sense == Sense::kHeight ? value : sense == Sense::kDistance ? -value : -1 / value;
  }
  /// Of a reading.
  [[nodiscard]] HOLOSUM_HD double z(double value) const {
    if (high <= low) return 0;
    return (height(std::clamp(value, low, high)) - (height(low) + height(high)) / 2) *
           (extent / fabs(height(high) - height(low)));
  }
};

/// The sample of a map that a picture's column or row takes. A blend across an edge would hang points between an object
/// and its background.
HOLOSUM_HD inline int64_t nearest_sample(int64_t pixel, int64_t pixels, int64_t samples) {
  return pixels == samples ? pixel : (2 * pixel + 1) * samples / (2 * pixels);
}

}  // namespace holosum
