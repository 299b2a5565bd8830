// From how bright each source looks in each direction, to the Visibility that the sum takes.
#pragma once

#include <algorithm>
#include <stop_token>

#include "core/device/atomics.hpp"
#include "core/engine/roughness.hpp"
#include "core/scene/batches.hpp"
#include "core/scene/views.hpp"

namespace holosum {

template <class Executor>
class ViewTable {
 public:
  explicit ViewTable(const Executor& executor) : executor_(executor) {}

  /// outlook(i) gives a source's intensity(column, row), and its even_intensity(box), which is negative unless the
  /// whole box is known to have that one. Directions that miss the hologram take their nearest neighbour's.
  template <class Outlook>
  void fill(DeviceSpan<const Source> sources, const ViewLattice& views, const vec2& half_size, Outlook outlook,
            const std::stop_token& stop) {
    views_ = views;
    strengths_.resize(sources.size());
    entries_.resize(sources.size());
    counter_.zero();
    float* const strengths = strengths_.data();
    uint32_t *const entries = entries_.data(), *const counter = counter_.data();
    const auto box_of = [=] HOLOSUM_HD(int64_t i) {
      return ViewBox::reaching(vec3(sources[i].x, sources[i].y, sources[i].z), half_size, views);
    };
    const int64_t batch = kViewsPerLaunch / views.nodes();
    for_each_in_batches(executor_, "compare views", std::ssize(sources), batch, stop, [=] HOLOSUM_HD(int64_t i) {
      const ViewBox box = box_of(i);
      const auto own = outlook(i);
      float most = own.even_intensity(box), least = most;
      if (most < 0) {
        least = std::numeric_limits<float>::max();
        for (int row = box.rows.first; row <= box.rows.last; ++row) {
          for (int column = box.columns.first; column <= box.columns.last; ++column) {
            const float seen = own.intensity(column, row);
            least = smaller(least, seen);
            most = larger(most, seen);
          }
        }
      }
      const bool even = least >= kAlike * most;
      strengths[i] = sqrtf(even ? 0.5F * (least + most) : most);
      // The entries' order differs from run to run, and no result depends on it.
      entries[i] = even ? +Visibility::kClear : add_shared(*counter, 1U);
    });

    veiled_ = counter_.to_host().front();
    weights_.resize(size_t{veiled_} * views.nodes());
    uint8_t* const weights = weights_.data();
    for_each_in_batches(executor_, "weigh views", veiled_ > 0 ? std::ssize(sources) : 0, batch, stop,
                        [=] HOLOSUM_HD(int64_t i) {
                          if (entries[i] == Visibility::kClear) return;
                          const ViewBox box = box_of(i);
                          const auto own = outlook(i);
                          const float scale = Visibility::kFull / strengths[i];
                          uint8_t* to = weights + size_t{entries[i]} * views.nodes();
                          for (int row = 0; row < views.count; ++row) {
                            for (int column = 0; column < views.count; ++column) {
                              const float seen = own.intensity(box.columns.nearest(column), box.rows.nearest(row));
                              *to++ = static_cast<uint8_t>(smaller(scale * sqrtf(seen) + 0.5F, Visibility::kFull));
                            }
                          }
                        });
  }

  /// Gives sources at the places of fill()'s the amplitude of their brightest view. The result lasts until fill().
  Visibility veil(DeviceSpan<Source> sources, Sum sum) const {
    const float* const strengths = strengths_.data();
    executor_.for_each("veil sources", std::ssize(sources),
                       [=] HOLOSUM_HD(int64_t i) { sources[i].amplitude *= strengths[i]; });
    if (veiled_ == 0) return {};
    sum.visibility = {views_, entries_.data(), weights_.data(), veiled_};
    sum.visibility.roughness = engine::measure_roughness(executor_, sources, sum);
    return sum.visibility;
  }

 private:
  static constexpr int64_t kViewsPerLaunch = 1 << 27;
  static constexpr float kAlike = 0.9F;  ///< Intensities within 5% of their middle count as one.

  Executor executor_;
  ViewLattice views_;
  uint32_t veiled_ = 0;
  Buffer<float> strengths_{executor_.memory()};
  Buffer<uint32_t> entries_{executor_.memory()}, counter_{executor_.memory(), 1};
  Buffer<uint8_t> weights_{executor_.memory()};
};

}  // namespace holosum
