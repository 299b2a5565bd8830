// Theoretical occupancy, and whether a launch can fit at all. Neither needs a card: only its figures and the kernel's.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "core/device/description.hpp"

namespace holosum::cuda {

/// An occupancy of 0 means that no block of this size fits.
OccupancyPoint theoretical_occupancy(const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size);

/// Throws DeviceError, naming the resource, the need and the limit, if a block of this size cannot start.
void check_fit(std::string_view name, const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size);

}  // namespace holosum::cuda
