#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

namespace holosum::cuda {

/// Throws OutOfDeviceMemory, DeviceLost or DeviceError unless `status` is success. `doing` reads as "copying a field".
void check(cudaError_t status, std::string_view doing);

}  // namespace holosum::cuda
