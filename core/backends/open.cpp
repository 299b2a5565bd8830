
#include "core/backends/open.hpp"
#include "core/base/error.hpp"

namespace holosum {

OpenedBackend open_backend(const DeviceChoice& choice) {
  if (choice.kind == DeviceChoice::Kind::kCpu) return {open_cpu(choice.threads), {}};
  try {
    return {open_gpu(choice.index), {}};
  } catch (const DeviceError& error) {
    if (choice.kind == DeviceChoice::Kind::kCuda) throw;
    return {open_cpu(choice.threads), error.what()};
  }
}

}  // namespace holosum
