// What a device's launches add up to, kernel by kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/device/description.hpp"

namespace holosum {

/// Hears of a launch that has ended. The grid and the achieved occupancy are that launch's own. A call into a library,
/// such as cuFFT, counts as one launch, and has only a name.
using LaunchWatcher = std::function<void(const KernelReport& kernel, double ms)>;

/// Its block, grid and resources are those of its longest launch. Its achieved occupancy is the mean over the time of
/// the launches in which that was measured.
struct KernelUse : KernelReport {
  int64_t launches = 0;
  double total_ms = 0, longest_ms = 0, measured_ms = 0;
};

struct LaunchTally {
  std::vector<KernelUse> kernels;  ///< The one that took most of the time comes first.
  int64_t launches = 0;
  double total_ms = 0, longest_ms = 0;

  void add(const KernelReport& kernel, double ms);
};

/// Whether its block and its resources are known. Those of a library's kernels are not.
inline bool has_occupancy(const KernelReport& kernel) { return kernel.theoretical_occupancy > 0; }

}  // namespace holosum
