// Stands in for cuda/ when HOLOSUM_CUDA is off.
#include "core/backends/open.hpp"
#include "core/base/error.hpp"

namespace holosum {

constexpr const char* kReason = "this build of holosum has no CUDA back end (HOLOSUM_CUDA was off)";

int count_gpus() { throw DeviceError(kReason); }
std::unique_ptr<Backend> open_gpu(int /*index*/) { throw DeviceError(kReason); }

}  // namespace holosum
