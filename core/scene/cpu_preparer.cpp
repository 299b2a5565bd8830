#include "core/scene/preparer.hpp"

namespace holosum {

std::unique_ptr<Preparer> make_cpu_preparer(const CpuExecutor& /*executor*/) { return std::make_unique<Preparer>(); }

}  // namespace holosum
