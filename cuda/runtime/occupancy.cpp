#include "cuda/runtime/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"

namespace holosum::cuda {
namespace {

// Since Volta a multiprocessor has four partitions, each with a quarter of the registers, which go to a warp in lots of
// 256. NVIDIA's own calculator refuses cards that are newer than it, so the same rules stand here.
constexpr int kWarp = 32;
constexpr int kPartitions = 4;
constexpr int kRegisterLot = 256;
constexpr int kSharedLot = 128;

int round_up(int value, int lot) { return ceil_div(value, lot) * lot; }
int warp_registers(const cudaFuncAttributes& kernel) {
  return round_up(std::max(1, kernel.numRegs) * kWarp, kRegisterLot);
}

}  // namespace

OccupancyPoint theoretical_occupancy(const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size) {
  const int warps = ceil_div(block_size, kWarp);
  const int most_warps = card.maxThreadsPerMultiProcessor / kWarp;
  const int shared = round_up(static_cast<int>(kernel.sharedSizeBytes + card.reservedSharedMemPerBlock), kSharedLot);
  const std::array<std::pair<int, const char*>, 4> limits{{
      {most_warps / warps, "warps"},
      {card.regsPerMultiprocessor / kPartitions / warp_registers(kernel) * kPartitions / warps, "registers"},
      {static_cast<int>(card.sharedMemPerMultiprocessor) / std::max(shared, 1), "shared memory"},
      {card.maxBlocksPerMultiProcessor, "blocks"},
  }};
  const auto [blocks, limiter] = std::ranges::min(limits, {}, &std::pair<int, const char*>::first);
  return {block_size, static_cast<double>(blocks * warps) / most_warps, limiter};
}

// It is defined as Nsight Compute defines it.
std::optional<double> achieved_occupancy(const WarpRecord* records, const cudaDeviceProp& card) {
  double warp_ticks = 0, active_ticks = 0;
  for (const WarpRecord& record : std::span(records, kWarpRecords)) {
    if (record.last_exit == 0) continue;
    warp_ticks += static_cast<double>(record.warp_ticks);
    active_ticks += static_cast<double>(record.last_exit - ~record.first_entry);
  }
  const double occupancy = card.warpSize * warp_ticks / active_ticks / card.maxThreadsPerMultiProcessor;
  // A warp that was preempted and came back on another multiprocessor leaves a record that means nothing.
  return occupancy > 0 && occupancy <= 1 ? std::optional(occupancy) : std::nullopt;
}

void check_fit(std::string_view name, const cudaDeviceProp& card, const cudaFuncAttributes& kernel, int block_size) {
  const auto require = [&](const char* resource, size_t need, size_t limit) {
    if (need <= limit) return;
    throw DeviceError(
        fmt::format("kernel '{}' cannot start with {} threads a block: that needs {} {}, and the limit on {} is {}",
                    name, block_size, need, resource, card.name, limit));
  };
  require("threads", block_size, card.maxThreadsPerBlock);
  require("registers", round_up(ceil_div(block_size, kWarp), kPartitions) * warp_registers(kernel), card.regsPerBlock);
  require("bytes of shared memory", kernel.sharedSizeBytes, card.sharedMemPerBlock);
  require("threads", block_size, kernel.maxThreadsPerBlock);
}

}  // namespace holosum::cuda
