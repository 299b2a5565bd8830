#pragma once

#include "cuda/engine/kernel.hpp"

namespace holosum::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

/// Lives for the length of a kernel, and records when its warp came and went. Hardware counters need an administrator;
/// from these records, achieved occupancy needs no one.
class Resident {
 public:
  __device__ explicit Resident(const Range& range) : records_(range.residency) {
    if (threadIdx.x % kWarp != 0) return;
    const unsigned long long now = clock64();
    add(record().warp_ticks, -now);
    raise(record().first_entry, ~now);
  }
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  __device__ ~Resident() {
    __syncwarp();
    if (threadIdx.x % kWarp != 0) return;
    const unsigned long long now = clock64();
    add(record().warp_ticks, now);
    raise(record().last_exit, now);
  }

 private:
  // atomicAdd() would first combine the warp's lanes, of which only one is here.
  static __device__ void add(unsigned long long& to, unsigned long long value) {
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(&to), "l"(value));
  }
  static __device__ void raise(unsigned long long& to, unsigned long long value) {
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(&to), "l"(value));
  }

  [[nodiscard]] __device__ Residency& record() const {
    unsigned multiprocessor = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    return records_[multiprocessor % kMostMultiprocessors];
  }

  Residency* records_;
};

}  // namespace holosum::cuda
