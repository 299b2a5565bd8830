// What the CPU's sums on nodes share with their adjoints. Included once per SIMD target, by Highway's convention.
#if defined(HOLOSUM_NODES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOLOSUM_NODES_INL
#undef HOLOSUM_NODES_INL
#else
#define HOLOSUM_NODES_INL
#endif

#include <algorithm>
#include <span>

#include "core/engine/cpu/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {

/// A value at each node of one axis.
struct alignas(64) NodeValues {
  float turns[kNodes], gain[kNodes], cross[kNodes];

  HWY_INLINE void set(int node, const NodeValue& value) {
    turns[node] = value.phase * (1 / kRadiansPerTurn);
    gain[node] = value.gain;
    cross[node] = value.cross;
  }
  [[nodiscard]] HWY_INLINE Phasors load(int node) const {
    const Phasors unit = phasors(hn::Load(kFloats, turns + node));
    const Vec scale = hn::Load(kFloats, gain + node);
    return {hn::Mul(unit.re, scale), hn::Mul(unit.im, scale)};
  }
};

/// A chirp over one block of a tile's texels.
struct alignas(64) BlockChirp {
  float re[kNodes], im[kNodes];

  template <class TexelAt>
  HWY_INLINE BlockChirp(Chirp chirp, TexelAt texel_at, int tile_size) {
    for (int i = 0; i < kNodes; ++i) re[i] = chirp.turns(texel_at(i), tile_size);
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors turn = phasors(hn::Load(kFloats, re + i));
      hn::Store(turn.re, kFloats, re + i);
      hn::Store(turn.im, kFloats, im + i);
    }
  }
};

/// Makes rows i and i + 8, whose nodes mirror each other, their sum and their difference times `gain`, and rounds them.
template <int kLength>
HWY_INLINE void fold(float* rows, float gain, Operands operands) {
  for (int pair = 0; pair < kNodes / 2; ++pair) {
    float *const first = rows + (pair + pair / 8 * 8) * kLength, *const second = first + 8 * kLength;
    for (int i = 0; i < kLength; i += kWidth) {
      const Vec a = hn::Load(kFloats, first + i), b = hn::Load(kFloats, second + i);
      hn::Store(rounded(hn::Mul(hn::Add(a, b), all(gain)), operands), kFloats, first + i);
      hn::Store(rounded(hn::Mul(hn::Sub(a, b), all(gain)), operands), kFloats, second + i);
    }
  }
}
HWY_INLINE void fold(Block& block, Operands operands) { fold<2 * kNodes>(&block.at[0][0][0], 1, operands); }

/// One envelope's chunk and tile.
struct EnvelopeJob {
  const EnvelopeStep& step;
  const Strip& strip;
  Chunk chunk;
  TileExtent tile;
  SeenPencil pencil;

  HWY_INLINE EnvelopeJob(const EnvelopeStep& of, int64_t envelope)
      : step(of),
        strip(
            *std::partition_point(of.strips, of.strips + of.strip_count,
                                  [&](const Strip& other) { return other.first_envelope + other.count <= envelope; })),
        chunk(find_chunk(static_cast<uint32_t>(strip.skip + envelope - strip.first_envelope))),
        tile(step.pass.extent(strip.tile)),
        pencil(step.see(strip, chunk)) {}

  /// visit(index) for each of its sorted sources.
  template <class Visit>
  HWY_INLINE void for_each_source(Visit visit) const {
    const PencilTables& tables = step.pencils;
    const Tier& tier = tables.tiers[strip.tier];
    uint32_t passed = 0;
    for (const Layer& layer : std::span(tables.layers + tier.first_layer, tier.layers)) {
      const CellBox box(layer, tables.lines[chunk.line], tables.lines[strip.row]);
      for (int row = 0; row < box.rows; ++row) {
        const SourceRun run = box.run(tables.cell_starts, row);
        const uint32_t end = std::min(passed + run.count, chunk.skip + chunk.count);
        for (uint32_t n = std::max(passed, chunk.skip); n < end; ++n) visit(run.first + n - passed);
        passed += run.count;
      }
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Chunk find_chunk(uint32_t n) const {
    const uint32_t most = step.pencils.tiers[strip.tier].job_sources;
    for (int i = 0;; ++i) {
      const uint32_t sources = step.pencils.counts[strip.first_pencil + i];
      if (n < ceil_div(sources, most)) return Chunk::of(strip.first_column + i, sources, most, n);
      n -= ceil_div(sources, most);
    }
  }
};

HWY_INLINE float exposed_power(const Block& block, const Interpolator& interpolator) {
  Vec total = all(0);
  for (int j = 0; j < kNodes; ++j) {
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors value = load(block, j, i);
      const Vec share = hn::Mul(hn::LoadU(kFloats, interpolator.exposure + i), all(interpolator.exposure[j]));
      total = hn::MulAdd(share, hn::MulAdd(value.re, value.re, hn::Mul(value.im, value.im)), total);
    }
  }
  return hn::ReduceSum(kFloats, total);
}

/// Multiplies a block, whose rows are the nodes of `row_axis`, by what a pencil's sources share. A `sign` of -1 takes
/// its conjugate.
HWY_INLINE void apply_shared_factor(Block& block, const PencilView& pencil, const TileExtent& tile,
                                    const float (&nodes)[kNodes], int row_axis, float sign) {
  SharedPath paths[2][kNodes];
  for (int a = 0; a < 2; ++a) {
    for (int i = 0; i < kNodes; ++i) paths[a][i] = pencil.path(a, tile, nodes[i]);
  }
  for (int j = 0; j < kNodes; ++j) {
    NodeValues shared;
    for (int i = 0; i < kNodes; ++i) shared.set(i, shared_factor(paths[row_axis][j], paths[1 - row_axis][i], pencil.r));
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors factor = shared.load(i);
      store(times(load(block, j, i), {factor.re, hn::Mul(factor.im, all(sign))}), block, j, i);
    }
  }
}

}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
