#include "cuda/engine/scanner.hpp"

#include <algorithm>

#include "cuda/runtime/check.hpp"

namespace holosum::cuda {
namespace {

constexpr int kBlock = engine::kExponents;

/// Each block counts in shared memory, and the last to finish sets the gauge.
template <class Scan>
__global__ void __launch_bounds__(kBlock)
    count_exponents(const __grid_constant__ Scan scan, Scanner::Tally* tally, engine::Gauge* gauge) {
  __shared__ engine::Exponents counts;
  __shared__ bool last;
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int64_t i = blockIdx.x * kBlock + threadIdx.x; i < scan.count; i += gridDim.x * kBlock) {
    if (const int exponent = scan(i); exponent != engine::kNotCounted) atomicAdd(&counts[exponent], 1);
  }
  __syncthreads();
  if (counts[threadIdx.x] != 0) atomicAdd(&tally->counts[threadIdx.x], counts[threadIdx.x]);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicInc(&tally->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (!last) return;
  counts[threadIdx.x] = atomicExch(&tally->counts[threadIdx.x], 0);
  __syncthreads();
  if (threadIdx.x == 0) scan.settle(counts, *gauge);
}

}  // namespace

Scanner::Scanner(Context& context) : context_(context), tally_(context, 1) {
  tally_.zero();
  load_kernel(count_exponents<engine::GatherScan>);
}

void Scanner::run(const engine::Scan& scan, engine::Gauge* gauge) {
  std::visit(
      [&](const auto& kind) {
        const int64_t most = 16 * context_.properties().multiProcessorCount;
        const int64_t blocks = std::clamp<int64_t>(ceil_div<int64_t>(kind.count, kBlock), 1, most);
        count_exponents<<<blocks, kBlock, 0, context_.stream()>>>(kind, tally_.data(), gauge);
      },
      scan);
  check(cudaGetLastError(), "scaling the input");
}

}  // namespace holosum::cuda
