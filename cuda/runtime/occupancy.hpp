// Occupancy, and whether a launch can fit at all. Neither needs a card: only its figures and the kernel's.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "core/device/description.hpp"
#include "cuda/runtime/timed_launch.hpp"

namespace holosum::cuda {

/// An occupancy of 0 means that no block of this size fits.
OccupancyPoint theoretical_occupancy(const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size);

/// Resident warps per cycle in which a multiprocessor is active, over the most that it can hold. The kWarpRecords
/// records of the launch are on the host.
std::optional<double> achieved_occupancy(const WarpRecord* records, const cudaDeviceProp& card);

/// Throws DeviceError, naming the resource, the need and the limit, if a block of this size cannot start.
void check_fit(std::string_view name, const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size);

}  // namespace holosum::cuda
