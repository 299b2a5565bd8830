#pragma once

#include "core/base/portable.hpp"
#include "core/device/memory.hpp"

namespace holosum {

class CpuExecutor;

/// A stable sort by the keys' lowest `bits`. cuda::Executor has an overload of its own.
void sort_by_key(const CpuExecutor& executor, Buffer<uint64_t>& keys, Buffer<uint32_t>& values, int bits);

}  // namespace holosum
