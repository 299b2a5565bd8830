// The direct kernel: every texel of a tile gets every source that lights it,
//
//   U += amplitude w_x w_y exp(2 pi i r) / r.
//
// A block reads a batch of sources through a texture, keeps those that light the tile, and stages them in the forms of
// core/engine/maths/direct_wave.hpp. Each thread then adds the batch to its own texels. The two special-function
// instructions per term are the limit; all else is arranged to hide behind them.
#include "cuda/engine/residency.cuh"

namespace holosum::cuda {
namespace {

using engine::DirectWave;
using engine::kDirectTile;

constexpr int kColumns = 4;                      // Of one thread, 16 texels apart.
constexpr int kAcross = kDirectTile / kColumns;  // Threads side by side.
constexpr int kFullBlock =
    kDirectTile * kAcross / 4;  // Covers the tile with four rows a thread. Smaller ones share it.

__device__ engine::Wave fetch(cudaTextureObject_t waves, uint32_t index) {
  const auto at = tex1Dfetch<int4>(waves, static_cast<int>(2 * index));
  const auto rest = tex1Dfetch<int4>(waves, static_cast<int>(2 * index + 1));
  return {{__hiloint2double(at.y, at.x), __hiloint2double(at.w, at.z)},
          __hiloint2double(rest.y, rest.x),
          __int_as_float(rest.z),
          __int_as_float(rest.w)};
}

template <int kRows>
struct Texels {
  float i[kColumns], j[kRows];  // From the tile's middle texel.
  Complex sum[kRows][kColumns];

  __device__ void add(int row, int column, float gain, float angle) {
    sum[row][column] = {fmaf(gain, __cosf(angle), sum[row][column].re), fmaf(gain, __sinf(angle), sum[row][column].im)};
  }

  template <bool kWindowed>
  __device__ void add_series(const DirectWave& wave) {
    float x[kColumns];
    float x_gain[kColumns];
    const float fading = __fmul_rn(wave.amplitude, wave.fading);
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      x[c] = wave.squares[0].high(i[c]);
      x_gain[c] = fmaf(fading, x[c], wave.amplitude) * (kWindowed ? wave.window[0].weight(i[c]) : 1);
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const float y = wave.squares[1].high(j[r]);
      const float y_gain = fmaf(wave.fading, y, 1) * (kWindowed ? wave.window[1].weight(j[r]) : 1);
#pragma unroll
      for (int c = 0; c < kColumns; ++c) add(r, c, x_gain[c] * y_gain, wave.series_phase(__fadd_rn(x[c], y)));
    }
  }

  __device__ void add_exact(const DirectWave& wave) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const float y_high = __fadd_rn(wave.series[0], wave.squares[1].high(j[r]));
      const float y_low = __fadd_rn(wave.series[1], wave.squares[1].low(j[r]));
      const float y_gain = wave.amplitude * wave.window[1].weight(j[r]);
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        const float high = __fadd_rn(y_high, wave.squares[0].high(i[c]));
        const float low = __fadd_rn(y_low, wave.squares[0].low(i[c]));
        const float inverse = rsqrtf(high + low);
        const float rough = __fmul_rn(high + low, inverse);
        const float turns = (rough - rintf(rough)) + fmaf(fmaf(-rough, rough, high) + low, 0.5F * inverse, wave.phase);
        add(r, c, y_gain * wave.window[0].weight(i[c]) * inverse, engine::kRadiansPerTurn * turns);
      }
    }
  }
};

/// Writes the lit waves among the block's to `staged`, in the order of their threads, and returns their number.
template <int kBlock>
__device__ int stage(const DirectWave& wave, DirectWave* staged) {
  __shared__ int lit_in_warp[kBlock / kWarp];
  const bool lit = wave.form != DirectWave::kUnlit;
  const unsigned votes = __ballot_sync(kWholeWarp, lit);
  if (threadIdx.x % kWarp == 0) lit_in_warp[threadIdx.x / kWarp] = __popc(votes);
  __syncthreads();
  int place = __popc(votes & ((1U << threadIdx.x % kWarp) - 1));
  int total = 0;
  for (unsigned warp = 0; warp < kBlock / kWarp; ++warp) {
    if (warp < threadIdx.x / kWarp) place += lit_in_warp[warp];
    total += lit_in_warp[warp];
  }
  if (lit) staged[place] = wave;
  __syncthreads();
  return total;
}

template <int kBlock>
__global__ void __launch_bounds__(kBlock, 768 / kBlock < 16 ? 768 / kBlock : 16)
    direct(const __grid_constant__ engine::DirectWork work, const Range range) {
  constexpr int kRows = kBlock > kFullBlock ? 2 : 4;
  constexpr int kBlocksPerJob = kBlock > kFullBlock ? 1 : kFullBlock / kBlock;
  constexpr int kBatch = std::min(kBlock, int{kFullBlock});
  __shared__ DirectWave staged[kBatch];
  const Resident resident(range);
  const engine::TileJob& job = work.jobs[range.begin + blockIdx.x / kBlocksPerJob];
  const int thread = static_cast<int>(blockIdx.x % kBlocksPerJob * kBlock + threadIdx.x);
  const int column = thread % kAcross;
  const int row = thread / kAcross * kRows;

  Texels<kRows> texels{};
  for (int c = 0; c < kColumns; ++c) texels.i[c] = static_cast<float>(column + c * kAcross) - kDirectTile / 2.0F;
  for (int r = 0; r < kRows; ++r) texels.j[r] = static_cast<float>(row + r) - kDirectTile / 2.0F;

  for (uint32_t first = 0; first < job.count; first += kBatch) {
    DirectWave seen{};
    if (threadIdx.x < kBatch && first + threadIdx.x < job.count) {
      double middle[2];
      work.find_middle(job, middle);
      const uint32_t index = engine::JobSources(work, job)[first + threadIdx.x];
      seen = see_directly(fetch(range.waves, index), work.pass.space, middle, engine::kRadiansPerTurn);
    }
    const int lit = stage<kBlock>(seen, staged);
    for (int n = 0; n < lit; ++n) {
      const DirectWave& wave = staged[n];
      if (wave.form == DirectWave::kFlatSeries) {
        texels.template add_series<false>(wave);
      } else if (wave.form == DirectWave::kSeries) {
        texels.template add_series<true>(wave);
      } else {
        texels.add_exact(wave);
      }
    }
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
#pragma unroll
    for (int c = 0; c < kColumns; ++c) work.deliver(job, column + c * kAcross, row + r, texels.sum[r][c]);
  }
}

template <int kBlock>
Kernel direct_kernel() {
  return {reinterpret_cast<const void*>(&direct<kBlock>), kBlock, std::max(kBlock, kFullBlock)};
}

}  // namespace

Kernel kernel_for(const engine::DirectWork& work) {
  switch (work.block_size) {
    case 32:
      return direct_kernel<32>();
    case 64:
      return direct_kernel<64>();
    case 128:
      return direct_kernel<128>();
    case 512:
      return direct_kernel<512>();
    default:
      return direct_kernel<256>();
  }
}

}  // namespace holosum::cuda
