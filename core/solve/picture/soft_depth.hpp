// Smooth light rings at a step in depth, as it does behind a knife's edge. Frames that take no steps to undo that start
// from a picture whose depth is averaged over a few texels, which gains about 1 dB in focus.
#pragma once

#include "core/data/seen.hpp"
#include "core/device/memory.hpp"

namespace holosum::picture {

template <class Executor>
class SoftDepth {
 public:
  explicit SoftDepth(const Executor& executor) : executor_(executor) {}

  /// It lasts until the next call.
  DeviceSpan<const Seen> of(DeviceSpan<const Seen> sight, int width, int height) {
    constexpr int kRadius = 5;
    across_.resize(sight.size());
    soft_.resize(sight.size());
    float* const across = across_.data();
    Seen* const soft = soft_.data();
    const auto mean = [] HOLOSUM_HD(const float* own, int stride, int before, int after) {
      float sum = 0, count = 0;
      for (int i = -kRadius; i <= kRadius; ++i) {
        const float z = i >= -before && i <= after ? own[i * stride] : Seen::kNowhere;
        sum += z != Seen::kNowhere ? z - *own : 0;
        count += z != Seen::kNowhere ? 1 : 0;
      }
      return *own != Seen::kNowhere ? *own + sum / count : *own;
    };
    executor_.for_each("soften rows", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      across[i] = mean(&sight[i].z, sizeof(Seen) / sizeof(float), column, width - 1 - column);
    });
    executor_.for_each("soften columns", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      soft[i] = {mean(across + i, width, row, height - 1 - row), sight[i].light};
    });
    return soft_.span();
  }

 private:
  Executor executor_;
  Buffer<float> across_{executor_.memory()};
  Buffer<Seen> soft_{executor_.memory()};
};

}  // namespace holosum::picture
