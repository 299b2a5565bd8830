// The first two kernels of the envelope method's adjoint. A warp takes a unit.
#include "cuda/engine/async_copy.cuh"
#include "cuda/engine/to_nodes.cuh"

namespace holosum::cuda {
namespace {

constexpr int kWarps = 4, kBlock = kWarps * kWarp;
constexpr int kTexelFragments = engine::EnvelopeAdjointStep::kStagedBytes / sizeof(Fragment);

__device__ int64_t unit_of(const Range& range) { return range.begin + (blockIdx.x * kBlock + threadIdx.x) / kWarp; }

__global__ void __launch_bounds__(kBlock)
    stage_texels(const __grid_constant__ engine::StagingWork work, const Range range) {
  const Resident resident(range);
  const auto unit = static_cast<int>(unit_of(range));
  if (unit >= range.end) return;
  if (unit < work.weight_blocks()) return stage_weights(work.weights_of(unit), work.staged_block(unit));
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

template <int kParts>
struct Stage {
  Fragment texels[kTexelFragments], weights[kParts * kWeightFragments];
  Complex chirps[kBlock];
};
static_assert(kWeightFragments == kBlock);

/// The warps fetch one column of a tile's blocks together, and those that are `busy` carry it to their own nodes.
template <int kParts>
__device__ void add_column(WarpMatrix& sum, const engine::FromTexelsWork& work, int input, engine::Chirp chirp,
                           bool busy) {
  __shared__ Stage<kParts> stages[2];
  const auto fetch = [&](int block) {
    Stage<kParts>& stage = stages[block % 2];
    const auto own = [&](int staged) {
      return reinterpret_cast<const Fragment*>(work.staged_block(staged)) + threadIdx.x;
    };
    const Fragment* const texels = own(input + block);
#pragma unroll
    for (int i = 0; i < kTexelFragments; i += kBlock) start_copy(stage.texels[threadIdx.x + i], texels[i]);
    for (int i = 0; i < kParts * kBlock; i += kBlock)
      start_copy(stage.weights[threadIdx.x + i], own(work.blocks(0) + block)[i]);
    const int texel = block * engine::kNodes + static_cast<int>(threadIdx.x % kWarp);
    stage.chirps[threadIdx.x] = turned_by(chirp.turns(texel, work.pass.tiling[1].size));
    end_copy_group();
  };
  fetch(0);
#pragma unroll 1
  for (int block = 0; block < work.blocks(1); ++block) {
    await_copies<0>();
    __syncthreads();
    if (block + 1 < work.blocks(1)) fetch(block + 1);
    const Stage<kParts>& stage = stages[block % 2];
    if (busy) {
      add_to_nodes<kParts, FloatBlocks>(sum, stage.weights, stage.chirps + threadIdx.x / kWarp * kWarp,
                                        reinterpret_cast<const std::byte*>(stage.texels));
    }
  }
}

template <int kParts>
__global__ void __launch_bounds__(kBlock, kParts == 1 ? 4 : 3)
    from_texels(const __grid_constant__ engine::FromTexelsWork work, const Range range) {
  __shared__ int inputs[kWarps];
  const Resident resident(range);
  const bool present = unit_of(range) < range.end;
  const engine::FromTexelsWork::Unit unit =
      work.locate(static_cast<unsigned>(present ? unit_of(range) : range.end - 1));
  if (threadIdx.x % kWarp == 0) inputs[threadIdx.x / kWarp] = unit.input;
  WarpMatrix sum{};
  // Nearly always, all four read the same column.
#pragma unroll 1
  for (int warp = 0; warp < kWarps; ++warp) {
    __syncthreads();
    if (warp == 0 || inputs[warp] != inputs[warp - 1])
      add_column<kParts>(sum, work, inputs[warp], unit.chirp, unit.input == inputs[warp]);
  }
  if (!present) return;
  const float shrinking = work.shrinking(1);
  WarpMatrix::for_each([&](int m, int n, int e) { sum.set(m, n, e, sum.get(m, n, e) * shrinking); });
  sum.store<kParts>(work.columns, unit.output);
}

}  // namespace

Kernel kernel_for(const engine::StagingWork& /*work*/) {
  return {reinterpret_cast<const void*>(&stage_texels), kBlock, kWarp};
}
Kernel kernel_for(const engine::FromTexelsWork& work) {
  return {reinterpret_cast<const void*>(work.pass.split ? &from_texels<2> : &from_texels<1>), kBlock, kWarp};
}

}  // namespace holosum::cuda
