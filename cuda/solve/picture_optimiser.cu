#include "core/solve/picture/optimiser_on.hpp"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/solve/picture_loops.hpp"
#include "cuda/stages.hpp"

namespace holosum::cuda {

std::unique_ptr<PictureOptimiser> make_picture_optimiser(Context& context, Optics& optics) {
  int kilohertz = 0;
  check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, context.description().gpu->index),
        "reading the memory's clock rate");
  // A GTX 1650 moves such a batch or slice in 8 ms. Each line of the bus carries two bits a cycle.
  const picture::Appetite appetite{1 << 25, 1 << 23, 1 << 25, 0,
                                   2e3 * kilohertz * context.properties().memoryBusWidth / 8};
  return std::make_unique<picture::OptimiserOn<Executor, CufftTransform, PictureLoops>>(Executor(context), optics,
                                                                                        appetite);
}

}  // namespace holosum::cuda
