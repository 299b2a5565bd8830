// The direct kernel: every texel of a tile gets every source that lights it,
//
//   U += amplitude w_x w_y exp(2 pi i r) / r.
//
// A block reads a batch of sources, keeps those that light the tile, and stages them in the forms of
// core/engine/maths/direct_wave.hpp. Each thread then adds the batch to its own texels. The two special-function
// instructions per term are the limit; all else is arranged to hide behind them. In the adjoint a thread
// holds its texels of the field, and each warp adds up what they give a source.
#include "cuda/engine/residency.cuh"

namespace holosum::cuda {
namespace {

using engine::DirectWave;
using engine::kDirectTile;

constexpr int kColumns = 4;                      // Of one thread, 16 texels apart.
constexpr int kAcross = kDirectTile / kColumns;  // Threads side by side.
constexpr int kFullBlock =
    kDirectTile * kAcross / 4;  // Covers the tile with four rows a thread. Smaller ones share it.

/// What a block stages of a source, in a pass that has veils.
struct WaveAndVeil : DirectWave {
  engine::Veil veil;
};

template <bool kVeils>
using Staged = std::conditional_t<kVeils, WaveAndVeil, DirectWave>;

template <int kRows>
struct Texels {
  int column, row;
  float i[kColumns], j[kRows];  // From the tile's middle texel.

  __device__ explicit Texels(int thread) : column(thread % kAcross), row(thread / kAcross * kRows) {
    for (int c = 0; c < kColumns; ++c) i[c] = static_cast<float>(column + c * kAcross) - kDirectTile / 2.0F;
    for (int r = 0; r < kRows; ++r) j[r] = static_cast<float>(row + r) - kDirectTile / 2.0F;
  }

  /// body(r, c), unrolled.
  template <class Body>
  static __device__ void for_each(Body body) {
#pragma unroll
    for (int index = 0; index < kRows * kColumns; ++index) body(index / kColumns, index % kColumns);
  }

  /// add(r, c, gain, angle) for each texel. The gain leaves out the window unless `kWindowed`.
  template <bool kWindowed, class Add>
  __device__ void visit(const DirectWave& wave, Add add) const {
    if (wave.form == DirectWave::kExact) return visit_exact<kWindowed>(wave, add);
    if (kWindowed && wave.form == DirectWave::kSeries) return visit_series<true>(wave, add);
    visit_series<false>(wave, add);
  }

  /// A veil that has terms costs less texel by texel, where no sine is taken twice.
  template <bool kWindowed, class Add>
  __device__ void visit(const WaveAndVeil& seen, Add add) const {
    const DirectWave& wave = seen;
    if (!seen.veil.has_terms()) return visit<kWindowed>(wave, add);
    visit<kWindowed>(wave, [&](int r, int c, float gain, float angle) {
      add(r, c, gain * seen.veil.weight(i[c] * (2.0F / kDirectTile), j[r] * (2.0F / kDirectTile)), angle);
    });
  }

  template <bool kWindowed, class Add>
  __device__ void visit_series(const DirectWave& wave, Add add) const {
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

  template <bool kWindowed, class Add>
  __device__ void visit_exact(const DirectWave& wave, Add add) const {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const float y_high = __fadd_rn(wave.series[0], wave.squares[1].high(j[r]));
      const float y_low = __fadd_rn(wave.series[1], wave.squares[1].low(j[r]));
      const float y_gain = wave.amplitude * (kWindowed ? wave.window[1].weight(j[r]) : 1);
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        const float high = __fadd_rn(y_high, wave.squares[0].high(i[c]));
        const float low = __fadd_rn(y_low, wave.squares[0].low(i[c]));
        const float inverse = rsqrtf(high + low);
        const float rough = __fmul_rn(high + low, inverse);
        const float turns = (rough - rintf(rough)) + fmaf(fmaf(-rough, rough, high) + low, 0.5F * inverse, wave.phase);
        add(r, c, y_gain * (kWindowed ? wave.window[0].weight(i[c]) : 1) * inverse, engine::kRadiansPerTurn * turns);
      }
    }
  }
};

/// A job's nth source, after `prepare`. It is unlit if there are not so many.
template <bool kVeils, class Prepare>
__device__ Staged<kVeils> see(const engine::TileWork& work, const engine::TileJob& job, uint32_t n, Prepare prepare) {
  if (n >= job.count) return {};
  const engine::TileExtent tile = work.about_middle(job);
  const uint32_t index = engine::JobSources(work, job)[n];
  const engine::Wave wave = prepare(work.pass.waves[index]);
  Staged<kVeils> seen{see_directly(wave, work.pass.space, tile.centre, engine::kRadiansPerTurn)};
  seen.index = index;
  if constexpr (kVeils) {
    if (seen.form == DirectWave::kUnlit) return seen;
    seen.veil = work.pass.veil(index, wave, tile);
    if (!seen.veil.has_terms()) seen.amplitude *= seen.veil.level();
    if (seen.veil.most() == 0) seen.form = DirectWave::kUnlit;
  }
  return seen;
}

/// Writes the lit waves among the block's to `staged`, in the order of their threads, and returns their number.
template <int kBlock, class Seen>
__device__ int stage(const Seen& wave, Seen* staged) {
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

template <int kBlock, bool kVeils>
__global__ void __launch_bounds__(kBlock, kVeils              ? 2
                                          : 768 / kBlock < 16 ? 768 / kBlock
                                                              : 16)
    direct(const __grid_constant__ engine::DirectWork work, const Range range) {
  constexpr int kRows = kBlock > kFullBlock ? 2 : 4;
  constexpr int kBlocksPerJob = kBlock > kFullBlock ? 1 : kFullBlock / kBlock;
  constexpr int kBatch = std::min(kBlock, int{kFullBlock});
  __shared__ Staged<kVeils> staged[kBatch];
  const Resident resident(range);
  const engine::TileJob& job = work.jobs[range.begin + blockIdx.x / kBlocksPerJob];
  const Texels<kRows> texels(static_cast<int>(blockIdx.x % kBlocksPerJob * kBlock + threadIdx.x));
  Complex sum[kRows][kColumns]{};
  for (uint32_t first = 0; first < job.count; first += kBatch) {
    const auto emitting = [&](const engine::Wave& wave) {
      return engine::Pass::emitting(wave, work.pass.gauge->scale);
    };
    const int lit = stage<kBlock>(
        threadIdx.x < kBatch ? see<kVeils>(work, job, first + threadIdx.x, emitting) : Staged<kVeils>{}, staged);
    for (int n = 0; n < lit; ++n) {
      texels.template visit<true>(staged[n], [&](int r, int c, float gain, float angle) {
        sum[r][c] = {fmaf(gain, __cosf(angle), sum[r][c].re), fmaf(gain, __sinf(angle), sum[r][c].im)};
      });
    }
  }
  const float gain = work.pass.gauge->gain;
  texels.for_each(
      [&](int r, int c) { work.deliver(job, texels.column + c * kAcross, texels.row + r, sum[r][c], gain); });
}

template <bool kSlopes, bool kVeils>
__global__ void __launch_bounds__(kFullBlock, 2)
    direct_adjoint(const __grid_constant__ engine::DirectAdjointWork work, const Range range) {
  constexpr int kRows = 4;
  __shared__ Staged<kVeils> staged[kFullBlock];
  const Resident resident(range);
  const engine::TileJob& job = work.jobs[range.begin + blockIdx.x];
  const Texels<kRows> texels(static_cast<int>(threadIdx.x));
  const float scale = work.pass.gauge->scale;
  Complex field[kRows][kColumns];
  texels.for_each([&](int r, int c) {
    field[r][c] = work.pass.read(job.tile, texels.column + c * kAcross, texels.row + r, scale);
  });
  const float step[2] = {static_cast<float>(work.pass.space.axis[0].step),
                         static_cast<float>(work.pass.space.axis[1].step)};

  for (uint32_t first = 0; first < job.count; first += kFullBlock) {
    const auto receiving = [](const engine::Wave& wave) { return engine::Pass::receiving(wave); };
    const int lit = stage<kFullBlock>(see<kVeils>(work, job, first + threadIdx.x, receiving), staged);
    for (int n = 0; n < lit; ++n) {
      const Staged<kVeils>& wave = staged[n];
      engine::Bearing bearing{};
      if (kSlopes) bearing = bearing_of(work.pass.waves[wave.index], work.about_middle(job).centre);
      engine::Received<kSlopes> sum{};
      texels.template visit<!kSlopes>(wave, [&](int r, int c, float gain, float angle) {
        const Complex term = field[r][c] * Complex{__cosf(angle), -__sinf(angle)} * gain;
        if constexpr (kSlopes) {
          const float i = texels.i[c], j = texels.j[r];
          sum = sum + texel_slopes(term, fmaf(i, step[0], bearing.offset[0]), fmaf(j, step[1], bearing.offset[1]),
                                   bearing.depth, wave.window[0].fade(i, step[0]), wave.window[1].fade(j, step[1]));
        } else {
          sum.part[0] = sum.part[0] + term;
        }
      });
      sum = added_across<kWarp>(sum);
      if (threadIdx.x % kWarp == 0) work.totals.add(wave.index, sum);
    }
  }
}

template <int kBlock, bool kVeils = false>
Kernel direct_kernel() {
  return {reinterpret_cast<const void*>(&direct<kBlock, kVeils>), kBlock, std::max(kBlock, kFullBlock)};
}

}  // namespace

Kernel kernel_for(const engine::DirectAdjointWork& work) {
  const auto values = work.pass.has_veils() ? &direct_adjoint<false, true> : &direct_adjoint<false, false>;
  return {reinterpret_cast<const void*>(work.totals.slopes ? &direct_adjoint<true, false> : values), kFullBlock,
          kFullBlock};
}

Kernel kernel_for(const engine::DirectWork& work) {
  if (work.pass.has_veils()) return direct_kernel<kFullBlock, true>();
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
