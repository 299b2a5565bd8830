// Which views of each point are covered by other points: a z-buffer for every direction.
//
// A disc for each point in each view would be dear. So a point marks one pixel, and the whole buffer then spreads each
// mark to its eight neighbours, which gives a square of the same area. As in DepthPyramid, a sparser point goes to a
// coarser level.
#pragma once

#include <bit>
#include <stop_token>

#include "core/device/atomics.hpp"
#include "core/scene/batches.hpp"
#include "core/scene/views.hpp"

namespace holosum {

/// In the space that the shears are of.
struct Occluder {
  vec3 at;
  float spacing;
  vec3 face;  ///< Zero where it is not known.
  bool present;
};

/// How some occluders lie.
struct Crowd {
  int64_t count;
  Box<float> bounds;
  Shears shears;
  float usual_spacing;
  bool spacings_differ;
  vec2 pitch{0};  ///< Other than 0 for points on a lattice, from the bounds' corner on. They need no spreading.
};

/// The z-buffers of some views in one row, one after the other.
class ViewBuffers {
 public:
  explicit ViewBuffers(const Crowd& crowd);

  [[nodiscard]] HOLOSUM_HD int levels() const { return levels_; }
  [[nodiscard]] HOLOSUM_HD bool spreads() const { return least_spacing_ > 0; }
  [[nodiscard]] HOLOSUM_HD int width(int level) const { return width_ >> level; }
  [[nodiscard]] HOLOSUM_HD int height(int level) const { return height_ >> level; }
  /// Of one view.
  [[nodiscard]] HOLOSUM_HD int pixels() const { return start(levels_); }

  HOLOSUM_HD void mark(uint32_t* marks, const Occluder& point, const vec2& shear) const {
    const float spacing = larger(point.spacing, least_spacing_);
    const float depth = point.at.z - back_ - kBias * spacing;
    if (depth <= 0) return;
    vec2 at = in_pixels(point.at, shear);
    float radius = kRadius * spacing * per_unit_.x;
    int level = 0;
    for (; radius > 2 * kSpread && level < levels_ - 1; ++level) {
      radius *= 0.5F;
      at *= 0.5F;
    }
    // Four marks make a square of any size up to twice one mark's.
    const float apart = radius < 1.25F * kSpread ? 0 : smaller(radius - kSpread, kSpread);
    for (int corner = 0; corner < (apart > 0 ? 4 : 1); ++corner) {
      const int pixel = index(level, at + apart * vec2(corner % 2 * 2 - 1, corner / 2 * 2 - 1));
      // Positive floats are ordered as their bits are.
      if (pixel >= 0) raise_shared(marks[pixel], std::bit_cast<uint32_t>(depth));
    }
  }

  /// From the coarsest level down.
  HOLOSUM_HD void spread(const uint32_t* marks, uint32_t* fronts, int level, int column, int row) const {
    const int across = width(level), own = start(level) + row * across + column;
    const int left = column > 0 ? -1 : 0, right = column + 1 < across ? 1 : 0;
    uint32_t front = level + 1 < levels_ ? fronts[start(level + 1) + row / 2 * (across / 2) + column / 2] : 0;
    for (const int line : {row > 0 ? own - across : own, own, row + 1 < height(level) ? own + across : own})
      front = std::max(std::max(front, marks[line]), std::max(marks[line + left], marks[line + right]));
    fronts[own] = front;
  }

  /// A surface that is seen at a grazing angle would cover itself, so such a point needs more to cover it.
  [[nodiscard]] HOLOSUM_HD bool covers(const uint32_t* fronts, const Occluder& point, const vec2& shear) const {
    const int pixel = index(0, in_pixels(point.at, shear));
    if (pixel < 0) return false;
    const float gap = std::bit_cast<float>(fronts[pixel]) - (point.at.z - back_);
    if (gap <= 0) return false;
    if (!spreads()) return gap * larger(fabsf(shear.x) * per_unit_.x, fabsf(shear.y) * per_unit_.y) > kSpread;
    const float spacing = larger(point.spacing, least_spacing_);
    return (gap + kBias * spacing) * fabsf(glm::dot(point.face, vec3(shear, 1))) >=
           2 * kRadius * spacing * glm::length(vec2(point.face));
  }

 private:
  static constexpr float kRadius = 0.6F, kBias = 4;  ///< In spacings.
  static constexpr float kSpread = 1.5F;             ///< Half of a spread mark, in pixels.

  [[nodiscard]] HOLOSUM_HD vec2 in_pixels(const vec3& at, const vec2& shear) const {
    return (vec2(at) - shear * (at.z - middle_) - corner_) * per_unit_;
  }
  [[nodiscard]] HOLOSUM_HD int start(int level) const {
    const int finest = width_ * height_;
    return (finest - (finest >> 2 * level)) / 3 * 4;
  }
  /// -1 outside.
  [[nodiscard]] HOLOSUM_HD int index(int level, const vec2& at) const {
    const bool inside = at.x >= 0 && at.x < width(level) && at.y >= 0 && at.y < height(level);
    return inside ? start(level) + static_cast<int>(at.y) * width(level) + static_cast<int>(at.x) : -1;
  }

  vec2 corner_, per_unit_;
  float back_, middle_, least_spacing_ = 0;
  int width_, height_, levels_;
};

/// A bit for each view of each point: 1 where it is covered.
struct CoveredViews {
  uint32_t* words;  ///< [word][point]
  int64_t count;
  int views;

  /// With one to spare, since a row may straddle two.
  static int words_each(int views) { return views * views / 32 + 2; }

  [[nodiscard]] HOLOSUM_HD uint32_t row(int64_t point, int number) const {
    const uint32_t* const first = words + number * views / 32 * count + point;
    return static_cast<uint32_t>((uint64_t{first[count]} << 32 | first[0]) >> number * views % 32);
  }
  HOLOSUM_HD void add(int64_t point, int number, uint32_t columns) const {
    uint32_t* const first = words + number * views / 32 * count + point;
    const uint64_t bits = uint64_t{columns} << number * views % 32;
    first[0] |= static_cast<uint32_t>(bits);
    first[count] |= static_cast<uint32_t>(bits >> 32);
  }
};

template <class Executor>
class Shadows {
 public:
  explicit Shadows(const Executor& executor) : executor_(executor) {}

  /// occluder(i) gives each of the crowd's. The result lasts until the next call.
  template <class Occluders>
  CoveredViews cast(const Crowd& crowd, const ViewBox& box, Occluders occluder, const std::stop_token& stop) {
    const Shears shears = crowd.shears;
    words_.resize(crowd.count * CoveredViews::words_each(shears.views.count));
    words_.zero();
    const CoveredViews covered{words_.data(), crowd.count, shears.views.count};
    if (crowd.usual_spacing == 0) return covered;

    const ViewBuffers buffers(crowd);
    const int64_t pixels = buffers.pixels(), columns = box.columns.last + 1 - box.columns.first;
    const auto together =
        static_cast<int>(ceil_div(columns, ceil_div(columns, std::max<int64_t>(kPixelsAtOnce / pixels, 1))));
    marks_.resize(together * pixels);
    fronts_.resize(buffers.spreads() ? marks_.size() : 0);
    uint32_t *const marks = marks_.data(), *const fronts = buffers.spreads() ? fronts_.data() : marks;
    for (int row = box.rows.first; row <= box.rows.last; ++row) {
      for (int first = box.columns.first; first <= box.columns.last; first += together) {
        const int count = std::min(together, box.columns.last + 1 - first);
        marks_.zero();
        for_each_in_batches(executor_, "mark views", crowd.count, kMarksPerLaunch / count, stop,
                            [=] HOLOSUM_HD(int64_t i) {
                              const Occluder point = occluder(i);
                              for (int n = 0; n < count && point.present; ++n)
                                buffers.mark(marks + n * pixels, point, shears.at(first + n, row));
                            });
        for (int level = buffers.levels() - 1; level >= 0 && buffers.spreads(); --level) {
          const int height = buffers.height(level);
          executor_.for_each("spread marks", buffers.width(level), int64_t{height} * count,
                             [=] HOLOSUM_HD(int64_t x, int64_t y) {
                               const int n = static_cast<int>(y) / height;
                               buffers.spread(marks + n * pixels, fronts + n * pixels, level, static_cast<int>(x),
                                              static_cast<int>(y) - n * height);
                             });
        }
        for_each_in_batches(
            executor_, "read views", crowd.count, kMarksPerLaunch / count, stop, [=] HOLOSUM_HD(int64_t i) {
              const Occluder point = occluder(i);
              uint32_t bits = 0;
              for (int n = 0; n < count; ++n)
                bits |= buffers.covers(fronts + n * pixels, point, shears.at(first + n, row)) ? 1U << (first + n) : 0;
              if (bits != 0) covered.add(i, row, bits);
            });
      }
    }
    return covered;
  }

 private:
  static constexpr int64_t kPixelsAtOnce = 5'000'000, kMarksPerLaunch = 1 << 24;

  Executor executor_;
  Buffer<uint32_t> words_{executor_.memory()}, marks_{executor_.memory()}, fronts_{executor_.memory()};
};

}  // namespace holosum
