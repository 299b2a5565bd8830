#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace holosum {

template <typename T>
struct UninitialisedAllocator {
  using value_type = T;
  UninitialisedAllocator() = default;
  template <typename U>
  explicit UninitialisedAllocator(const UninitialisedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* memory, std::size_t count) noexcept { std::allocator<T>().deallocate(memory, count); }
  void construct(T* place) { ::new (static_cast<void*>(place)) T; }
  bool operator==(const UninitialisedAllocator&) const = default;
};

/// A vector for millions of values. resize(n) leaves them unset, so that the threads which fill the memory are also
/// the ones that fault it in: zeroing it first would take longer than reading a binary file.
template <typename T>
using Bulk = std::vector<T, UninitialisedAllocator<T>>;

}  // namespace holosum
