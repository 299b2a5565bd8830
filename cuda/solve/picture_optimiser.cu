#include "core/solve/picture/optimiser_on.hpp"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<PictureOptimiser> make_picture_optimiser(Context& context, Optics& optics) {
  constexpr int64_t kBatchSamples = 1 << 25;
  return std::make_unique<picture::OptimiserOn<Executor, CufftTransform>>(Executor(context), optics, kBatchSamples);
}

}  // namespace holosum::cuda
