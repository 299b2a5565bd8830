// What the sums on nodes share with their adjoints. One warp takes its sources 32 at a time.
#pragma once

#include "cuda/engine/async_copy.cuh"
#include "cuda/engine/fragments.cuh"
#include "cuda/engine/pencil_sources.cuh"

namespace holosum::cuda {

/// Where a lane's wave goes in a batch, so that the lit ones come first and in order, and which windows they need.
struct Batch {
  template <class NodeWave>
  __device__ Batch(const NodeWave& wave, bool present) : lit(present && wave.window[0].lit() && wave.window[1].lit()) {
    const unsigned votes = __ballot_sync(kWholeWarp, lit);
    const int before = __popc(votes & ((1U << threadIdx.x) - 1));
    count = __popc(votes);
    place = lit ? before : count + static_cast<int>(threadIdx.x) - before;
    window_x = __any_sync(kWholeWarp, lit && !wave.window[0].flat());
    window_y = __any_sync(kWholeWarp, lit && !wave.window[1].flat());
  }

  /// body(x, y), with both windows as compile-time constants. Terms and split operands get one version, to spare the
  /// instruction cache.
  template <class NodeWave, int kParts, class Body>
  __device__ void with_windows(Body body) const {
    if constexpr (!engine::kIsTerm<NodeWave> && kParts == 1) {
      if (!window_x && !window_y) return body(std::false_type{}, std::false_type{});
      if (!window_y) return body(std::true_type{}, std::false_type{});
      if (!window_x) return body(std::false_type{}, std::true_type{});
    }
    body(std::true_type{}, std::true_type{});
  }

  bool lit, window_x, window_y;
  int count, place;
};

/// for_each_term() for a whole warp: take(wave, present), in as many rounds as any lane needs.
template <bool kVeils, class NodeWave, class Take>
__device__ void for_each_round(NodeWave wave, engine::Veil veil, bool present, Take take) {
  if constexpr (kVeils) {
    present = present && wave.window[0].lit() && wave.window[1].lit();
    while (__any_sync(kWholeWarp, present && veil.has_terms())) {
      const bool has_term = present && veil.has_terms();
      take(engine::Veiled<NodeWave>{wave, veil.take_term()}, has_term);
    }
    wave.amplitude *= veil.level();
    present = present && veil.level() > 0;
  }
  take(wave, present);
}

/// This lane's part of the mean power, by Interpolator::exposure.
__device__ inline float exposed_power(const WarpMatrix& nodes, const engine::Interpolator& interpolator) {
  float alike[2][4]{};  // The shares are mirrored as the nodes are.
  WarpMatrix::for_each([&](int m, int n, int e) {
    const Complex node = nodes.get(m, n, e);
    float& power = alike[m / 2][n / 2 * 2 + e];
    power = fmaf(node.re, node.re, fmaf(node.im, node.im, power));
  });
  const float outer = interpolator.exposure[WarpMatrix::row(0)], inner = interpolator.exposure[WarpMatrix::row(2)];
  float total = 0;
  for (int i = 0; i < 4; ++i)
    total += interpolator.exposure[WarpMatrix::column(i / 2 * 2, i % 2)] * (outer * alike[0][i] + inner * alike[1][i]);
  return total;
}

/// One envelope's chunk and tile. What is the same for the whole warp waits in shared memory, and leaves the registers
/// to the products.
class EnvelopeJob {
 public:
  struct Shared {
    engine::Wave next[kWarp];
    uint32_t next_index[kWarp];
    PencilSources sources;
    engine::TileExtent tile;
    engine::SeenPencil pencil;
    float scale;
    int siblings;
    engine::ExpectedPower expected[kWarp];
  };

  __device__ EnvelopeJob(const engine::EnvelopeStep& step, int envelope, Shared& shared)
      : strip_index(find_strip(step, envelope)), step_(step), shared_(shared) {
    const engine::Strip strip = step.strips[strip_index];
    const engine::Chunk chunk = find_chunk(step.pencils, strip, envelope);
    count_ = static_cast<int>(chunk.count);
    shared.sources.start(step.pencils, strip, chunk);
    fetch(static_cast<int>(threadIdx.x));
    shared.expected[threadIdx.x] = {};
    if (threadIdx.x == 0) {
      shared.tile = step.pass.extent(strip.tile);
      shared.pencil = step.see(strip, chunk);
      shared.scale = step.pass.gauge->scale;
      shared.siblings = chunk.siblings;
    }
    __syncwarp();
  }

  /// take(see(wave), veil, its index, present) for each lane's sources, of which the last few may not be present. The
  /// next ones are on their way from memory while `take` runs.
  template <bool kVeils, class See, class Take>
  __device__ void for_each_batch(See see, Take take) const {
    for (int first = 0; first < count_; first += kWarp) {
      const int n = first + static_cast<int>(threadIdx.x);
      await_copies<0>();
      const uint32_t index = shared_.next_index[threadIdx.x];
      const auto seen = see(shared_.next[threadIdx.x]);
      const engine::Veil veil =
          kVeils ? step_.pass.veil(index, shared_.next[threadIdx.x], shared_.tile) : engine::Veil::none();
      if (first + kWarp < count_) fetch(n + kWarp);
      take(seen, veil, index, n < count_);
    }
  }

  /// Adds up the lanes' parts of the four values of a Watch, all at once. Lane i gets value i % 4.
  [[nodiscard]] __device__ float powers(float exposed) const {
    const auto trade = [](float lower, float upper, unsigned apart) {
      const bool is_upper = (threadIdx.x & apart) != 0;
      return (is_upper ? upper : lower) + __shfl_xor_sync(kWholeWarp, is_upper ? lower : upper, apart);
    };
    const engine::ExpectedPower expected = shared_.expected[threadIdx.x];
    float total = trade(trade(exposed, expected.excess, 1), trade(expected.windowed, expected.unwindowed, 1), 2);
    for (int apart = 4; apart < kWarp; apart *= 2) total += __shfl_xor_sync(kWholeWarp, total, apart);
    return total;
  }

  /// Multiplies the nodes by what the pencil's sources share, or by its conjugate. Rows are the nodes of `kRowAxis`.
  template <int kRowAxis, bool kConjugate>
  __device__ void apply_shared_factor(WarpMatrix& nodes, const engine::Interpolator& interpolator, float gain) const {
    const float node = interpolator.nodes[threadIdx.x];
    const engine::PencilView& pencil = shared_.pencil.view;
    const engine::SharedPath own_row = pencil.path(kRowAxis, shared_.tile, node);
    const engine::SharedPath own_column = pencil.path(1 - kRowAxis, shared_.tile, node);
    const auto from = [](engine::SharedPath path, int lane) {
      return engine::SharedPath{__shfl_sync(kWholeWarp, path.stretch, lane),
                                __shfl_sync(kWholeWarp, path.quartic, lane)};
    };
    engine::SharedPath rows[4], columns[4][2];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      rows[i] = from(own_row, WarpMatrix::row(i));
      for (int e = 0; e < 2; ++e) columns[i][e] = from(own_column, WarpMatrix::column(i, e));
    }
    const float r = pencil.r;
    WarpMatrix::for_each([&](int m, int n, int e) {
      const engine::NodeValue factor = shared_factor(rows[m], columns[n][e], r);
      const float sine = __sinf(factor.phase);
      const Complex turn{__cosf(factor.phase), kConjugate ? -sine : sine};
      nodes.set(m, n, e, nodes.get(m, n, e) * (turn * (factor.gain * gain)));
    });
  }

  const int strip_index;

 private:
  __device__ void fetch(int n) const {
    const uint32_t index = shared_.sources.find(step_.pencils.cell_starts, min(n, count_ - 1));
    shared_.next_index[threadIdx.x] = index;
    const auto* const from = reinterpret_cast<const float4*>(step_.pass.waves + index);
    for (int i = 0; i < 2; ++i) start_copy(reinterpret_cast<float4*>(shared_.next + threadIdx.x)[i], from[i]);
    end_copy_group();
  }

  int count_;
  const engine::EnvelopeStep& step_;
  Shared& shared_;
};

}  // namespace holosum::cuda
