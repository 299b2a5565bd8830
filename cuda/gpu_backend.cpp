#include "core/base/error.hpp"
#include "core/device/backend.hpp"

namespace holosum {

int count_gpus() { throw DeviceError("the CUDA evaluator is not built yet"); }
std::unique_ptr<Backend> open_gpu(int /*index*/) { throw DeviceError("the CUDA evaluator is not built yet"); }

}  // namespace holosum
