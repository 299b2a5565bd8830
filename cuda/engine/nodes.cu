// Patches and envelopes: one warp sums sources on 32 x 32 nodes,
//
//   E(t, s) = sum of  X(t) Y(s)  +  X(t) cross_x(t) . i Y(s) cross_y(s),
//
// as a matrix product on tensor cores. core/engine/maths/node_wave.hpp has X and Y. One instruction's depth of 16 takes
// four sources, times two ranks, times a real and an imaginary part; the operands never leave the registers.
#include "cuda/engine/fragments.cuh"

namespace holosum::cuda {
namespace {

using engine::NodeValue;

constexpr int kWarpsPerMultiprocessor = 16;

__device__ unsigned scaled(unsigned pair, unsigned factor) {
  unsigned product = 0;
  asm("mul.f16x2 %0, %1, %2;" : "=r"(product) : "r"(pair), "r"(factor));
  return product;
}

/// Lane 4 g + t takes sources t, t + 4 and so on, at nodes g, g + 8, g + 16 and g + 24 of both axes.
template <bool kWindowX, bool kWindowY, class NodeWave>
__device__ void add_staged(WarpMatrix& sum, const NodeWave* staged, int count, const float (&nodes)[4]) {
  for (const NodeWave* wave = staged + threadIdx.x % 4; count > 0; count -= 4, wave += 4) {
    const NodeWave source = *wave;
    unsigned x[2][4];
#pragma unroll
    for (int m = 0; m < 4; ++m) {
      const NodeValue value = source.template along_x<kWindowX>(nodes[m]);
      x[m / 2][m % 2] = pack(value.gain * __cosf(value.phase), value.gain * __sinf(value.phase));
      x[m / 2][m % 2 + 2] = scaled(x[m / 2][m % 2], pack(value.cross, value.cross));
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const NodeValue value = source.template along_y<kWindowY>(nodes[n]);
      const float re = value.gain * __cosf(value.phase);
      const float im = value.gain * __sinf(value.phase);
      const unsigned to_re = pack(re, -im);
      const unsigned to_im = pack(im, re);
      const unsigned cross_to_re = scaled(to_im, pack(-value.cross, -value.cross));
      const unsigned cross_to_im = scaled(to_re, pack(value.cross, value.cross));
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        multiply_add(sum.re[m][n], x[m], to_re, cross_to_re);
        multiply_add(sum.im[m][n], x[m], to_im, cross_to_im);
      }
    }
  }
}

/// Adds each lane's wave, where it is `present` and lights the tile.
template <class NodeWave>
__device__ void add_batch(WarpMatrix& sum, const NodeWave& wave, bool present, const float (&nodes)[4]) {
  __shared__ NodeWave staged[kWarp];
  const bool lit = present && wave.window[0].lit() && wave.window[1].lit();
  const unsigned votes = __ballot_sync(kWholeWarp, lit);
  const unsigned earlier = (1U << threadIdx.x) - 1;
  const int count = __popc(votes);
  const bool window_x = __any_sync(kWholeWarp, lit && !wave.window[0].flat());
  const bool window_y = __any_sync(kWholeWarp, lit && !wave.window[1].flat());
  NodeWave kept = wave;  // The unlit ones go last and dark, to fill up the last four.
  if (!lit) kept.amplitude = 0;
  __syncwarp();
  staged[lit ? __popc(votes & earlier) : count + __popc(~votes & earlier)] = kept;
  __syncwarp();
  if (window_x) {
    (window_y ? add_staged<true, true, NodeWave>(sum, staged, count, nodes)
              : add_staged<true, false, NodeWave>(sum, staged, count, nodes));
  } else {
    (window_y ? add_staged<false, true, NodeWave>(sum, staged, count, nodes)
              : add_staged<false, false, NodeWave>(sum, staged, count, nodes));
  }
}

__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    patches(const __grid_constant__ engine::PatchWork work, const Range range) {
  const Resident resident(range);
  const engine::TileJob job = work.jobs[range.begin + blockIdx.x];
  const engine::TileFrame tile = work.pass.frame(job.tile);
  float nodes[4];
  for (int m = 0; m < 4; ++m) nodes[m] = engine::patch_node(WarpMatrix::row(m));
  engine::JobSources sources(work, job);
  WarpMatrix sum{};
  for (uint32_t n = threadIdx.x; n - threadIdx.x < job.count; n += kWarp) {
    const engine::Wave wave = work.pass.waves[sources[min(n, job.count - 1)]];
    add_batch(sum, see_from_patch(wave, work.pass.space, tile), n < job.count, nodes);
  }
  WarpMatrix::for_each(
      [&](int m, int n, int e) { work.deliver(job, WarpMatrix::row(m), WarpMatrix::column(n, e), sum.get(m, n, e)); });
}

/// The column that holds an envelope. Each round, the warp tries 32 places at once.
__device__ engine::Column find_column(const engine::EnvelopeWork& work, int envelope) {
  int first = 0;
  for (int count = work.column_count; count > 1;) {
    const int stride = ceil_div(count, kWarp);
    const int place = static_cast<int>(threadIdx.x) * stride;
    const bool passed = place < count && work.columns[first + place].first_envelope <= envelope;
    const int skipped = (__popc(__ballot_sync(kWholeWarp, passed)) - 1) * stride;
    first += skipped;
    count = min(stride, count - skipped);
  }
  return work.columns[first];
}

__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    envelopes(const __grid_constant__ engine::EnvelopeWork work, const Range range) {
  // What is the same for the whole warp waits in shared memory, and leaves the registers to the sum.
  __shared__ engine::TileFrame tile;
  __shared__ engine::CellView cell;
  const Resident resident(range);
  const int envelope = static_cast<int>(range.begin + blockIdx.x);
  const engine::Column column = find_column(work, envelope);
  const engine::Chunk chunk = work.chunks[column.first_chunk + envelope - column.first_envelope];
  const engine::Wave* const waves = work.pass.waves + chunk.first;
  asm volatile("prefetch.global.L1 [%0];" ::"l"(waves + min(threadIdx.x, chunk.count - 1)));
  if (threadIdx.x == 0) {
    tile = work.pass.frame(column.tile);
    cell = view_cell(work.tables[0].lines[column.line], work.tables[1].lines[chunk.line], tile);
  }
  __syncwarp();
  const float inner = work.interpolator->nodes[WarpMatrix::row(2)];
  const float outer = work.interpolator->nodes[WarpMatrix::row(0)];
  const float nodes[4] = {outer, -outer, inner, -inner};

  WarpMatrix sum{};
  for (uint32_t n = threadIdx.x; n - threadIdx.x < chunk.count; n += kWarp) {
    const engine::Wave wave = waves[min(n, chunk.count - 1)];
    asm volatile("prefetch.global.L1 [%0];" ::"l"(waves + min(n + kWarp, chunk.count - 1)));
    add_batch(sum, see_from_cell(wave, work.pass.space, tile, cell), n < chunk.count, nodes);
  }

  const float node = work.interpolator->nodes[threadIdx.x];
  const float own_x = cell.stretch(0, tile, node);
  const float own_y = cell.stretch(1, tile, node);
  float stretch_x[4];
  float stretch_y[4][2];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    stretch_x[i] = __shfl_sync(kWholeWarp, own_x, WarpMatrix::row(i));
    for (int e = 0; e < 2; ++e) stretch_y[i][e] = __shfl_sync(kWholeWarp, own_y, WarpMatrix::column(i, e));
  }
  WarpMatrix::for_each([&](int m, int n, int e) {
    const NodeValue shared = cell.shared_factor(stretch_x[m], stretch_y[n][e]);
    sum.set(m, n, e, sum.get(m, n, e) * (Complex{__cosf(shared.phase), __sinf(shared.phase)} * shared.gain));
  });
  sum.store(work.envelopes, envelope);
}

}  // namespace

Kernel kernel_for(const engine::PatchWork& /*work*/) { return {reinterpret_cast<const void*>(&patches), kWarp, kWarp}; }
Kernel kernel_for(const engine::EnvelopeWork& /*work*/) {
  return {reinterpret_cast<const void*>(&envelopes), kWarp, kWarp};
}

}  // namespace holosum::cuda
