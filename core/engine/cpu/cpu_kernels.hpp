#pragma once

#include <memory>

#include "core/device/cpu_executor.hpp"
#include "core/engine/run/kernels.hpp"

namespace holosum {

std::unique_ptr<engine::Kernels> make_cpu_kernels(const CpuExecutor& executor);

/// The SIMD instructions that the kernels use on this machine, such as "AVX2".
const char* cpu_instruction_set();

}  // namespace holosum
