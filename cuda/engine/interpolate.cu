// From nodes to texels, one axis at a time. One warp makes 32 x 32 values of
//
//   out(texel, n) = sum over blocks of  chirp(texel) sum over nodes of  weights(texel, node) block(node, n).
//
// The weights are real and the same for every block, so they stay in registers, and the tensor cores do half the work
// that a complex matrix would take. Folding halves it again. The chirp is applied in float.
#include "cuda/engine/async_copy.cuh"
#include "cuda/engine/fragments.cuh"

namespace holosum::cuda {
namespace {

using engine::kNodes;
using engine::kWarpsTogether;

constexpr int kStages = 4;  // Of input on its way from memory.
constexpr int kFetchers = kWarpsTogether * kWarp;

template <int kParts>
struct Stage {
  Fragment block[kParts * kBlockFragments];
  Complex chirp[kWarpsTogether * 3 / 2 * kNodes];
};

template <int kParts>
struct Weights {
  unsigned even[kParts][4], odd[kParts][4];

  /// From those of the first half of a folded block.
  __device__ explicit Weights(const float* weights) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* const own = weights + WarpMatrix::row(i % 2) * kNodes + WarpMatrix::column(i / 2 * 2, 0);
      const float2 pair = *reinterpret_cast<const float2*>(own), mirrored = *reinterpret_cast<const float2*>(own + 8);
      for (int part = 0; part < kParts; ++part) {
        even[part][i] = pack(0.5F * (pair.x + mirrored.x), 0.5F * (pair.y + mirrored.y), part);
        odd[part][i] = pack(0.5F * (pair.x - mirrored.x), 0.5F * (pair.y - mirrored.y), part);
      }
    }
  }
};

template <int kParts>
__device__ void add_stage(WarpMatrix& sum, const Weights<kParts>& weights, const Stage<kParts>& stage) {
  Complex chirp[4];
#pragma unroll
  for (int m = 0; m < 4; ++m) chirp[m] = stage.chirp[threadIdx.x / kWarp * kNodes + WarpMatrix::row(m)];
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    float value[2][2][4];  // [real or imaginary][texels / 16]
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      Fragment in[kParts];
      for (int j = 0; j < kParts; ++j)
        in[j] = stage.block[j * kBlockFragments + (2 * n + side) * kWarp + threadIdx.x % kWarp];
      float odd[4]{};
      for_each_product<kParts>([&](int i, int j) { multiply_add(odd, weights.odd[i], in[j].z, in[j].w); });
      for (int k = 0; k < 4; ++k) value[side][0][k] = odd[k];
      for_each_product<kParts>([&](int i, int j) { multiply_add(value[side][0], weights.even[i], in[j].x, in[j].y); });
      for (int k = 0; k < 4; ++k) value[side][1][k] = fmaf(-2, odd[k], value[side][0][k]);
    }
#pragma unroll
    for (int index = 0; index < 8; ++index) {
      const int m = index / 2;
      const float re = value[0][m / 2][index % 4];
      const float im = value[1][m / 2][index % 4];
      const Complex before = sum.get(m, n, index % 2);
      sum.set(m, n, index % 2,
              {fmaf(-chirp[m].im, im, fmaf(chirp[m].re, re, before.re)),
               fmaf(chirp[m].im, re, fmaf(chirp[m].re, im, before.im))});
    }
  }
}

template <int kParts>
__device__ void deliver(const engine::ColumnWork& work, const engine::Interpolation& job, int block, WarpMatrix& sum) {
  sum.fold();
  sum.store<kParts>(work.columns, job.output + block);
}

template <int kParts>
__device__ void deliver(const engine::TexelWork& work, const engine::Interpolation& job, int block,
                        const WarpMatrix& sum) {
  const float gain = work.pass.gauge->gain;
  // Eight loads come before their stores, since the compiler cannot know that no store would change a later load.
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    Complex* texels[8];
    Complex before[8];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      texels[i] = work.pass.texel(job.tile, work.pass.tiling[0].folded(job.output, WarpMatrix::column(n, i % 2)),
                                  work.pass.tiling[1].folded(block, WarpMatrix::row(i / 2)));
      before[i] = texels[i] != nullptr && !work.pass.overwrites ? *texels[i] : Complex{};
    }
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      if (texels[i] != nullptr) *texels[i] = work.pass.added(before[i], sum.get(i / 2, n, i % 2), gain);
    }
  }
}

/// Each warp makes one block of texels, and together they fetch each term once.
template <class AxisWork, int kParts>
__global__ void __maxnreg__(kParts == 1 ? 128 : 168)
    interpolate(const __grid_constant__ AxisWork work, const Range range) {
  constexpr int kAxis = AxisWork::kAxis;
  constexpr int kFragments = kParts * kBlockFragments;
  __shared__ Stage<kParts> stages[kStages];
  const Resident resident(range);
  const engine::Interpolation job = work.locate(static_cast<unsigned>(range.begin + blockIdx.x));
  // Where a unit has fewer blocks than warps, the idle warps only fetch. Each warp is tied to one of the
  // multiprocessor's four partitions, so which ones are idle has to vary from unit to unit.
  auto place = static_cast<int>(threadIdx.x / kWarp + (blockIdx.x * 0x9E3779B9U >> 30));
  if (place >= work.together[kAxis]) place -= work.together[kAxis];
  const bool busy = job.first_block + place < work.blocks(kAxis);
  const int block = job.first_block + (busy ? place : 0);

  const Fragment* input =
      reinterpret_cast<const Fragment*>(work.input()) + int64_t{job.input} * kFragments + threadIdx.x;
  const int texel = work.pass.tiling[kAxis].folded(block, static_cast<int>(threadIdx.x % kWarp));
  const auto chirp_of = [&](int term) { return work.chirp(job.first_term + min(term, job.terms - 1)); };
  const auto fetch = [&](int term, engine::Chirp chirp) {
    if (term < job.terms) {
      Stage<kParts>& stage = stages[static_cast<unsigned>(term) % kStages];
      if (threadIdx.x < kFetchers) {
        for (int i = 0; i < kFragments; i += kFetchers) start_copy(stage.block[threadIdx.x + i], input[i]);
      }
      stage.chirp[threadIdx.x] = turned_by(chirp.turns(texel, work.pass.tiling[kAxis].size));
    }
    input += job.stride * kFragments;
    end_copy_group();
  };

  engine::Chirp chirps[kStages];
  for (int term = 0; term < kStages; ++term) chirps[term] = chirp_of(term);
  for (int term = 0; term < kStages - 1; ++term) fetch(term, chirps[term]);
  const Weights<kParts> weights(work.weights[kAxis] + block * (kNodes / 2) * kNodes);
  WarpMatrix sum{};
  engine::Chirp next_chirp = chirps[kStages - 1];
  for (int term = 0; term < job.terms; ++term) {
    await_copies<kStages - 2>();
    __syncthreads();
    fetch(term + kStages - 1, next_chirp);
    next_chirp = chirp_of(term + kStages);
    if (busy) add_stage(sum, weights, stages[static_cast<unsigned>(term) % kStages]);
  }
  if (busy) deliver<kParts>(work, job, block, sum);
}

template <class AxisWork>
Kernel interpolation_kernel(const AxisWork& work) {
  const int threads = std::max(work.together[AxisWork::kAxis], kWarpsTogether) * kWarp;
  return {reinterpret_cast<const void*>(work.pass.split ? &interpolate<AxisWork, 2> : &interpolate<AxisWork, 1>),
          threads, threads};
}

}  // namespace

Kernel kernel_for(const engine::ColumnWork& work) { return interpolation_kernel(work); }
Kernel kernel_for(const engine::TexelWork& work) { return interpolation_kernel(work); }

}  // namespace holosum::cuda
