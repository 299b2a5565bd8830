// What a device and its kernels report about themselves.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace holosum {

struct DeviceChoice {
  enum class Kind { kAuto, kCpu, kCuda };
  Kind kind = Kind::kAuto;
  int index = 0;          ///< Which GPU.
  int threads = 0;        ///< For the CPU; 0 is all of them.
  bool numbered = false;  ///< The user named the GPU, as in "cuda:0".
  bool operator==(const DeviceChoice&) const = default;
};

struct GpuDescription {
  int index = 0;
  int capability = 0;  ///< 86 for sm_86.
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  bool watchdog = false;
};

struct DeviceDescription {
  std::string id;  ///< As --device spells it: "cpu" or "cuda:0".
  std::string name;
  std::optional<GpuDescription> gpu;
  int threads = 0;           ///< CPU only.
  std::string instructions;  ///< CPU only: the SIMD set in use.
};

/// Theoretical occupancy, as a fraction of a multiprocessor's warps, at one block size.
struct OccupancyPoint {
  int block_size = 0;
  double occupancy = 0;
  std::string limiter;  ///< "registers", "shared memory", "warps" or "blocks".
};

struct KernelReport {
  std::string name;
  std::array<int, 3> block{}, grid{};  ///< Of its latest launch. The grid is zero before the first.
  int registers = 0;
  std::size_t shared_bytes = 0;
  double theoretical_occupancy = 0;
  std::string limiter;
  std::optional<double> achieved_occupancy;  ///< Measured, in the latest evaluation that ran this kernel.
  std::vector<OccupancyPoint> by_block_size;
};

}  // namespace holosum
