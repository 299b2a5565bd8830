// The first two kernels of the envelope method's adjoint. A warp takes a unit.
#include "cuda/engine/to_nodes.cuh"

namespace holosum::cuda {
namespace {

constexpr int kBlock = 4 * kWarp;

__device__ int64_t unit_of(const Range& range) { return range.begin + (blockIdx.x * kBlock + threadIdx.x) / kWarp; }

__global__ void __launch_bounds__(kBlock)
    stage_texels(const __grid_constant__ engine::StagingWork work, const Range range) {
  const Resident resident(range);
  const auto unit = static_cast<int>(unit_of(range));
  if (unit >= range.end) return;
  if (unit < work.weight_blocks()) return stage_weights(work.weights(unit), work.staged_block(unit));
  const engine::StagingWork::Texels from = work.texels(unit);
  const float scale = work.pass.gauge->scale;
  Complex values[32];
  WarpMatrix::for_each([&](int m, int n, int e) {
    values[8 * m + 2 * n + e] =
        work.pass.read(from.tile, from.column + WarpMatrix::row(m), from.row + WarpMatrix::column(n, e), scale);
  });
  float4* const to = reinterpret_cast<float4*>(work.staged_block(unit)) + threadIdx.x % kWarp;
#pragma unroll
  for (int i = 0; i < 16; ++i)
    to[i * kWarp] = {values[2 * i].re, values[2 * i].im, values[2 * i + 1].re, values[2 * i + 1].im};
}

__global__ void __launch_bounds__(kBlock, 4)
    from_texels(const __grid_constant__ engine::FromTexelsWork work, const Range range) {
  const Resident resident(range);
  if (unit_of(range) >= range.end) return;
  const engine::FromTexelsWork::Unit unit = work.locate(static_cast<unsigned>(unit_of(range)));
  WarpMatrix sum = to_nodes<FloatBlocks>(work, 1, work.staged_block(unit.input), unit.chirp);
  const float shrinking = work.shrinking(1);
  WarpMatrix::for_each([&](int m, int n, int e) { sum.set(m, n, e, sum.get(m, n, e) * shrinking); });
  sum.store(work.columns, unit.output);
}

}  // namespace

Kernel kernel_for(const engine::StagingWork& /*work*/) {
  return {reinterpret_cast<const void*>(&stage_texels), kBlock, kWarp};
}
Kernel kernel_for(const engine::FromTexelsWork& /*work*/) {
  return {reinterpret_cast<const void*>(&from_texels), kBlock, kWarp};
}

}  // namespace holosum::cuda
