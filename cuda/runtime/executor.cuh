#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "core/base/portable.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

inline constexpr int kExecutorBlock = 256;

template <class Body>
__global__ void __launch_bounds__(kExecutorBlock) each_index(int64_t count, Body body) {
  const int64_t i = int64_t{blockIdx.x} * kExecutorBlock + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
__global__ void __launch_bounds__(kExecutorBlock) each_texel(int64_t width, int64_t height, Body body) {
  const int64_t column = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= width) return;
  for (int64_t row = blockIdx.y * blockDim.y + threadIdx.y; row < height; row += gridDim.y * blockDim.y) {
    body(column, row);
  }
}

template <class T, class Term, class Combine>
__global__ void __launch_bounds__(kExecutorBlock)
    reduce_blocks(int64_t count, T total, Term term, Combine combine, T* per_block) {
  for (int64_t i = blockIdx.x * kExecutorBlock + threadIdx.x; i < count; i += gridDim.x * kExecutorBlock) {
    total = combine(total, term(i));
  }
  using Reduce = cub::BlockReduce<T, kExecutorBlock>;
  __shared__ typename Reduce::TempStorage storage;
  total = Reduce(storage).Reduce(total, combine);
  if (threadIdx.x == 0) per_block[blockIdx.x] = total;
}

/// CpuExecutor's twin: see there. Only reduce() waits for the card.
class Executor {
 public:
  explicit Executor(Context& context) : context_(&context) {}

  [[nodiscard]] Memory& memory() const { return *context_; }
  [[nodiscard]] Context& context() const { return *context_; }

  /// Launches a kernel under a name, which must be a literal. One that has a last parameter for a WarpClock's records,
  /// beyond the arguments, has its occupancy measured.
  template <class... Parameters, class... Arguments>
  void launch(const char* name, void (*kernel)(Parameters...), dim3 grid, dim3 block,
              const Arguments&... arguments) const {
    const TimedLaunch timed(*context_, name, kernel, grid, block);
    if constexpr (sizeof...(Parameters) > sizeof...(Arguments)) {
      kernel<<<grid, block, 0, context_->stream()>>>(arguments..., timed.records());
    } else {
      kernel<<<grid, block, 0, context_->stream()>>>(arguments...);
    }
    check(cudaGetLastError(), name);
  }

  template <class Body>
  void for_each(const char* name, int64_t count, Body body) const {
    if (count > 0)
      launch(name, each_index<Body>, ceil_div<int64_t>(count, kExecutorBlock), kExecutorBlock, count, body);
  }

  template <class Body>
  void for_each(const char* name, int64_t width, int64_t height, Body body) const {
    if (width == 0 || height == 0) return;
    const dim3 block(64, kExecutorBlock / 64);
    const dim3 grid(ceil_div<int64_t>(width, block.x), std::min<int64_t>(ceil_div<int64_t>(height, block.y), 65535));
    launch(name, each_texel<Body>, grid, block, width, height, body);
  }

  template <class T, class Term, class Combine>
  T reduce(const char* name, int64_t count, T identity, Term term, Combine combine) const {
    if (count == 0) return identity;
    const DeviceSpan<T> parts(static_cast<T*>(context_->scratch(parts_of(count) * sizeof(T))), parts_of(count));
    start_reduce(name, count, identity, term, combine, parts);
    for (const T& part : download(*context_, parts)) identity = combine(identity, part);
    return identity;
  }

  template <class T, class Term, class Combine>
  void reduce_to_parts(const char* name, int64_t count, T identity, Term term, Combine combine,
                       Buffer<T>& parts) const {
    parts.resize(parts_of(count));
    if (count > 0) start_reduce(name, count, identity, term, combine, parts.span());
  }

 private:
  static int64_t parts_of(int64_t count) {
    return std::min<int64_t>(ceil_div<int64_t>(count, 4 * kExecutorBlock), 1024);
  }

  template <class T, class Term, class Combine>
  void start_reduce(const char* name, int64_t count, T identity, Term term, Combine combine,
                    DeviceSpan<T> parts) const {
    launch(name, reduce_blocks<T, Term, Combine>, parts.size(), kExecutorBlock, count, identity, term, combine,
           parts.data());
  }

  Context* context_;
};

}  // namespace holosum::cuda
