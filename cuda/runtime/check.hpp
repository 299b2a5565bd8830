#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace holosum::cuda {

/// Throws OutOfDeviceMemory, DeviceLost or DeviceError unless `status` is success. `doing` reads as "copying a field".
void check(cudaError_t status, std::string_view doing);

/// CUDA loads a kernel when it is first used, which would count toward the time of that use.
template <class Function>
void load_kernel(Function* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)), "loading a kernel");
}

}  // namespace holosum::cuda
