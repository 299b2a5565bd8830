#include "core/scene/preparer_on.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/scene/sort.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<Preparer> make_preparer(Context& context) {
  return std::make_unique<PreparerOn<Executor>>(Executor(context));
}

}  // namespace holosum::cuda
