#include "core/device/launch_tally.hpp"

#include <algorithm>

namespace holosum {

void LaunchTally::add(const KernelReport& kernel, double ms) {
  ++launches;
  total_ms += ms;
  longest_ms = std::max(longest_ms, ms);

  auto use = std::ranges::find(kernels, kernel.name, &KernelUse::name);
  if (use == kernels.end()) use = kernels.emplace(use);
  std::optional<double> achieved = use->achieved_occupancy;
  if (kernel.achieved_occupancy && ms > 0) {
    achieved = (achieved.value_or(0) * use->measured_ms + *kernel.achieved_occupancy * ms) / (use->measured_ms + ms);
    use->measured_ms += ms;
  }
  if (ms >= use->longest_ms) {
    static_cast<KernelReport&>(*use) = kernel;
    use->longest_ms = ms;
  }
  use->achieved_occupancy = achieved;
  ++use->launches;
  use->total_ms += ms;
  for (; use != kernels.begin() && use->total_ms > (use - 1)->total_ms; --use) std::iter_swap(use, use - 1);
}

}  // namespace holosum
