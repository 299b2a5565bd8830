// Patches and envelopes: one warp sums sources on 32 x 32 nodes,
//
//   E(t, s) = sum of  X(t) Y(s)  +  X(t) cross_x(t) . i Y(s) cross_y(s),
//
// as a matrix product on tensor cores. core/engine/maths/node_wave.hpp has X and Y. One instruction's depth of 16 takes
// four sources, times two ranks, times a real and an imaginary part; the operands never leave the registers.
// Where the second rank is too faint to matter, its place takes four more sources.
// In two parts, a second instruction takes the low part of X with the high part of Y, and the reverse.
#include "cuda/engine/node_batches.cuh"

namespace holosum::cuda {
namespace {

using engine::NodeValue;

template <int kParts>
constexpr int kWarpsPerMultiprocessor = kParts == 1 ? 16 : 12;

/// Four sources on half of the nodes of each axis: the first or the second 16. Lane 4 g + t has source t at nodes g and
/// g + 8 of those. Index 0 holds both ranks, and index 1 the low parts.
template <int kParts>
struct Operands {
  unsigned y[kParts][4];
  unsigned x[kParts][2][4];  // [node / 8]: what Y multiplies for the real part, then for the imaginary part.
};

/// Adds one quarter of the matrix. Rows are y nodes.
template <int kParts>
__device__ void add_quarter(WarpMatrix& sum, const Operands<kParts>& down, int row, const Operands<kParts>& across,
                            int column) {
#pragma unroll
  for (int i = 2 * kParts - 1; i >= 0; --i) {
    const auto& x = across.x[i / 2][i % 2];
    multiply_add(sum.re[row][2 * column + i % 2], down.y[i / 2], x[0], x[1]);
    multiply_add(sum.im[row][2 * column + i % 2], down.y[i / 2], x[2], x[3]);
  }
}

/// A lane's nodes along either axis. An envelope's are two mirrored pairs, whose second ranks take one word each.
struct EnvelopeNodes {
  float outer, inner;
  __half2 mirrored[2], bows;

  __device__ EnvelopeNodes(float outer_node, float inner_node)
      : outer(outer_node),
        inner(inner_node),
        mirrored{__floats2half2_rn(outer, -outer), __floats2half2_rn(inner, -inner)},
        bows(__floats2half2_rn(engine::bow(outer), engine::bow(inner))) {}

  [[nodiscard]] __device__ float at(int i) const { return (i % 2 == 0 ? 1.0F : -1.0F) * (i < 2 ? outer : inner); }
  [[nodiscard]] __device__ __half2 cross(const engine::EnvelopeWave& wave, int axis, const NodeValue& /*value*/,
                                         int i) const {
    const auto half_of = [](const __half2& pair, int which) {
      return which == 0 ? __low2half2(pair) : __high2half2(pair);
    };
    const __half2 shares = __floats2half2_rn(wave.cross[axis][0], wave.cross[axis][1]);
    return half_of(__hfma2(mirrored[i / 2], half_of(shares, 0), half_of(bows, i / 2) * half_of(shares, 1)), i % 2);
  }
};

struct PatchNodes {
  float t[4];

  [[nodiscard]] __device__ float at(int i) const { return t[i]; }
  [[nodiscard]] __device__ __half2 cross(const engine::PatchWave& /*wave*/, int /*axis*/, const NodeValue& value,
                                         int /*i*/) const {
    return __float2half2_rn(value.cross);
  }
};

template <int kParts, bool kWindowX, bool kWindowY, class NodeWave, class Nodes>
__device__ Operands<kParts> make_operands(const NodeWave& wave, const Nodes& nodes, int half) {
  constexpr int kLow = kParts - 1;
  // In two parts, X and Y share the amplitude, or the low part of a faint source would fall out of half precision's
  // range.
  const float to_x = kParts == 1 ? 1 : rsqrtf(fabsf(wave.amplitude) + 1e-12F);
  const float to_y = kParts == 1 ? 1 : engine::reciprocal(to_x);
  Operands<kParts> out;
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const NodeValue y = wave.template along_y<kWindowY>(nodes.at(2 * half + i));
    const Complex down = Complex{__cosf(y.phase), __sinf(y.phase)} * (y.gain * to_y);
    const __half2 along_y = __floats2half2_rn(down.re, down.im);
    out.y[0][i] = out.y[kLow][i] = bits(along_y);
    out.y[kLow][i + 2] = pack(down.re, down.im, 1);
    out.y[0][i + 2] = bits(along_y * nodes.cross(wave, 1, y, 2 * half + i));
  }
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const NodeValue x = wave.template along_x<kWindowX>(nodes.at(2 * half + i));
    const Complex across = Complex{__cosf(x.phase), __sinf(x.phase)} * (x.gain * to_x);
    const __half2 to_re = __floats2half2_rn(across.re, -across.im);
    const __half2 to_im = __floats2half2_rn(across.im, across.re);
    const __half2 cross = nodes.cross(wave, 0, x, 2 * half + i);
    const unsigned parts[2][4] = {
        {bits(to_re), bits(__hneg2(to_im) * cross), bits(to_im), bits(to_re * cross)},
        {pack(across.re, -across.im, 1), bits(to_re), pack(across.im, across.re, 1), bits(to_im)}};
    for (int k = 0; k < 4 * kParts; ++k) out.x[k / 4][i][k % 4] = parts[k / 4][k % 4];
  }
  return out;
}

/// Two sources of one rank each, which light their tile evenly.
struct TwoWaves {
  engine::EnvelopeWave waves[2];
};

template <int kParts, bool kWindowX, bool kWindowY>
__device__ Operands<1> make_operands(const TwoWaves& two, const EnvelopeNodes& nodes, int half) {
  Operands<1> out = make_operands<kParts, kWindowX, kWindowY>(two.waves[0], nodes, half);
  const Operands<1> other = make_operands<kParts, kWindowX, kWindowY>(two.waves[1], nodes, half);
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    out.y[0][i + 2] = other.y[0][i];
    out.x[0][i][1] = other.x[0][i][0];
    out.x[0][i][3] = other.x[0][i][2];
  }
  return out;
}

/// An odd number of 16 bytes long, so that neighbours fall in different banks of shared memory.
template <class NodeWave>
struct alignas(16) Staged {
  union {
    NodeWave wave;
    float4 room[sizeof(NodeWave) / 16 | 1];
  };
};

template <int kParts, bool kWindowX, bool kWindowY, int kRanks = 2, class NodeWave, class Nodes>
__device__ void add_staged(WarpMatrix& sum, const Staged<NodeWave>* staged, int count, const Nodes& nodes) {
  if (count == 0) return;
  staged += threadIdx.x % 4;
  constexpr int kSources = 8 / kRanks;
  const auto load = [&] {
    if constexpr (kRanks == 1) {
      return TwoWaves{staged[0].wave, staged[4].wave};
    } else {
      return staged->wave;
    }
  };
  auto wave = load();
  Operands<kParts> first = make_operands<kParts, kWindowX, kWindowY>(wave, nodes, 0);
  // Each half of the operands is made while the tensor cores work on what is ready.
#pragma unroll 1
  for (;;) {
    const Operands<kParts> second = make_operands<kParts, kWindowX, kWindowY>(wave, nodes, 1);
    add_quarter(sum, first, 0, first, 0);
    add_quarter(sum, second, 1, first, 0);
    count -= kSources;
    if (count <= 0) {
      add_quarter(sum, first, 0, second, 1);
      return add_quarter(sum, second, 1, second, 1);
    }
    staged += kSources;
    wave = load();
    add_quarter(sum, first, 0, second, 1);
    first = make_operands<kParts, kWindowX, kWindowY>(wave, nodes, 0);
    add_quarter(sum, second, 1, second, 1);
  }
}

/// Adds each lane's wave, where it is `present` and lights the tile. `note` sees that wave, and the batch's windows.
/// If it returns anything, that is whether one rank will do.
template <int kParts, class NodeWave, class Nodes, class Note>
__device__ void add_batch(WarpMatrix& sum, NodeWave wave, bool present, const Nodes& nodes, Note note) {
  __shared__ Staged<NodeWave> staged[kWarp];
  const Batch batch(wave, present);
  if (!batch.lit) wave.amplitude = 0;  // The unlit ones go last and dark, to fill up the last few.
  __syncwarp();
  staged[batch.place].wave = wave;
  __syncwarp();
  batch.with_windows<NodeWave, kParts>([&](auto x, auto y) {
    if constexpr (std::is_void_v<decltype(note(wave, x, y))>) {
      note(wave, x, y);
    } else if (note(wave, x, y)) {
      return add_staged<kParts, false, false, 1>(sum, staged, batch.count, nodes);
    }
    add_staged<kParts, decltype(x)::value, decltype(y)::value>(sum, staged, batch.count, nodes);
  });
}

template <int kParts, bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor<kParts>)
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
                             add_batch<kParts>(sum, term, present, nodes, [](const auto&... /*unwatched*/) {});
                           });
  }
  const float gain = work.pass.gauge->gain;
  WarpMatrix::for_each([&](int m, int n, int e) {
    work.deliver(job, WarpMatrix::column(n, e), WarpMatrix::row(m), sum.get(m, n, e), gain);
  });
}

template <int kParts, bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor<kParts>)
    envelopes(const __grid_constant__ engine::EnvelopeWork work, const Range range) {
  __shared__ EnvelopeJob::Shared shared;
  const Resident resident(range);
  const int envelope = static_cast<int>(range.begin + blockIdx.x);
  const EnvelopeJob job(work, envelope, shared);
  const EnvelopeNodes nodes(work.interpolator->nodes[WarpMatrix::row(0)], work.interpolator->nodes[WarpMatrix::row(2)]);
  WarpMatrix sum{};
  job.for_each_batch<kVeils>(
      [&](const engine::Wave& wave) {
        return see_from_pencil(engine::Pass::emitting(wave, shared.scale), work.pass.space, shared.tile,
                               shared.pencil.view);
      },
      [&](const engine::EnvelopeWave& wave, const engine::Veil& veil, uint32_t /*index*/, bool any) {
        engine::ExpectedPower& expected = shared.expected[threadIdx.x];
        if (kVeils && any && wave.window[0].lit() && wave.window[1].lit())
          expected.add(wave, wave.amplitude, work.interpolator->probe, work.allowance, veil);
        for_each_round<kVeils>(wave, veil, any, [&]<class Term>(const Term& term, bool present) {
          add_batch<kParts>(sum, term, present, nodes, [&](const Term& own, auto x, auto y) {
            constexpr bool kWindowX = decltype(x)::value, kWindowY = decltype(y)::value;
            if (!kVeils) expected.add<kWindowX, kWindowY>(own, own.amplitude, work.interpolator->probe, work.allowance);
            if constexpr (!kVeils && !kWindowX && !kWindowY) {
              const float power = square(own.amplitude);
              // The vote tells the compiler that the warp stays together.
              const bool will_do = __any_sync(kWholeWarp, warp_sum(power * work.allowance.spare_in_one_rank(own)) > 0);
              if (will_do) expected.excess += power * own.second_rank();
              return will_do;
            }
          });
        });
      });
  const float power = job.powers(exposed_power(sum, *work.interpolator));
  job.apply_shared_factor<1, false>(sum, *work.interpolator, 1);
  sum.fold();
  sum.store<kParts>(work.envelopes, envelope);
  if (threadIdx.x == 0) work.chirps[envelope] = shared.pencil.chirp;
  if (const int which = static_cast<int>(threadIdx.x); which < engine::Watch::kPowers)
    work.watch->add(which, power, envelope, shared.siblings, work.tile_texels());
}

}  // namespace

Kernel kernel_for(const engine::PatchWork& work) {
  return {version_for(work.pass, &patches<1, false>, &patches<1, true>, &patches<2, false>, &patches<2, true>), kWarp,
          kWarp};
}
Kernel kernel_for(const engine::EnvelopeWork& work) {
  return {version_for(work.pass, &envelopes<1, false>, &envelopes<1, true>, &envelopes<2, false>, &envelopes<2, true>),
          kWarp, kWarp};
}

}  // namespace holosum::cuda
