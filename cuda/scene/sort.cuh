#pragma once

#include "cuda/runtime/executor.cuh"

namespace holosum::cuda {

/// The twin of the CPU's, in core/scene/sort.hpp.
void sort_by_key(const Executor& executor, Buffer<uint64_t>& keys, Buffer<uint32_t>& values, int bits);

}  // namespace holosum::cuda
