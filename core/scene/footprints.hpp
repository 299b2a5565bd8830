// Splats sorted from front to back, and their footprints on a screen.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/scene/gaussians.hpp"
#include "core/scene/screen.hpp"
#include "core/scene/sort.hpp"

namespace holosum {

inline constexpr int kDepthBins = 1024;

/// Items in the order of their depths, which are counted in bins from the front. Those at kDepthBins are left out.
template <class Executor>
class DepthOrder {
 public:
  explicit DepthOrder(const Executor& executor) : executor_(executor) {}

  template <class DepthOf>
  void sort(int64_t count, DepthOf depth_of) {
    constexpr int kFractionBits = 13;
    keys_.resize(count);
    order_.resize(count);
    counts_.zero();
    uint64_t* const keys = keys_.data();
    uint32_t *const order = order_.data(), *const counts = counts_.data();
    executor_.for_each("bin by depth", count, [=] HOLOSUM_HD(int64_t i) {
      keys[i] = static_cast<uint32_t>(depth_of(i) * (1 << kFractionBits));
      order[i] = static_cast<uint32_t>(i);
      add_shared(counts[keys[i] >> kFractionBits], 1U);
    });
    sort_by_key(executor_, keys_, order_, std::bit_width(unsigned{kDepthBins}) + kFractionBits);
    starts_ = counts_.to_host();
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
  }

  /// Where each bin starts, with the end of the last.
  [[nodiscard]] std::span<const uint32_t> starts() const { return starts_; }
  [[nodiscard]] DeviceSpan<const uint32_t> in_bins(int first, int end) const {
    return order_.span().subspan(starts_[first], starts_[end] - starts_[first]);
  }

 private:
  Executor executor_;
  Buffer<uint64_t> keys_{executor_.memory()};
  Buffer<uint32_t> order_{executor_.memory()}, counts_{executor_.memory(), kDepthBins + 1};
  std::vector<uint32_t> starts_;
};

/// A splat on a screen. In each row it is a Gaussian about a sliding centre.
struct alignas(16) Footprint {
  static constexpr float kReach = 3.33F;  ///< In standard deviations: it has faded to 1/255, where viewers drop it.

  vec3 centre;                        ///< Its column, row and z.
  float slide, per_across, per_down;  ///< The last two are one over a variance.
  float opacity;
  vec3 colour;

  /// It is widened to cover a pixel, and is as much fainter.
  HOLOSUM_HD static Footprint of(const Gaussian& shape, const vec3& centre, const Screen& screen, const vec3& colour) {
    constexpr float kPixel = 1.0F / 12;  // A pixel's variance.
    const mat3 rows = glm::transpose(screen.linear * shape.axes);
    const float xx = glm::dot(rows[0], rows[0]), xy = glm::dot(rows[0], rows[1]), yy = glm::dot(rows[1], rows[1]);
    const vec3 normal = glm::cross(rows[0], rows[1]);
    const float own = glm::dot(normal, normal), widened = own + kPixel * (xx + yy + kPixel);
    return {screen.project(centre),
            xy / (yy + kPixel),
            (yy + kPixel) / widened,
            1 / (yy + kPixel),
            shape.opacity * sqrtf(own / widened),
            colour};
  }

  /// Half its box.
  [[nodiscard]] HOLOSUM_HD vec2 reach() const {
    return kReach * vec2(sqrtf(1 / per_across + square(slide) / per_down), sqrtf(1 / per_down));
  }

  [[nodiscard]] HOLOSUM_HD float opacity_at(float column, float row) const {
    constexpr float kMostOpaque = 0.99F;
    const float down = row - centre.y,
                squared = square(down) * per_down + square(column - centre.x - slide * down) * per_across;
    return squared < square(kReach) ? smaller(opacity * expf(-0.5F * squared), kMostOpaque) : 0;
  }
};

}  // namespace holosum
