#include "core/device/cpu_executor.hpp"
#include "core/solve/spots/solver_on.hpp"

namespace holosum {

std::unique_ptr<SpotSolver> make_cpu_spot_solver(const CpuExecutor& executor, SpotParts parts) {
  return std::make_unique<spots::SolverOn<CpuExecutor>>(executor, std::move(parts));
}

}  // namespace holosum
