// The picture optimiser's hot loops on the CPU. cuda/solve/picture_loops.hpp has their twins.
#pragma once

#include <numeric>
#include <vector>

#include "core/device/cpu_executor.hpp"
#include "core/solve/picture/spread.hpp"

namespace holosum::picture {

class CpuLoops {
 public:
  /// The taps in the order in which a row of results takes them: by the offset's remainder, and then by its quotient.
  struct Table {
    std::vector<float> re, im;
    std::vector<int> places;  ///< In a line, of each offset from -middle on.
    int middle = 0, step = 1, length = 0;

    [[nodiscard]] int index(int line, int offset) const { return line * length + places[offset + middle]; }
  };

  explicit CpuLoops(const CpuExecutor& executor) : pool_(&executor.pool()) {}

  /// Replaces each value with the sum of those up to it.
  static void add_up(DeviceSpan<uint64_t> values) {
    std::inclusive_scan(values.data(), values.data() + values.size(), values.data());
  }

  /// The steps are those between a slab's samples and a tile's.
  void set_taps(const Taps& taps, int slab_step, int tile_step);
  void spread(const ToPlanes& work) const;
  void spread(const FromPlanes& work) const;

 private:
  ThreadPool* pool_;
  Table outward_, returning_;
};

}  // namespace holosum::picture
