// A frame whose levels move without wrapping.
//
// Crosstalk blurs the phase that pixels show, so the lowest and the highest level are not neighbours, and no gradient
// sees the jump between them. Here an unknown is that very phase, in radians, and it stops at the ends of its range.
#pragma once

#include <algorithm>

#include "core/optics/frame_tables.hpp"
#include "core/optics/setup.hpp"

namespace holosum::picture {

/// It has the flips alone.
inline Overlay overlay_of(const Setup& setup) {
  const Grid& grid = setup.modulation.grid;
  return {grid.width, grid.height, 0, grid.height, setup.calibration.flip_x, setup.calibration.flip_y};
}

template <class Executor>
class HeldLevels {
 public:
  explicit HeldLevels(const Executor& executor) : executor_(executor) {}

  /// For a setup of one channel with crosstalk, which has a response. Only a measured one is trusted beyond a turn.
  void plan(const Setup& setup) {
    const Bench& bench = setup.benches.front();
    const std::vector<float>& turns = *bench.response;
    const auto beyond = [&](float own) { return !bench.wavefront && std::abs(own - turns.front()) >= 1; };
    const auto top = static_cast<int>(std::ranges::find_if(turns, beyond) - turns.begin()) - 1;
    overlay_ = overlay_of(setup);
    tables_.drop_unused();
    range_ = {tables_.on_device(bench.response, turns), top, std::min(turns[0], turns[top]) * kRadians,
              std::max(turns[0], turns[top]) * kRadians};
  }

  void read(Levels frame, float* phases) const {
    const Range range = range_;
    each("read levels", [=] HOLOSUM_HD(int64_t texel, int64_t i) { phases[i] = range.phase(frame.get(texel)); });
  }

  /// It brings the phases back into their range.
  void show(float* phases, Levels frame) const {
    const Range range = range_;
    each("hold levels", [=] HOLOSUM_HD(int64_t texel, int64_t i) {
      phases[i] = fminf(fmaxf(phases[i], range.least), range.most);
      frame.set(texel, range.nearest(phases[i]));
    });
  }

  /// Takes out of a gradient what would push a phase past the end of its range.
  void project(const float* phases, float* gradient) const {
    const Range range = range_;
    executor_.for_each("project", overlay_.width * overlay_.height, [=] HOLOSUM_HD(int64_t i) {
      if (gradient[i] > 0 ? phases[i] <= range.least : phases[i] >= range.most) gradient[i] = 0;
    });
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  static constexpr auto kRadians = static_cast<float>(kTwoPi);

  struct Range {
    const float* turns;  ///< Of each level. They rise or fall.
    int top;
    float least, most;

    [[nodiscard]] HOLOSUM_HD float phase(int level) const { return turns[level] * kRadians; }
    [[nodiscard]] HOLOSUM_HD int nearest(float wanted) const {
      const bool rises = turns[top] > turns[0];
      int low = 0, high = top;
      while (high - low > 1) {
        const int middle = (low + high) / 2;
        ((phase(middle) < wanted) == rises ? low : high) = middle;
      }
      return fabsf(phase(low) - wanted) <= fabsf(phase(high) - wanted) ? low : high;
    }
  };

  /// visit(the frame's texel, the field's).
  template <class Visit>
  void each(const char* name, Visit visit) const {
    const Overlay overlay = overlay_;
    executor_.for_each(name, overlay.width, overlay.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      visit(row * overlay.width + column, overlay.site(column, row).field_texel);
    });
  }

 private:
  Executor executor_;
  TableCache tables_{executor_.memory()};
  Overlay overlay_{};
  Range range_{};
};

}  // namespace holosum::picture
