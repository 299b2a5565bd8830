// Splats sorted from front to back into thin layers, and one layer drawn on a screen.
//
// Layers blend in their order. Within one, the splats' optical depths add and their colours mix by their opacities,
// so its splats may be drawn in any order, by whole numbers.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/scene/batches.hpp"
#include "core/scene/gaussians.hpp"
#include "core/scene/screen.hpp"
#include "core/scene/sort.hpp"

namespace holosum {

inline constexpr int kDepthBins = 1024;

/// Items in the order of their bins of depth. Those in bin kDepthBins are left out.
template <class Executor>
class DepthOrder {
 public:
  explicit DepthOrder(const Executor& executor) : executor_(executor) {}

  template <class BinOf>
  void sort(int64_t count, BinOf bin_of) {
    keys_.resize(count);
    order_.resize(count);
    counts_.zero();
    uint64_t* const keys = keys_.data();
    uint32_t *const order = order_.data(), *const counts = counts_.data();
    executor_.for_each("bin by depth", count, [=] HOLOSUM_HD(int64_t i) {
      keys[i] = bin_of(i);
      order[i] = static_cast<uint32_t>(i);
      add_shared(counts[keys[i]], 1U);
    });
    sort_by_key(executor_, keys_, order_, std::bit_width(unsigned{kDepthBins}));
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

struct SplatLayer {
  int first_bin, end_bin;
  double z;  ///< Of its middle, in metres.
};

/// Each is thin, and holds few of the splats. The first bin begins at z = `front`, and the last ends at `back`.
std::vector<SplatLayer> cut_layers(std::span<const uint32_t> starts, double front, double back);

/// A splat on a screen. In each row it is a Gaussian about a sliding centre.
struct alignas(16) Footprint {
  vec2 centre;
  float slide, variance_across, variance_down, opacity;
  vec3 colour;

  /// It is widened to cover a pixel, and is as much fainter.
  HOLOSUM_HD static Footprint of(const Gaussian& shape, const vec3& centre, const Screen& screen, const vec3& colour) {
    constexpr float kPixel = 0.3F;
    const mat3 rows = glm::transpose(screen.linear * shape.axes);
    const float xx = glm::dot(rows[0], rows[0]), xy = glm::dot(rows[0], rows[1]), yy = glm::dot(rows[1], rows[1]);
    const vec3 normal = glm::cross(rows[0], rows[1]);
    const float own = glm::dot(normal, normal), widened = own + kPixel * (xx + yy + kPixel);
    return {vec2(screen.project(centre)),
            xy / (yy + kPixel),
            widened / (yy + kPixel),
            yy + kPixel,
            shape.opacity * sqrtf(own / widened),
            colour};
  }

  /// visit(pixel, deviations squared) out to three deviations, in every `hands`th row from the `hand`th.
  template <class Visit>
  HOLOSUM_HD void over(const Screen& screen, int hand, int hands, Visit visit) const {
    const float reach = 3 * sqrtf(variance_down), per_across = 1 / variance_across;
    const glm::ivec2 rows = Screen::between(centre.y - reach, centre.y + reach, screen.height);
    for (int row = rows[0] + hand; row < rows[1]; row += hands) {
      const float down = square(row - centre.y) / variance_down, middle = centre.x + slide * (row - centre.y);
      const float half = sqrtf(larger(9 - down, 0) * variance_across);
      const glm::ivec2 columns = Screen::between(middle - half, middle + half, screen.width);
      for (int column = columns[0]; column < columns[1]; ++column)
        visit(int64_t{row} * screen.width + column, down + square(column - middle) * per_across);
    }
  }
};

/// Two sums in one word, so that one atomic addition serves both.
struct SumPair {
  static constexpr float kOne = 65536;
  uint64_t word;

  HOLOSUM_HD void add(float first, float second) {
    add_shared(
        word, uint64_t{static_cast<uint32_t>(first * kOne + 0.5F)} << 32 | static_cast<uint32_t>(second * kOne + 0.5F));
  }
  [[nodiscard]] HOLOSUM_HD float first() const { return static_cast<float>(static_cast<uint32_t>(word >> 32)) / kOne; }
  [[nodiscard]] HOLOSUM_HD float second() const { return static_cast<float>(static_cast<uint32_t>(word)) / kOne; }
};

/// A pixel of one layer: its splats' optical depths, and their opacities.
struct Film : SumPair {
  /// Returns the opacity that it added.
  HOLOSUM_HD float add(const Footprint& splat, float deviations_squared) {
    constexpr float kMostOpaque = 0.99F;
    const float opacity = smaller(splat.opacity * expf(-0.5F * deviations_squared), kMostOpaque);
    SumPair::add(-logf(1 - opacity), opacity);
    return opacity;
  }
  [[nodiscard]] HOLOSUM_HD float transmittance() const { return expf(-first()); }
  /// What its splats leave of each other's light.
  [[nodiscard]] HOLOSUM_HD float share() const {
    return second() > 0 ? smaller((1 - transmittance()) / second(), 1) : 1;
  }
};

/// draw(footprint, pixel, deviations squared) over the chosen splats.
template <class Executor, class Draw>
void draw_splats(const Executor& executor, const Footprint* footprints, DeviceSpan<const uint32_t> chosen,
                 const Screen& screen, const std::stop_token& stop, Draw draw) {
  // A splat's rows are dealt among several threads, so that a large one holds up none for long.
  const auto hands =
      static_cast<int>(std::clamp<int64_t>((1 << 18) / std::ssize(chosen), ceil_div(screen.height, 64), screen.height));
  for_each_in_batches(executor, "draw splats", std::ssize(chosen) * hands, 1 << 22, stop, [=] HOLOSUM_HD(int64_t i) {
    const Footprint splat = footprints[chosen[i / hands]];
    splat.over(screen, static_cast<int>(i % hands), hands,
               [&](int64_t pixel, float squared) { draw(splat, pixel, squared); });
  });
}

}  // namespace holosum
