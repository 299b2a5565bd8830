#include "core/device/cpu_executor.hpp"
#include "core/optics/cpu_transform.hpp"
#include "core/solve/fit/model_on.hpp"

namespace holosum::fit {

std::unique_ptr<Model> make_cpu_model(const CpuExecutor& executor) {
  return std::make_unique<ModelOn<CpuExecutor, CpuTransform>>(executor);
}

}  // namespace holosum::fit
