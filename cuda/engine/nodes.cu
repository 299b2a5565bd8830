// Patches and envelopes: one warp sums sources on 32 x 32 nodes,
//
//   E(t, s) = sum of  X(t) Y(s)  +  X(t) cross_x(t) . i Y(s) cross_y(s),
//
// as a matrix product on tensor cores. core/engine/maths/node_wave.hpp has X and Y. One instruction's depth of 16 takes
// four sources, times two ranks, times a real and an imaginary part; the operands never leave the registers.
#include "cuda/engine/async_copy.cuh"
#include "cuda/engine/fragments.cuh"

namespace holosum::cuda {
namespace {

using engine::NodeValue;

constexpr int kWarpsPerMultiprocessor = 16;

__device__ unsigned bits(const __half2& pair) {
  return static_cast<unsigned>(__half2_raw(pair).y) << 16 | __half2_raw(pair).x;
}

/// Four sources, as the operands of sixteen instructions. Lane 4 g + t has source t at nodes g, g + 8, g + 16 and g
/// + 24.
struct Operands {
  unsigned y[2][4];  // [node / 16]: both ranks of Y.
  unsigned x[4][4];  // [node / 8]: both ranks of what Y multiplies for the real part, then for the imaginary part.

  /// Rows are y nodes.
  __device__ void add_to(WarpMatrix& sum) const {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      multiply_add(sum.re[i % 2][i / 2], y[i % 2], x[i / 2][0], x[i / 2][1]);
      multiply_add(sum.im[i % 2][i / 2], y[i % 2], x[i / 2][2], x[i / 2][3]);
    }
  }
};

/// A lane's nodes along either axis. An envelope's are two mirrored pairs, and its second rank is linear in them.
struct EnvelopeNodes {
  float outer, inner;
  __half2 halves[2];

  [[nodiscard]] __device__ float at(int i) const { return (i % 2 == 0 ? 1.0F : -1.0F) * (i < 2 ? outer : inner); }
  [[nodiscard]] __device__ __half2 signed_by(int i, const __half2& value) const {
    return i % 2 == 0 ? value : __hneg2(value);
  }
  [[nodiscard]] __device__ __half2 cross_x(const engine::EnvelopeWave& wave, const NodeValue& /*value*/, int i) const {
    return signed_by(i, __float2half2_rn(wave.cross) * halves[i / 2]);
  }
  [[nodiscard]] __device__ __half2 cross_y(const NodeValue& /*value*/, int i) const {
    return signed_by(i, halves[i / 2]);
  }
};

struct PatchNodes {
  float t[4];

  [[nodiscard]] __device__ float at(int i) const { return t[i]; }
  [[nodiscard]] __device__ __half2 cross_x(const engine::PatchWave& /*wave*/, const NodeValue& value, int i) const {
    return cross_y(value, i);
  }
  [[nodiscard]] __device__ __half2 cross_y(const NodeValue& value, int /*i*/) const {
    return __float2half2_rn(value.cross);
  }
};

template <bool kWindowX, bool kWindowY, class NodeWave, class Nodes>
__device__ Operands make_operands(const NodeWave wave, const Nodes& nodes) {
  Operands out;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const NodeValue y = wave.template along_y<kWindowY>(nodes.at(i));
    const __half2 along_y = __floats2half2_rn(y.gain * __cosf(y.phase), y.gain * __sinf(y.phase));
    out.y[i / 2][i % 2] = bits(along_y);
    out.y[i / 2][i % 2 + 2] = bits(along_y * nodes.cross_y(y, i));

    const NodeValue x = wave.template along_x<kWindowX>(nodes.at(i));
    const float re = x.gain * __cosf(x.phase);
    const float im = x.gain * __sinf(x.phase);
    const __half2 to_re = __floats2half2_rn(re, -im);
    const __half2 to_im = __floats2half2_rn(im, re);
    const __half2 cross = nodes.cross_x(wave, x, i);
    out.x[i][0] = bits(to_re);
    out.x[i][1] = bits(__hneg2(to_im) * cross);
    out.x[i][2] = bits(to_im);
    out.x[i][3] = bits(to_re * cross);
  }
  return out;
}

/// Spaced so that neighbours fall in different banks of shared memory.
template <class NodeWave>
struct alignas(16) Staged {
  NodeWave wave;
  float4 gap;
};

template <bool kWindowX, bool kWindowY, class NodeWave, class Nodes>
__device__ void add_staged(WarpMatrix& sum, const Staged<NodeWave>* staged, int count, const Nodes& nodes) {
  staged += threadIdx.x % 4;
  const auto add = [&](int first) { make_operands<kWindowX, kWindowY>(staged[first].wave, nodes).add_to(sum); };
  // A pair overlaps one product with the next operands. Any more, in four variants, overflows the instruction cache.
#pragma unroll 1
  for (; count > 4; count -= 8, staged += 8) {
    add(0);
    add(4);
  }
  if (count > 0) add(0);
}

/// Adds each lane's wave, where it is `present` and lights the tile.
template <class NodeWave, class Nodes>
__device__ void add_batch(WarpMatrix& sum, NodeWave wave, bool present, const Nodes& nodes) {
  __shared__ Staged<NodeWave> staged[kWarp];
  const bool lit = present && wave.window[0].lit() && wave.window[1].lit();
  const unsigned votes = __ballot_sync(kWholeWarp, lit);
  const int before = __popc(votes & ((1U << threadIdx.x) - 1));
  const int count = __popc(votes);
  const bool window_x = __any_sync(kWholeWarp, lit && !wave.window[0].flat());
  const bool window_y = __any_sync(kWholeWarp, lit && !wave.window[1].flat());
  if (!lit) wave.amplitude = 0;  // The unlit ones go last and dark, to fill up the last four.
  __syncwarp();
  staged[lit ? before : count + threadIdx.x - before].wave = wave;
  __syncwarp();
  if (window_x && window_y) return add_staged<true, true>(sum, staged, count, nodes);
  if (window_x) return add_staged<true, false>(sum, staged, count, nodes);
  if (window_y) return add_staged<false, true>(sum, staged, count, nodes);
  add_staged<false, false>(sum, staged, count, nodes);
}

__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    patches(const __grid_constant__ engine::PatchWork work, const Range range) {
  const Resident resident(range);
  const engine::TileJob job = work.jobs[range.begin + blockIdx.x];
  const engine::TileFrame tile = work.pass.frame(job.tile);
  PatchNodes nodes{};
  for (int m = 0; m < 4; ++m) nodes.t[m] = engine::patch_node(WarpMatrix::row(m));
  engine::JobSources sources(work, job);
  WarpMatrix sum{};
  for (uint32_t n = threadIdx.x; n - threadIdx.x < job.count; n += kWarp) {
    const engine::Wave wave = work.pass.waves[sources[min(n, job.count - 1)]];
    add_batch(sum, see_from_patch(wave, work.pass.space, tile), n < job.count, nodes);
  }
  WarpMatrix::for_each(
      [&](int m, int n, int e) { work.deliver(job, WarpMatrix::column(n, e), WarpMatrix::row(m), sum.get(m, n, e)); });
}

/// The strip that holds an envelope. Each round, the warp tries 32 places at once.
__device__ engine::Strip find_strip(const engine::EnvelopeWork& work, int envelope) {
  int first = 0;
  for (int count = work.strip_count; count > 1;) {
    const int stride = ceil_div(count, kWarp);
    const int place = static_cast<int>(threadIdx.x) * stride;
    const bool passed = place < count && work.strips[first + place].first_envelope <= envelope;
    const int skipped = (__popc(__ballot_sync(kWholeWarp, passed)) - 1) * stride;
    first += skipped;
    count = min(stride, count - skipped);
  }
  return work.strips[first];
}

__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    envelopes(const __grid_constant__ engine::EnvelopeWork work, const Range range) {
  // What is the same for the whole warp waits in shared memory, and leaves the registers to the sum.
  __shared__ engine::TileFrame tile;
  __shared__ engine::CellView cell;
  __shared__ engine::Wave next[kWarp];
  const Resident resident(range);
  const int envelope = static_cast<int>(range.begin + blockIdx.x);
  const engine::Strip strip = find_strip(work, envelope);
  const engine::Chunk chunk = work.chunks[strip.first_chunk + envelope - strip.first_envelope];
  const engine::Wave* const waves = work.pass.waves + chunk.first;
  const auto fetch = [&](uint32_t n) {
    const auto* const from = reinterpret_cast<const float4*>(waves + min(n, chunk.count - 1));
    for (int i = 0; i < 2; ++i) start_copy(reinterpret_cast<float4*>(next + threadIdx.x)[i], from[i]);
    end_copy_group();
  };
  fetch(threadIdx.x);
  if (threadIdx.x == 0) {
    tile = work.pass.frame(strip.tile);
    cell = view_cell(work.tables[0].lines[chunk.line], work.tables[1].lines[strip.line], tile);
  }
  __syncwarp();
  const float inner = work.interpolator->nodes[WarpMatrix::row(2)];
  const float outer = work.interpolator->nodes[WarpMatrix::row(0)];
  const EnvelopeNodes nodes{outer, inner, {__float2half2_rn(outer), __float2half2_rn(inner)}};

  WarpMatrix sum{};
  for (uint32_t n = threadIdx.x; n - threadIdx.x < chunk.count; n += kWarp) {
    await_copies<0>();
    const engine::EnvelopeWave wave = see_from_cell(next[threadIdx.x], work.pass.space, tile, cell);
    if (n - threadIdx.x + kWarp < chunk.count) fetch(n + kWarp);
    add_batch(sum, wave, n < chunk.count, nodes);
  }

  const float node = work.interpolator->nodes[threadIdx.x];
  const float own_x = cell.stretch(0, tile, node);
  const float own_y = cell.stretch(1, tile, node);
  float stretch_y[4];
  float stretch_x[4][2];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    stretch_y[i] = __shfl_sync(kWholeWarp, own_y, WarpMatrix::row(i));
    for (int e = 0; e < 2; ++e) stretch_x[i][e] = __shfl_sync(kWholeWarp, own_x, WarpMatrix::column(i, e));
  }
  WarpMatrix::for_each([&](int m, int n, int e) {
    const NodeValue shared = cell.shared_factor(stretch_x[n][e], stretch_y[m]);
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
