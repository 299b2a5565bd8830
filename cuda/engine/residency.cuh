#pragma once

#include "cuda/engine/kernel.hpp"

namespace holosum::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

__device__ inline float warp_sum(float value) {
  for (int apart = kWarp / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(kWholeWarp, value, apart);
  return value;
}

/// The sum over each `kLanes` neighbouring lanes, in all of them.
template <int kLanes, bool kSlopes>
__device__ engine::Received<kSlopes> added_across(engine::Received<kSlopes> sum) {
#pragma unroll
  for (int apart = 1; apart < kLanes; apart *= 2) {
    for (Complex& part : sum.part) {
      part = part + Complex{__shfl_xor_sync(kWholeWarp, part.re, apart), __shfl_xor_sync(kWholeWarp, part.im, apart)};
    }
  }
  return sum;
}

/// Lives for the length of a kernel, and records when its warp came and went. Hardware counters need an administrator;
/// from these records, achieved occupancy needs no one.
class Resident {
 public:
  __device__ explicit Resident(const Range& range) : records_(range.residency) {
    if (threadIdx.x % kWarp != 0 || records_ == nullptr) return;
    const unsigned long long now = clock64();
    add(record().warp_ticks, -now);
    raise(record().first_entry, ~now);
  }
  Resident(const Resident&) = delete;
  Resident& operator=(const Resident&) = delete;
  __device__ ~Resident() {
    __syncwarp();
    if (threadIdx.x % kWarp != 0 || records_ == nullptr) return;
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

  [[nodiscard]] __device__ WarpRecord& record() const {
    unsigned multiprocessor = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    return records_[multiprocessor % kWarpRecords];
  }

  WarpRecord* records_;
};

}  // namespace holosum::cuda
