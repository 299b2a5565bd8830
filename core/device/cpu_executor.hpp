#pragma once

#include <algorithm>
#include <memory>

#include "core/base/portable.hpp"
#include "core/base/thread_pool.hpp"
#include "core/device/memory.hpp"

namespace holosum {

/// The CPU's memory is the host's, so its own code may use the standard algorithms on it.
template <class T>
std::span<T> on_cpu(DeviceSpan<T> values) {
  return {values.data(), values.size()};
}

/// Runs HOLOSUM_HD functions over index ranges on the CPU. cuda::Executor has the same members, so that a stage
/// written as a template over its executor serves both back ends. `name` is what a GPU reports the kernel as.
class CpuExecutor {
 public:
  CpuExecutor(Memory& memory, ThreadPool& pool) : memory_(&memory), pool_(&pool) {}

  [[nodiscard]] Memory& memory() const { return *memory_; }
  [[nodiscard]] ThreadPool& pool() const { return *pool_; }

  /// body(i) for i in [0, count).
  template <class Body>
  void for_each(const char* /*name*/, int64_t count, Body body) const {
    pool_->run(ceil_div(count, kChunk), [&](int64_t chunk) {
      const int64_t end = std::min(count, (chunk + 1) * kChunk);
      for (int64_t i = chunk * kChunk; i < end; ++i) body(i);
    });
  }

  /// body(column, row) for each texel.
  template <class Body>
  void for_each(const char* /*name*/, int64_t width, int64_t height, Body body) const {
    const int64_t rows = ceil_div(kChunk, std::max<int64_t>(width, 1));
    pool_->run(ceil_div(height, rows), [&](int64_t chunk) {
      for (int64_t row = chunk * rows; row < std::min(height, (chunk + 1) * rows); ++row) {
        for (int64_t column = 0; column < width; ++column) body(column, row);
      }
    });
  }

  /// Combines term(i) for i in [0, count), in an order that depends on `count` alone. T is trivially copyable.
  template <class T, class Term, class Combine>
  T reduce(const char* /*name*/, int64_t count, T identity, Term term, Combine combine) const {
    const int64_t chunks = ceil_div(count, kChunk);
    const auto partial = std::make_unique<T[]>(chunks);
    pool_->run(chunks, [&](int64_t chunk) {
      T total = identity;
      const int64_t end = std::min(count, (chunk + 1) * kChunk);
      for (int64_t i = chunk * kChunk; i < end; ++i) total = combine(total, term(i));
      partial[chunk] = total;
    });
    for (int64_t chunk = 0; chunk < chunks; ++chunk) identity = combine(identity, partial[chunk]);
    return identity;
  }

  /// As reduce(), but it does not wait for a device: the result is `parts`, combined in their order.
  template <class T, class Term, class Combine>
  void reduce_to_parts(const char* name, int64_t count, T identity, Term term, Combine combine,
                       Buffer<T>& parts) const {
    parts.resize(1);
    *parts.data() = reduce(name, count, identity, term, combine);
  }

 private:
  static constexpr int64_t kChunk = 16384;
  Memory* memory_;
  ThreadPool* pool_;
};

}  // namespace holosum
