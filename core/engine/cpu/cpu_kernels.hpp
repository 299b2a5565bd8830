#pragma once

#include <memory>

#include "core/device/cpu_executor.hpp"
#include "core/engine/run/kernels.hpp"

namespace holosum {

/// `like_a_gpu` rounds to half precision wherever a GPU does, so that its error budget can be tested without one.
std::unique_ptr<engine::Kernels> make_cpu_kernels(const CpuExecutor& executor, bool like_a_gpu);

/// The SIMD instructions that the kernels use on this machine, such as "AVX2".
const char* cpu_instruction_set();

}  // namespace holosum
