#include "core/optics/optics_on.hpp"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/optics/wavefront_diffuser.cuh"
#include "cuda/runtime/executor.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {

Optics make_optics(Context& context) { return optics_on<CufftTransform, WavefrontDiffuser>(Executor(context)); }

}  // namespace holosum::cuda
