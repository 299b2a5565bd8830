// Opening a device.
#pragma once

#include <memory>
#include <string>

#include "core/pipeline/backend.hpp"

namespace holosum {

struct OpenedBackend {
  std::unique_ptr<Backend> backend;
  std::string why_not_gpu;  ///< Set where `auto` fell back to the CPU.
};

/// Throws DeviceError if the choice names a GPU that cannot be used.
OpenedBackend open_backend(const DeviceChoice& choice);

/// With `like_a_gpu` it rounds to half precision wherever a GPU does, which is for tests.
std::unique_ptr<Backend> open_cpu(int threads = 0, bool like_a_gpu = false);

// cuda/ defines these two, or no_gpu.cpp in a build without it. Both throw DeviceError, with the reason.
int count_gpus();
std::unique_ptr<Backend> open_gpu(int index);

}  // namespace holosum
