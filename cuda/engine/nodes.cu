// Patches and envelopes: one warp sums sources on 32 x 32 nodes,
//
//   E(t, s) = sum of  X(t) Y(s)  +  X(t) cross_x(t) . i Y(s) cross_y(s),
//
// as a matrix product on tensor cores. core/engine/maths/node_wave.hpp has X and Y. One instruction's depth of 16 takes
// four sources, times two ranks, times a real and an imaginary part; the operands never leave the registers.
#include "cuda/engine/node_batches.cuh"

namespace holosum::cuda {
namespace {

using engine::NodeValue;

constexpr int kWarpsPerMultiprocessor = 16;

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

/// Adds each lane's wave, where it is `present` and lights the tile. `note` sees that wave, and the batch's windows.
template <class NodeWave, class Nodes, class Note>
__device__ void add_batch(WarpMatrix& sum, NodeWave wave, bool present, const Nodes& nodes, Note note) {
  __shared__ Staged<NodeWave> staged[kWarp];
  const Batch batch(wave, present);
  if (!batch.lit) wave.amplitude = 0;  // The unlit ones go last and dark, to fill up the last four.
  __syncwarp();
  staged[batch.place].wave = wave;
  __syncwarp();
  batch.with_windows<NodeWave>([&](auto x, auto y) {
    note(wave, x, y);
    add_staged<decltype(x)::value, decltype(y)::value>(sum, staged, batch.count, nodes);
  });
}

template <bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    patches(const __grid_constant__ engine::PatchWork work, const Range range) {
  const Resident resident(range);
  const engine::TileJob job = work.jobs[range.begin + blockIdx.x];
  const engine::TileExtent tile = work.pass.extent(job.tile);
  PatchNodes nodes{};
  for (int m = 0; m < 4; ++m) nodes.t[m] = engine::patch_node(WarpMatrix::row(m));
  engine::JobSources sources(work, job);
  WarpMatrix sum{};
  for (uint32_t n = threadIdx.x; n - threadIdx.x < job.count; n += kWarp) {
    const uint32_t index = sources[min(n, job.count - 1)];
    const engine::Wave wave = engine::Pass::emitting(work.pass.waves[index], work.pass.gauge->scale);
    for_each_round<kVeils>(see_from_patch(wave, work.pass.space, tile), work.pass.veil(index, wave, tile),
                           n < job.count, [&](const auto& term, bool present) {
                             add_batch(sum, term, present, nodes, [](const auto&... /*unwatched*/) {});
                           });
  }
  const float gain = work.pass.gauge->gain;
  WarpMatrix::for_each([&](int m, int n, int e) {
    work.deliver(job, WarpMatrix::column(n, e), WarpMatrix::row(m), sum.get(m, n, e), gain);
  });
}

template <bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor)
    envelopes(const __grid_constant__ engine::EnvelopeWork work, const Range range) {
  __shared__ EnvelopeJob::Shared shared;
  const Resident resident(range);
  const int envelope = static_cast<int>(range.begin + blockIdx.x);
  const EnvelopeJob job(work, envelope, shared);
  const float inner = work.interpolator->nodes[WarpMatrix::row(2)];
  const float outer = work.interpolator->nodes[WarpMatrix::row(0)];
  const EnvelopeNodes nodes{outer, inner, {__float2half2_rn(outer), __float2half2_rn(inner)}};
  WarpMatrix sum{};
  job.for_each_batch<kVeils>(
      work.pass,
      [&](const engine::Wave& wave) {
        return see_from_cell(engine::Pass::emitting(wave, shared.scale), work.pass.space, shared.tile, shared.cell);
      },
      [&](const engine::EnvelopeWave& wave, const engine::Veil& veil, uint32_t n) {
        engine::ExpectedPower& expected = shared.expected[threadIdx.x];
        if (kVeils && n < job.chunk.count && veil.has_terms())
          expected.add(wave, wave.amplitude, work.interpolator->probe, veil);
        for_each_round<kVeils>(wave, veil, n < job.chunk.count, [&]<class Term>(const Term& term, bool present) {
          add_batch(sum, term, present, nodes, [&](const Term& own, auto x, auto y) {
            if (!engine::kIsTerm<Term>)
              expected.add<decltype(x)::value, decltype(y)::value>(own, own.amplitude, work.interpolator->probe);
          });
        });
      });
  const float power = job.powers(exposed_power(sum, *work.interpolator));
  job.apply_shared_factor<1, false>(sum, *work.interpolator, 1);
  sum.store(work.envelopes, envelope);
  if (const int which = static_cast<int>(threadIdx.x); which < engine::Watch::kPowers)
    work.watch->add(which, power, envelope, job.chunk.siblings, work.tile_texels());
}

}  // namespace

Kernel kernel_for(const engine::PatchWork& work) {
  return {reinterpret_cast<const void*>(work.pass.has_veils() ? &patches<true> : &patches<false>), kWarp, kWarp};
}
Kernel kernel_for(const engine::EnvelopeWork& work) {
  return {reinterpret_cast<const void*>(work.pass.has_veils() ? &envelopes<true> : &envelopes<false>), kWarp, kWarp};
}

}  // namespace holosum::cuda
