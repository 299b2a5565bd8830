#include "core/solve/fit/model_on.hpp"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<fit::Model> make_fit_model(Context& context) {
  return std::make_unique<fit::ModelOn<Executor, CufftTransform>>(Executor(context));
}

}  // namespace holosum::cuda
