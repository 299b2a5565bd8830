// What the frames should show: each texel's column at its own depth, blurred elsewhere as incoherent light would be.
//
// The columns of one plane form a layer. Seen with another plane in focus, its light and its cover are both blurred by
// the aperture, a box. The layers are laid over one another from the back, and the light is divided by the total cover.
// What a side view sees behind a column is part of its own layer, and is looked at in its own plane too.
// A table of running sums gives a box of any size at the same cost.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>

#include "core/base/error.hpp"
#include "core/data/seen.hpp"
#include "core/device/atomics.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/hop.hpp"
#include "core/solve/picture/guard.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// A texel of a target while it is laid up, and its intensity afterwards.
struct alignas(4) Shade {
  static constexpr float kWhite = 65535;
  uint16_t light, cover;

  HOLOSUM_HD void lay(float new_light, float new_cover) {
    light = static_cast<uint16_t>(std::min(new_light + (1 - new_cover) * light + 0.5F, +kWhite));
    cover = static_cast<uint16_t>(std::min(new_cover * kWhite + (1 - new_cover) * cover + 0.5F, +kWhite));
  }
  HOLOSUM_HD void finish() { *this = std::bit_cast<Shade>(light / std::max<float>(cover, 1e-3F * kWhite)); }
  [[nodiscard]] HOLOSUM_HD float intensity() const { return std::bit_cast<float>(*this); }
};

/// Along one axis, a box of any width: a blend of two of whole texels that has its second moment.
struct BlurAxis {
  int radius;
  float inner, outer;  ///< The weights of a texel in the box of that radius, and in the next larger one.

  static BlurAxis of(double width) {
    const double moment = square(std::min(width, 1e6)) + 1;  // A box of n texels has (n^2 - 1) / 12.
    const int radius = static_cast<int>((std::sqrt(moment) - 1) / 2);
    const double wider = (moment - square(2.0 * radius + 1)) / (8 * (radius + 1));
    return {radius, static_cast<float>((1 - wider) / (2 * radius + 1)), static_cast<float>(wider / (2 * radius + 3))};
  }
};

struct Blur {
  BlurAxis across, down;
};

/// Running sums over one layer, with a first row and column of zeros. Each holds the count of the layer's texels above
/// the sum of their light, in whole numbers, so that differences are exact.
struct LayerSums {
  static constexpr int kLightBits = 40;
  uint64_t* sums;
  int width, height;

  [[nodiscard]] HOLOSUM_HD uint64_t& at(int column, int row) const { return sums[int64_t{row} * (width + 1) + column]; }

  [[nodiscard]] HOLOSUM_HD uint64_t box(int column, int row, int across, int down) const {
    const int left = std::max(column - across, 0), right = std::min(column + across + 1, width);
    const int top = std::max(row - down, 0), bottom = std::min(row + down + 1, height);
    return at(right, bottom) - at(left, bottom) - at(right, top) + at(left, top);
  }

  HOLOSUM_HD void lay_over(Shade& shade, int column, int row, Blur blur) const {
    const int across = blur.across.radius, down = blur.down.radius;
    const uint64_t largest = box(column, row, across + 1, down + 1);
    if (largest == 0) return;
    float light = 0, cover = 0;
    const auto add = [&](uint64_t sum, float weight) {
      light += weight * static_cast<float>(static_cast<int64_t>(sum & ((1ULL << kLightBits) - 1)));
      cover += weight * static_cast<float>(static_cast<int>(sum >> kLightBits));
    };
    add(largest, blur.across.outer * blur.down.outer);
    add(box(column, row, across + 1, down), blur.across.outer * blur.down.inner);
    add(box(column, row, across, down + 1), blur.across.inner * blur.down.outer);
    add(box(column, row, across, down), blur.across.inner * blur.down.inner);
    shade.lay(light, cover);
  }
};

/// For kernels. Intensities are shares of the brightest.
struct TargetView {
  int width, height;
  int shift;              ///< From samples to texels: 0 or 1.
  const uint8_t* planes;  ///< Of each texel.
  /// Null, or another plane in which each is looked at: that of what lies behind it, or its Guard's, or else its own.
  const uint8_t* second;
  /// Each plane of the stack. Before them is each texel in its own plane, and before that, in its second.
  const Shade* images;

  static constexpr int kInFocus = -1, kSecond = -2;

  [[nodiscard]] HOLOSUM_HD bool holds(int column, int row) const {
    return column < width << shift && row < height << shift;
  }
  [[nodiscard]] HOLOSUM_HD int64_t texel(int column, int row) const {
    return int64_t{row >> shift} * width + (column >> shift);
  }

  [[nodiscard]] HOLOSUM_HD int64_t sample(int column, int row) const {
    return int64_t{row} * (width << shift) + column;
  }

  /// At a sample, in a plane of the stack, or kInFocus or kSecond. Samples between texels lie on straight lines.
  [[nodiscard]] HOLOSUM_HD float amplitude(int column, int row, int stack) const {
    const Shade* const own = images + stack * int64_t{width} * height + texel(column, row);
    if (shift == 0) return sqrtf(own->intensity());
    const int right = (column >> 1) + 1 < width ? column & 1 : 0,
              below = (row >> 1) + 1 < height ? (row & 1) * width : 0;
    return 0.5F *
           sqrtf(own[0].intensity() + own[right].intensity() + own[below].intensity() + own[below + right].intensity());
  }
};

struct Sights {
  DeviceSpan<const Seen> front, behind;

  [[nodiscard]] HOLOSUM_HD bool has_behind(int64_t texel) const {
    return !behind.empty() && behind[texel].is_something();
  }
};

struct Extent {
  float back = std::numeric_limits<float>::max(), front = Seen::kNowhere, brightest = 0;

  HOLOSUM_HD Extent operator+(const Extent& other) const {
    return {std::min(back, other.back), std::max(front, other.front), std::max(brightest, other.brightest)};
  }
};

template <class Executor>
class Target {
 public:
  explicit Target(const Executor& executor) : executor_(executor) {}

  Extent measure(const Sights& sights) {
    const DeviceSpan<const Seen> sight = sights.front;
    const auto extent_of = [=] HOLOSUM_HD(int64_t i) {
      return sight[i].is_something()
                 ? Extent{(sights.has_behind(i) ? sights.behind : sight)[i].z, sight[i].z, sight[i].light}
                 : Extent{};
    };
    return executor_.reduce("survey sight", std::ssize(sight), Extent{}, extent_of, std::plus{});
  }

  /// Finds the planes. The sight must not be black.
  void survey(const Sights& sights, const Extent& extent, const Beam& beam, Freedom freedom) {
    const int64_t texels = std::ssize(sights.front);
    brightest_ = extent.brightest;
    const float depth = extent.front - extent.back, per_metre = depth > 0 ? (kBins - 1) / depth : 0;
    // Black surroundings lie in the farthest plane.
    const auto bin_of = [=] HOLOSUM_HD(const Seen& seen) {
      return seen.is_something() ? nearest_whole((seen.z - extent.back) * per_metre) : 0;
    };
    uint32_t* marks = cleared_marks(kBins);
    executor_.for_each("mark depths", texels, [=] HOLOSUM_HD(int64_t i) {
      raise_shared(marks[bin_of(sights.front[i])], 1U);
      if (sights.has_behind(i)) raise_shared(marks[bin_of(sights.behind[i])], 1U);
    });
    planes_ = choose_planes(marks_.to_host(), extent.back, double{depth} / (kBins - 1), beam, freedom);

    const int64_t width = beam.grid.width, cell_columns = ceil_div<int64_t>(width, kCell);
    const int64_t count = std::ssize(planes_.z);
    cells_.assign(cell_columns * ceil_div<int64_t>(beam.grid.height, kCell), {});
    marks = cleared_marks(count * cells_.size());
    of_bin_.assign(planes_.of_bin);
    // Smooth light has an iris to take what is not used.
    const bool guarded = count > 1 && freedom != Freedom::kSmooth, twice = guarded || !sights.behind.empty();
    const Pair travel = lateral_travel(beam, 1);
    const Guard guard{
        sights.front.data(),
        static_cast<int>(width),
        static_cast<int>(beam.grid.height),
        extent.back,
        extent.front,
        {static_cast<float>(std::min(travel[0], kFarthest)), static_cast<float>(std::min(travel[1], kFarthest))}};
    of_texel_.resize(twice ? 2 * texels : texels);
    uint8_t *const of_bin = of_bin_.data(), *const of_texel = of_texel_.data();
    executor_.for_each("mark planes", width, beam.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      uint32_t* const cell = marks + (row / kCell * cell_columns + column / kCell) * count;
      raise_shared(cell[of_texel[i] = of_bin[bin_of(sights.front[i])]], 1U);
      if (!twice) return;
      const Seen second = sights.has_behind(i) ? sights.behind[i]
                          : guarded            ? Seen{guard.z_for(column, row)}
                                               : sights.front[i];
      raise_shared(cell[of_texel[texels + i] = of_bin[bin_of(second)]], 1U);
    });
    const std::vector<uint32_t> found = marks_.to_host();
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      for (int64_t plane = 0; plane < count; ++plane) cells_[cell][plane] = found[cell * count + plane] != 0;
    }
    view_ = {static_cast<int>(width), static_cast<int>(beam.grid.height), samples_per_texel(beam) - 1, of_texel,
             twice ? of_texel + texels : nullptr};
  }

  /// After survey(). `cone` is the beam of one source. Throws Cancelled.
  void lay_up(const Sights& sights, const Beam& cone, const std::stop_token& stop) {
    const int64_t texels = std::ssize(sights.front), focused = std::ssize(of_texel_);
    const int count = static_cast<int>(planes_.z.size()), stacked = static_cast<int>(planes_.stack.size());
    std::vector<Blur> table;
    for (const double layer : planes_.z) {
      const auto add = [&](double focus) {
        const Pair travel = lateral_travel(cone, focus - layer);
        table.push_back({BlurAxis::of(2 * travel[0]), BlurAxis::of(2 * travel[1])});
      };
      std::ranges::for_each(planes_.z, add);
      for (const int plane : planes_.stack) add(planes_.z[plane]);
    }
    blurs_.assign(table);
    images_.resize(focused + stacked * texels);
    images_.zero();
    sums_.resize(int64_t{view_.width + 1} * (view_.height + 1));
    sums_.zero();
    Shade* const images = images_.data() + focused;
    const TargetView view = view_;
    const LayerSums sums{sums_.data(), view.width, view.height};
    for (int layer = 0; layer < count; ++layer) {
      add_up(sights, layer, sums);
      const Blur* const blurs = blurs_.data() + int64_t{layer} * (count + stacked);
      executor_.for_each("lay layer", view.width, view.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const int64_t texel = row * view.width + column;
        const int own = view.planes[texel], second = view.second != nullptr ? view.second[texel] : own;
        if (own <= layer) sums.lay_over(images[texel - texels], column, row, blurs[own]);
        if (second != own && (second <= layer || !sights.has_behind(texel)))
          sums.lay_over(images[texel - 2 * texels], column, row, blurs[second]);
        if (stacked == 0) return;
        const Blur first = blurs[count], last = blurs[count + stacked - 1];
        if (sums.box(column, row, std::max(first.across.radius, last.across.radius) + 1,
                     std::max(first.down.radius, last.down.radius) + 1) == 0)
          return;
        for (int i = 0; i < stacked; ++i) sums.lay_over(images[i * texels + texel], column, row, blurs[count + i]);
      });
      if (stop.stop_requested()) throw Cancelled();
    }
    executor_.for_each("finish target", std::ssize(images_),
                       [=] HOLOSUM_HD(int64_t i) { images[i - focused].finish(); });
    view_.images = images;
  }

  [[nodiscard]] const Planes& planes() const { return planes_; }
  [[nodiscard]] std::span<const PlaneSet> cells() const { return cells_; }
  [[nodiscard]] std::vector<uint8_t> plane_of_each_texel() const { return of_texel_.to_host(); }
  [[nodiscard]] const TargetView& view() const { return view_; }

  // These two are public only because CUDA allows no device lambda in a private function.

  void add_up(const Sights& sights, int layer, const LayerSums& sums) {
    const uint8_t *const planes = view_.planes, *const second = view_.second;
    const float per_light = Shade::kWhite / brightest_;
    const auto own = [=] HOLOSUM_HD(int column, int row) -> uint64_t {
      const int64_t texel = int64_t{row} * sums.width + column;
      const bool in_front = planes[texel] == layer;
      if (!in_front && (second == nullptr || second[texel] != layer || !sights.has_behind(texel))) return 0;
      const float light = std::min((in_front ? sights.front : sights.behind)[texel].light * per_light, +Shade::kWhite);
      return (1ULL << LayerSums::kLightBits) + nearest_whole(light);
    };
    const auto down = [=] HOLOSUM_HD(int column, int row) { return &sums.at(column + 1, row + 1); };
    const auto across = [=] HOLOSUM_HD(int row, int column) { return &sums.at(column + 1, row + 1); };
    const auto so_far = [=] HOLOSUM_HD(int row, int column) { return sums.at(column + 1, row + 1); };
    run_along(sums.width, sums.height, own, down);
    run_along(sums.height, sums.width, so_far, across);
  }

  /// *to(line, i) = the sum of from(line, j) for j <= i. The lines are cut into runs, to give a GPU enough threads.
  template <class From, class To>
  void run_along(int lines, int length, From from, To to) {
    const int runs = ceil_div(length, kRun);
    totals_.resize(int64_t{lines} * runs);
    uint64_t* const totals = totals_.data();
    executor_.for_each("add up runs", lines, runs, [=] HOLOSUM_HD(int64_t line, int64_t run) {
      uint64_t total = 0;
      for (int i = 0; i < kRun; ++i) total += run * kRun + i < length ? from(line, run * kRun + i) : 0;
      totals[run * lines + line] = total;
    });
    executor_.for_each("running sums", lines, runs, [=] HOLOSUM_HD(int64_t line, int64_t run) {
      // All are read before the first is written, so that the reads need not wait for one another.
      std::array<uint64_t, kRun> own;
      for (int i = 0; i < kRun; ++i) own[i] = run * kRun + i < length ? from(line, run * kRun + i) : 0;
      uint64_t total = 0;
      for (int before = 0; before < run; ++before) total += totals[before * lines + line];
      for (int i = 0; i < kRun; ++i) {
        if (run * kRun + i < length) *to(line, run * kRun + i) = total += own[i];
      }
    });
  }

 private:
  static constexpr int kBins = 8192, kRun = 32;
  static constexpr double kFarthest = 1e12;  ///< In place of an infinite travel.

  uint32_t* cleared_marks(size_t count) {
    marks_.resize(count);
    marks_.zero();
    return marks_.data();
  }

  Executor executor_;
  float brightest_ = 0;
  Planes planes_;
  std::vector<PlaneSet> cells_;
  TargetView view_{};
  Buffer<uint32_t> marks_{executor_.memory()};
  Buffer<uint8_t> of_bin_{executor_.memory()}, of_texel_{executor_.memory()};
  Buffer<Blur> blurs_{executor_.memory()};
  Buffer<uint64_t> sums_{executor_.memory()}, totals_{executor_.memory()};
  Buffer<Shade> images_{executor_.memory()};
};

}  // namespace holosum::picture
