#pragma once

#include "cuda/runtime/timed_launch.hpp"

namespace holosum::cuda {

/// Lives for the length of a kernel, and records when its warp came and went. With no records it does nothing.
/// The block's first side must be a whole number of warps. Even unused, it may cost a kernel registers, so the
/// executor's small ones go without.
class WarpClock {
 public:
  __device__ explicit WarpClock(WarpRecord* records) : records_(records) {
    if (records_ != nullptr) stamp(-1);
  }
  WarpClock(const WarpClock&) = delete;
  WarpClock& operator=(const WarpClock&) = delete;
  __device__ ~WarpClock() {
    if (records_ == nullptr) return;
    __syncwarp();
    stamp(1);
  }

 private:
  __device__ void stamp(long long sign) const {
    if (threadIdx.x % 32 != 0) return;
    unsigned multiprocessor = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    WarpRecord& record = records_[multiprocessor % kWarpRecords];
    const long long now = clock64();
    // atomicAdd() would first combine the warp's lanes, of which only one is here.
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(&record.warp_ticks), "l"(sign * now));
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(sign < 0 ? &record.first_entry : &record.last_exit),
                 "l"(sign < 0 ? ~now : now));
  }

  WarpRecord* records_;
};

}  // namespace holosum::cuda
