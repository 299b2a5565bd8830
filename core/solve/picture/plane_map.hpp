// The planes that a picture's depths are gathered into, and in which of them each texel is looked at.
#pragma once

#include <algorithm>
#include <functional>

#include "core/data/seen.hpp"
#include "core/device/atomics.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/hop.hpp"
#include "core/solve/picture/guard.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

struct Sights {
  DeviceSpan<const Seen> front, behind;

  [[nodiscard]] HOLOSUM_HD bool has_behind(int64_t texel) const {
    return !behind.empty() && behind[texel].is_something();
  }
};

struct Extent {
  float back = std::numeric_limits<float>::max(), front = Seen::kNowhere, brightest = 0, light = 0;

  HOLOSUM_HD Extent operator+(const Extent& other) const {
    return {std::min(back, other.back), std::max(front, other.front), std::max(brightest, other.brightest),
            light + other.light};
  }
};

/// A texel's own plane, and another in which it is looked at: that of what lies behind it, or its Guard's, or its own.
struct alignas(2) TwoPlanes {
  uint8_t own, second;

  [[nodiscard]] HOLOSUM_HD bool has(int plane) const { return own == plane || second == plane; }
};

/// How far the steepest light moves along each axis, in texels for each metre. It is finite.
inline std::array<float, 2> travel_per_metre(const Beam& beam) {
  constexpr double kFarthest = 1e12;
  const Pair travel = lateral_travel(beam, 1);
  return {static_cast<float>(std::min(travel[0], kFarthest)), static_cast<float>(std::min(travel[1], kFarthest))};
}

template <class Executor>
class PlaneMap {
 public:
  explicit PlaneMap(const Executor& executor) : executor_(executor) {}

  Extent measure(const Sights& sights) {
    const DeviceSpan<const Seen> sight = sights.front;
    const auto extent_of = [=] HOLOSUM_HD(int64_t i) {
      const Seen seen = sight[i];
      return seen.is_something()
                 ? Extent{sights.has_behind(i) ? sights.behind[i].z : seen.z, seen.z, seen.light, seen.light}
                 : Extent{};
    };
    return executor_.reduce("survey sight", std::ssize(sight), Extent{}, extent_of, std::plus{});
  }

  /// Finds the planes, and returns the cells' marks on the host. The sight must not be black.
  Marks survey(const Sights& sights, const Extent& extent, const Beam& beam, const Cells& cells, Freedom freedom) {
    const int64_t texels = std::ssize(sights.front);
    const float depth = extent.front - extent.back, per_metre = depth > 0 ? (kBins - 1) / depth : 0;
    // Black surroundings lie in the farthest plane.
    const auto bin_of = [=] HOLOSUM_HD(const Seen& seen) {
      return seen.is_something() ? nearest_whole((seen.z - extent.back) * per_metre) : 0;
    };
    uint32_t* const bins = cleared_marks(kBins);
    // A thread takes a few texels down a column, and marks only what is new to it.
    constexpr int kRows = 8;
    const int strips = ceil_div(cells.height, kRows);
    executor_.for_each("mark depths", cells.width, strips, [=] HOLOSUM_HD(int64_t column, int64_t strip) {
      for (int row = strip * kRows, last = -1; row < std::min<int>(strip * kRows + kRows, cells.height); ++row) {
        const int i = row * cells.width + static_cast<int>(column), bin = bin_of(sights.front[i]);
        if (bin != last) raise_shared(bins[bin], 1U);
        last = bin;
        if (sights.has_behind(i)) raise_shared(bins[bin_of(sights.behind[i])], 1U);
      }
    });
    planes_ = choose_planes(marks_.to_host(), extent.back, double{depth} / (kBins - 1), beam, freedom);

    Marks marks{nullptr, static_cast<int>(planes_.z.size())};
    marks.words = cleared_marks(int64_t{2} * marks.each() * cells.count());
    of_bin_.assign(planes_.of_bin);
    // Smooth light has an iris to take what is not used.
    const bool guarded = marks.planes > 1 && freedom != Freedom::kSmooth;
    const Guard guard{sights.front.data(), cells.width,  cells.height,
                      extent.back,         extent.front, travel_per_metre(beam)};
    of_texel_.resize(texels);
    const uint8_t* const of_bin = of_bin_.data();
    TwoPlanes* const of_texel = of_texel_.data();
    const int side = cells.texels(), columns = cells.columns();
    executor_.for_each("find planes", cells.width, cells.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * cells.width + column;
      const Seen second = sights.has_behind(i) ? sights.behind[i]
                          : guarded            ? Seen{guard.z_for(column, row)}
                                               : sights.front[i];
      of_texel[i] = {of_bin[bin_of(sights.front[i])], of_bin[bin_of(second)]};
    });
    executor_.for_each("mark planes", cells.width, cells.rows(), [=] HOLOSUM_HD(int64_t column, int64_t cell_row) {
      const int cell = static_cast<int>(cell_row) * columns + static_cast<int>(column) / side;
      for (int first = 0; first < marks.planes; first += 32) {
        const auto bit = [&](int plane) { return plane / 32 == first / 32 ? 1U << plane % 32 : 0; };
        uint32_t own = 0, second = 0;
        for (int row = cell_row * side; row < std::min<int>(cell_row * side + side, cells.height); ++row) {
          const TwoPlanes two = of_texel[row * cells.width + column];
          own |= bit(two.own);
          second |= bit(two.second);
        }
        set_shared(marks.word(cell, first, true), own);
        set_shared(marks.word(cell, first, false), second & ~own);
      }
    });
    found_ = marks_.to_host();
    return {found_.data(), marks.planes};
  }

  [[nodiscard]] const Planes& planes() const { return planes_; }
  [[nodiscard]] const TwoPlanes* of_texel() const { return of_texel_.data(); }
  [[nodiscard]] std::vector<uint8_t> own_planes() const {
    std::vector<uint8_t> own(of_texel_.size());
    std::ranges::transform(of_texel_.to_host(), own.begin(), &TwoPlanes::own);
    return own;
  }

 private:
  static constexpr int kBins = 8192;

  uint32_t* cleared_marks(size_t count) {
    marks_.resize(count);
    marks_.zero();
    return marks_.data();
  }

  Executor executor_;
  Planes planes_;
  std::vector<uint32_t> found_;
  Buffer<uint32_t> marks_{executor_.memory()};
  Buffer<uint8_t> of_bin_{executor_.memory()};
  Buffer<TwoPlanes> of_texel_{executor_.memory()};
};

}  // namespace holosum::picture
