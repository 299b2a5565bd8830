#include "core/solve/spots/solver_on.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<SpotSolver> make_spot_solver(Context& context, SpotParts parts) {
  return std::make_unique<spots::SolverOn<Executor>>(Executor(context), std::move(parts));
}

}  // namespace holosum::cuda
