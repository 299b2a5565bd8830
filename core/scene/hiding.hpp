// Which points are covered by others, seen along -z.
//
// Each point draws a disc of radius 0.6 d into a z-buffer, 3 d behind itself, where d is its spacing. The buffer is a
// pyramid, and a disc goes to the level where it is a few pixels wide: so every point costs the same, however sparse.
#pragma once

#include <bit>

#include "core/device/atomics.hpp"
#include "core/device/memory.hpp"
#include "core/scene/space.hpp"

namespace holosum {

class DepthPyramid {
 public:
  /// Covers nothing.
  DepthPyramid() = default;

  /// For `count` points within `bounds`, whose median spacing is `spacing`. Clears `storage` and draws into it.
  DepthPyramid(const Box<float>& bounds, float spacing, int64_t count, Buffer<uint32_t>& storage);

  HOLOSUM_HD void draw(const vec3& point, float spacing) const {
    const vec3 at = in_pixels(point);
    float radius = std::max(kRadius * spacing * pixels_per_unit_, 1.0F);
    const float depth = at.z - kBias / kRadius * radius;
    if (!holds(at) || depth <= 0) return;

    int level = 0;
    vec2 centre(at);
    for (; radius > 2 * kUsualPixels && level < kLevels - 1; ++level) {
      radius *= 0.5F;
      centre *= 0.5F;
    }
    radius = std::min(radius, 2 * kUsualPixels);
    centre -= 0.5F;
    const int width = width_ >> level, height = height_ >> level;
    const int last_row = std::min(static_cast<int>(centre.y + radius), height - 1);
    for (int row = std::max(static_cast<int>(centre.y - radius + 1), 0); row <= last_row; ++row) {
      const float half = sqrtf(std::max(square(radius) - square(row - centre.y), 0.0F));
      const int last = std::min(static_cast<int>(centre.x + half), width - 1);
      for (int column = std::max(static_cast<int>(centre.x - half + 1), 0); column <= last; ++column) {
        // Positive floats are ordered as their bits are.
        raise_shared(pixel(level, column, row), std::bit_cast<uint32_t>(depth));
      }
    }
  }

  [[nodiscard]] HOLOSUM_HD bool covers(const vec3& point) const {
    const vec3 at = in_pixels(point);
    if (!holds(at)) return false;
    const int column = static_cast<int>(at.x), row = static_cast<int>(at.y);
    uint32_t front = 0;
    for (int level = 0; level < kLevels; ++level) front = std::max(front, pixel(level, column >> level, row >> level));
    return front > 0 && std::bit_cast<float>(front) > at.z;
  }

 private:
  static constexpr float kRadius = 0.6F, kBias = 3;
  static constexpr float kUsualPixels = 1.5F;  ///< A disc's radius is from this to twice this.
  static constexpr int kLevels = 6;

  [[nodiscard]] HOLOSUM_HD vec3 in_pixels(const vec3& point) const { return (point - corner_) * pixels_per_unit_; }
  [[nodiscard]] HOLOSUM_HD bool holds(const vec3& at) const {
    return at.x >= 0 && at.x < width_ && at.y >= 0 && at.y < height_;
  }

  /// The levels lie one after the other, each a quarter of the one before.
  [[nodiscard]] HOLOSUM_HD int level_start(int level) const {
    const int finest = width_ * height_;
    return (finest - (finest >> 2 * level)) / 3 * 4;
  }
  [[nodiscard]] HOLOSUM_HD uint32_t& pixel(int level, int column, int row) const {
    return depths_[level_start(level) + row * (width_ >> level) + column];
  }

  uint32_t* depths_ = nullptr;
  vec3 corner_{0};
  float pixels_per_unit_ = 0;
  int width_ = 0, height_ = 0;
};

}  // namespace holosum
