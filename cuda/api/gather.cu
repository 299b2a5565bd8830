#include "core/api/source_arrays.hpp"
#include "cuda/runtime/executor.cuh"

namespace holosum::api {

void gather_on_gpu(Backend& gpu, const SourceArrays& arrays, DeviceSpan<Source> sources) {
  const cuda::Executor executor(dynamic_cast<cuda::Context&>(gpu.memory()));
  executor.for_each("gather sources", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) { sources[i] = arrays[i]; });
}

}  // namespace holosum::api
