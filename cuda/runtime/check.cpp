#include "cuda/runtime/check.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace holosum::cuda {

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would be blamed for it.
  const std::string message =
      fmt::format("CUDA failed while {}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status));
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw OutOfDeviceMemory(message);
    case cudaErrorLaunchTimeout:
    case cudaErrorLaunchFailure:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorContextIsDestroyed:
    case cudaErrorUnknown:
      throw DeviceLost(message);
    default:
      throw DeviceError(message);
  }
}

}  // namespace holosum::cuda
