#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace holosum::cuda {

class Context;
class LaunchTimer;

/// One multiprocessor's record of one launch, in its own clock's ticks. It starts as zeros.
struct alignas(32) WarpRecord {
  unsigned long long warp_ticks;   ///< From entry to exit, over all its warps.
  unsigned long long first_entry;  ///< Complemented, so that it too is a maximum.
  unsigned long long last_exit;
};
inline constexpr int kWarpRecords = 256;

struct LaunchShape {
  const void* function = nullptr;  ///< Null for a call into a library.
  dim3 grid, block;
  std::size_t shared_bytes = 0;  ///< Beyond what the kernel declares.
};

/// Times what is queued on the context's stream while it lives, if anyone watches. `name` must be a literal.
class TimedLaunch {
 public:
  TimedLaunch(Context& context, const char* name, const LaunchShape& shape = {});
  template <class... Parameters>
  TimedLaunch(Context& context, const char* name, void (*kernel)(Parameters...), dim3 grid, dim3 block,
              std::size_t shared_bytes = 0)
      : TimedLaunch(context, name, {reinterpret_cast<const void*>(kernel), grid, block, shared_bytes}) {}
  TimedLaunch(const TimedLaunch&) = delete;
  TimedLaunch& operator=(const TimedLaunch&) = delete;
  ~TimedLaunch();

  /// For the kernel's WarpClock. Null unless this launch's occupancy is to be measured.
  [[nodiscard]] WarpRecord* records() const;

 private:
  LaunchTimer* timer_;  ///< Null if nobody watches.
};

}  // namespace holosum::cuda
