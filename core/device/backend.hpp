#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/device/description.hpp"
#include "core/device/memory.hpp"

namespace holosum {

class Evaluator;
class Optics;
class Preparer;

/// One device, with every stage that runs on it. Any thread may use it, one at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceDescription& description() const = 0;
  /// The sum's kernels, whether or not they have run. None on the CPU.
  virtual std::vector<KernelReport> kernels() = 0;
  /// The cudaStream_t that orders all of a GPU's work. Null on the CPU.
  [[nodiscard]] virtual void* stream() const = 0;

  virtual Memory& memory() = 0;
  virtual Preparer& preparer() = 0;
  virtual Evaluator& evaluator() = 0;
  virtual Optics& optics() = 0;
};

struct DeviceChoice {
  enum class Kind { kAuto, kCpu, kCuda };
  Kind kind = Kind::kAuto;
  int index = 0;    ///< Which GPU.
  int threads = 0;  ///< For the CPU; 0 is all of them.
  bool operator==(const DeviceChoice&) const = default;
};

struct OpenedBackend {
  std::unique_ptr<Backend> backend;
  std::string why_not_gpu;  ///< Set where `auto` fell back to the CPU.
};

/// Throws DeviceError if the choice names a GPU that cannot be used.
OpenedBackend open_backend(const DeviceChoice& choice);

std::unique_ptr<Backend> open_cpu(int threads = 0);

// cuda/ defines these two, or no_gpu.cpp in a build without it. Both throw DeviceError, with the reason.
int count_gpus();
std::unique_ptr<Backend> open_gpu(int index);

}  // namespace holosum
