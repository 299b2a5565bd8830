#include "core/optics/optics.hpp"

namespace holosum {

std::unique_ptr<Optics> make_cpu_optics(const CpuExecutor& /*executor*/) { return nullptr; }

}  // namespace holosum
