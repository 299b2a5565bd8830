#include "core/device/cpu_executor.hpp"
#include "core/scene/preparer_on.hpp"

namespace holosum {

std::unique_ptr<Preparer> make_cpu_preparer(const CpuExecutor& executor) {
  return std::make_unique<PreparerOn<CpuExecutor>>(executor);
}

}  // namespace holosum
