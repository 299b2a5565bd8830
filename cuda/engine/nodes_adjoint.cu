// The adjoint of patches and envelopes: one warp holds 32 x 32 nodes E, and for each source sums
//
//   v = sum over t of  conj(X(t)) (T0(t) - i cross_x(t) T1(t)),        Tr(t) = sum over s of  cross_y(s)^r conj(Y(s))
//   E(t, s).
//
// The inner sums are a matrix product on tensor cores, whose 16 rows are eight sources' two ranks. Lane 4 g + t has
// source g at the nodes 8 n + 2 t + e, along both axes. core/engine/maths/slopes.hpp has the slopes.
#include "cuda/engine/node_batches.cuh"
#include "cuda/engine/to_nodes.cuh"

namespace holosum::cuda {
namespace {

using engine::NodeSlopes;
using engine::NodeValue;
using engine::Received;

constexpr int kGroup = 8;

/// The slopes need three times the operands, and two parts twice.
template <int kParts, bool kSlopes>
constexpr int kWarpsPerMultiprocessor = kSlopes       ? 8
                                        : kParts == 1 ? 16
                                                      : 10;

/// E, as the b operands of a product over its y nodes.
template <int kParts>
struct Envelope {
  unsigned re[kParts][4][4], im[kParts][4][4];  // [part][x node / 8][y node / 8]

  /// Its rows are x nodes.
  __device__ explicit Envelope(const WarpMatrix& nodes) {
#pragma unroll
    for (int i = 0; i < 16 * kParts; ++i) {
      const int part = i / 16, m = i / 4 % 4, n = i % 4;
      const Complex first = nodes.get(m, n, 0), second = nodes.get(m, n, 1);
      re[part][m][n] = pack(first.re, second.re, part);
      im[part][m][n] = pack(first.im, second.im, part);
    }
  }
};

/// Both ranks of Y, as a operands. The second is small, and needs no low part.
template <int kParts>
struct AlongY {
  unsigned re[kParts][2][4]{}, im[kParts][2][4]{};  // [part][y node / 16]

  __device__ void set(int n, Complex first, Complex second, const __half2& cross) {
    for (int part = 0; part < kParts; ++part) {
      re[part][n / 2][n % 2 * 2] = pack(first.re, second.re, part);
      im[part][n / 2][n % 2 * 2] = pack(first.im, second.im, part);
    }
    re[0][n / 2][n % 2 * 2 + 1] = bits(__floats2half2_rn(first.re, second.re) * cross);
    im[0][n / 2][n % 2 * 2 + 1] = bits(__floats2half2_rn(first.im, second.im) * cross);
  }

  /// T0 and T1 at the lane's two x nodes from 8 m on.
  template <class AnyEnvelope>
  __device__ void sum_columns(const AnyEnvelope& envelope, int m, NodeSlopes::Column (&columns)[2]) const {
    constexpr unsigned kSigns = 0x80008000U;
    float real[4]{}, imaginary[4]{};
    for_each_product<kParts>([&](int p, int q) {
      const auto &their_re = envelope.re[q][m], &their_im = envelope.im[q][m];
#pragma unroll
      for (int k = 0; k < 2; ++k) {
        const auto &own_re = re[p][k], &own_im = im[p][k];
        const unsigned negated[4] = {own_im[0] ^ kSigns, own_im[1] ^ kSigns, own_im[2] ^ kSigns, own_im[3] ^ kSigns};
        multiply_add(real, own_re, their_re[2 * k], their_re[2 * k + 1]);
        multiply_add(imaginary, own_re, their_im[2 * k], their_im[2 * k + 1]);
        multiply_add(real, own_im, their_im[2 * k], their_im[2 * k + 1]);
        multiply_add(imaginary, negated, their_re[2 * k], their_re[2 * k + 1]);
      }
    });
    for (int e = 0; e < 2; ++e) columns[e] = {{real[e], imaginary[e]}, {real[2 + e], imaginary[2 + e]}};
  }
};

/// A lane's nodes. An envelope's are mirrored in pairs, which then share the even and the odd part of each phase.
struct EnvelopeNodes {
  float outer[2], inner[2];

  [[nodiscard]] __device__ float at(int n, int e) const {
    return (n % 2 == 0 ? 1.0F : -1.0F) * (n < 2 ? outer[e] : inner[e]);
  }
};

struct PatchNodes {
  [[nodiscard]] __device__ float at(int n, int e) const { return engine::patch_node(WarpMatrix::column(n, e)); }
};

__device__ Complex phasor_of(const NodeValue& value) { return {__cosf(value.phase), __sinf(value.phase)}; }

/// A lane's share of one source's value.
template <bool kWindowX, bool kWindowY, int kParts, class NodeWave, class Nodes>
__device__ Received<false> receive_value(const NodeWave wave, const Envelope<kParts>& envelope, const Nodes& nodes) {
  AlongY<kParts> y;
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    const NodeValue first = wave.template along_y<kWindowY>(nodes.at(n, 0));
    const NodeValue second = wave.template along_y<kWindowY>(nodes.at(n, 1));
    y.set(n, phasor_of(first) * first.gain, phasor_of(second) * second.gain,
          __floats2half2_rn(first.cross, second.cross));
  }
  Complex total{};
#pragma unroll
  for (int m = 0; m < 4; ++m) {
    NodeSlopes::Column columns[2];
    y.sum_columns(envelope, m, columns);
#pragma unroll
    for (int e = 0; e < 2; ++e) {
      const NodeValue x = wave.template along_x<kWindowX>(nodes.at(m, e));
      const Complex turn = phasor_of(x) * x.gain, sum = NodeSlopes::joined(columns[e], x.cross);
      total = {fmaf(turn.re, sum.re, fmaf(turn.im, sum.im, total.re)),
               fmaf(turn.re, sum.im, fmaf(-turn.im, sum.re, total.im))};
    }
  }
  return {{total}};
}

/// A lane's share of one source's value and slopes.
template <int kParts, class NodeWave, class Nodes>
__device__ Received<true> receive_slopes(const NodeWave wave, const engine::Bearing bearing,
                                         const engine::TileExtent& tile, const Envelope<kParts>& envelope,
                                         const Nodes& nodes) {
  const NodeSlopes finisher = wave.slopes(bearing, tile);
  const auto along = [&](int axis, float t) {
    return axis_slopes(bearing, axis, t * tile.half[axis], wave.window[axis].fade(t, tile.half[axis]));
  };
  AlongY<kParts> plain;
  AlongY<1> sloped[2];
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    NodeValue values[2];
    Complex versions[2][3];
#pragma unroll
    for (int e = 0; e < 2; ++e) {
      values[e] = wave.template along_y<false>(nodes.at(n, e));
      finisher.versions(along(1, nodes.at(n, e)), versions[e]);
      for (Complex& version : versions[e]) version = version * (phasor_of(values[e]) * values[e].gain);
    }
    const __half2 cross = __floats2half2_rn(values[0].cross, values[1].cross);
    plain.set(n, versions[0][0], versions[1][0], cross);
    for (int v = 1; v < 3; ++v) sloped[v - 1].set(n, versions[0][v], versions[1][v], cross);
  }
  Received<true> total{};
#pragma unroll
  for (int m = 0; m < 4; ++m) {
    NodeSlopes::Column columns[3][2];
    plain.sum_columns(envelope, m, columns[0]);
    for (int v = 1; v < 3; ++v) sloped[v - 1].sum_columns(envelope, m, columns[v]);
#pragma unroll
    for (int e = 0; e < 2; ++e) {
      const NodeValue x = wave.template along_x<false>(nodes.at(m, e));
      total = total + finisher.term(phasor_of(x) * x.gain, x.cross, along(0, nodes.at(m, e)),
                                    {columns[0][e], columns[1][e], columns[2][e]});
    }
  }
  return total;
}

template <class NodeWave>
struct Seen {
  NodeWave wave;
  engine::Bearing bearing;  // For the slopes.
};

/// Adds to the totals of each lane's source, where it is `present` and lights the tile.
template <bool kSlopes, int kParts, class NodeWave, class Nodes>
__device__ void receive_batch(const Seen<NodeWave>& seen, uint32_t source, bool present, const engine::TileExtent& tile,
                              const Envelope<kParts>& envelope, const Nodes& nodes, const engine::Totals& totals) {
  __shared__ Seen<NodeWave> staged[kWarp];
  const Batch batch(seen.wave, present);
  __syncwarp();
  staged[batch.place].wave = seen.wave;
  if (kSlopes) staged[batch.place].bearing = seen.bearing;
  __syncwarp();

  // Lane 4 g + t keeps the sum for place 8 t + g.
  Received<kSlopes> kept{};
  const auto for_each_group = [&](auto receive) {
#pragma unroll 1
    for (int group = 0; group * kGroup < batch.count; ++group) {
      const Received<kSlopes> sum = added_across<4>(receive(staged[group * kGroup + threadIdx.x / 4]));
      if (group == threadIdx.x % 4) kept = sum;
    }
  };
  if constexpr (kSlopes) {
    for_each_group(
        [&](const Seen<NodeWave>& own) { return receive_slopes(own.wave, own.bearing, tile, envelope, nodes); });
  } else {
    batch.template with_windows<NodeWave, kParts>([&](auto x, auto y) {
      for_each_group([&](const Seen<NodeWave>& own) {
        return receive_value<decltype(x)::value, decltype(y)::value>(own.wave, envelope, nodes);
      });
    });
  }
  const int keeper = batch.place % kGroup * 4 + batch.place / kGroup;
  for (Complex& part : kept.part)
    part = {__shfl_sync(kWholeWarp, part.re, keeper), __shfl_sync(kWholeWarp, part.im, keeper)};
  if (batch.lit) totals.add(source, kept);
}

template <int kParts, bool kSlopes, bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor<kParts, kSlopes>)
    patches_adjoint(const __grid_constant__ engine::PatchAdjointWork work, const Range range) {
  const Resident resident(range);
  const engine::TileJob job = work.jobs[range.begin + blockIdx.x];
  const engine::TileExtent tile = work.pass.extent(job.tile);
  const float scale = work.pass.gauge->scale;
  WarpMatrix texels;
  WarpMatrix::for_each([&](int m, int n, int e) {
    texels.set(m, n, e, work.pass.read(job.tile, WarpMatrix::row(m), WarpMatrix::column(n, e), scale));
  });
  const Envelope<kParts> envelope(texels);
  engine::JobSources sources(work, job);
  for (uint32_t n = threadIdx.x; n - threadIdx.x < job.count; n += kWarp) {
    const uint32_t source = sources[min(n, job.count - 1)];
    const engine::Wave wave = engine::Pass::receiving(work.pass.waves[source]);
    for_each_round<kVeils>(see_from_patch(wave, work.pass.space, tile), work.pass.veil(source, wave, tile),
                           n < job.count, [&]<class Term>(const Term& term, bool present) {
                             receive_batch<kSlopes>(Seen<Term>{term, bearing_of(wave, tile.centre)}, source, present,
                                                    tile, envelope, PatchNodes{}, work.totals);
                           });
  }
}

template <int kParts, bool kSlopes, bool kVeils>
__global__ void __launch_bounds__(kWarp, kWarpsPerMultiprocessor<kParts, kSlopes>)
    envelopes_adjoint(const __grid_constant__ engine::EnvelopeAdjointWork work, const Range range) {
  __shared__ EnvelopeJob::Shared shared;
  const Resident resident(range);
  const EnvelopeJob job(work, static_cast<int>(range.begin + blockIdx.x), shared);
  WarpMatrix sum = columns_to_nodes<kParts>(work, job.strip_index, shared.pencil.chirp);
  job.apply_shared_factor<0, true>(sum, *work.interpolator, work.shrinking(0));
  const float power = exposed_power(sum, *work.interpolator) / square(work.shrinking(0) * work.shrinking(1));
  const Envelope<kParts> envelope(sum);
  const float* const own = work.interpolator->nodes + WarpMatrix::column(0, 0);
  const EnvelopeNodes nodes{{own[0], own[1]}, {own[16], own[17]}};
  job.for_each_batch<kVeils>(
      [&](const engine::Wave& source) {
        const engine::Wave wave = engine::Pass::receiving(source);
        return Seen<engine::EnvelopeWave>{see_from_pencil(wave, work.pass.space, shared.tile, shared.pencil.view),
                                          bearing_of(wave, shared.tile.centre)};
      },
      [&](const Seen<engine::EnvelopeWave>& seen, const engine::Veil& veil, uint32_t index, bool any) {
        engine::ExpectedPower& expected = shared.expected[threadIdx.x];
        const float nearness = any ? seen.bearing.inverse_r : 0;
        kVeils ? expected.add(seen.wave, nearness, work.interpolator->probe, work.allowance, veil)
               : expected.add(seen.wave, nearness, work.interpolator->probe, work.allowance);
        for_each_round<kVeils>(seen.wave, veil, any, [&]<class Term>(const Term& term, bool present) {
          receive_batch<kSlopes>(Seen<Term>{term, seen.bearing}, index, present, shared.tile, envelope, nodes,
                                 work.totals);
        });
      });
  const float total = job.powers(power);
  const engine::ExpectedPower expected{__shfl_sync(kWholeWarp, total, engine::Watch::kExpected),
                                       __shfl_sync(kWholeWarp, total, engine::Watch::kUnwindowed),
                                       __shfl_sync(kWholeWarp, total, engine::Watch::kOver)};
  if (threadIdx.x == 0) work.watch->add_received(total, expected, blockIdx.x);
}

}  // namespace

Kernel kernel_for(const engine::PatchAdjointWork& work) {
  const auto slopes = work.pass.split ? &patches_adjoint<2, true, false> : &patches_adjoint<1, true, false>;
  const void* const values = version_for(work.pass, &patches_adjoint<1, false, false>, &patches_adjoint<1, false, true>,
                                         &patches_adjoint<2, false, false>, &patches_adjoint<2, false, true>);
  return {work.totals.slopes ? reinterpret_cast<const void*>(slopes) : values, kWarp, kWarp};
}

Kernel kernel_for(const engine::EnvelopeAdjointWork& work) {
  const auto slopes = work.pass.split ? &envelopes_adjoint<2, true, false> : &envelopes_adjoint<1, true, false>;
  const void* const values =
      version_for(work.pass, &envelopes_adjoint<1, false, false>, &envelopes_adjoint<1, false, true>,
                  &envelopes_adjoint<2, false, false>, &envelopes_adjoint<2, false, true>);
  return {work.totals.slopes ? reinterpret_cast<const void*>(slopes) : values, kWarp, kWarp};
}

}  // namespace holosum::cuda
