#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace holosum {

void* allocate_bulk(std::size_t bytes);
void release_bulk(void* memory, std::size_t bytes) noexcept;

template <typename T>
struct BulkAllocator {
  using value_type = T;
  BulkAllocator() = default;
  template <typename U>
  explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bulk(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { release_bulk(memory, count * sizeof(T)); }
  void construct(T* place) { ::new (static_cast<void*>(place)) T; }
  bool operator==(const BulkAllocator&) const = default;
};

/// A vector for millions of values. resize(n) leaves them unset, so that the threads which fill the memory are also
/// the ones that fault it in: zeroing it first would take longer than reading a binary file.
template <typename T>
using Bulk = std::vector<T, BulkAllocator<T>>;

}  // namespace holosum
