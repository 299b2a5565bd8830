// Updates of an integer that many threads share. Their result does not depend on their order.
#pragma once

#include <atomic>
#include <type_traits>

#include "core/base/portable.hpp"

namespace holosum {

/// What CUDA's atomic functions call an unsigned integer of this size.
template <class T>
using CudaWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <class T>
HOLOSUM_HD void raise_shared(T& target, T value) {
#ifdef __CUDA_ARCH__
  if (target < value) atomicMax(reinterpret_cast<CudaWord<T>*>(&target), CudaWord<T>{value});
#else
  const std::atomic_ref shared(target);
  T seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

HOLOSUM_HD inline void set_shared(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  if ((target & bits) != bits) atomicOr(&target, bits);
#else
  const std::atomic_ref shared(target);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits) shared.fetch_or(bits, std::memory_order_relaxed);
#endif
}

/// Returns what was there.
template <class T>
HOLOSUM_HD T add_shared(T& target, T value) {
#ifdef __CUDA_ARCH__
  return static_cast<T>(atomicAdd(reinterpret_cast<CudaWord<T>*>(&target), static_cast<CudaWord<T>>(value)));
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

}  // namespace holosum
