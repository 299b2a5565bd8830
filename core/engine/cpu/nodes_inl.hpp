// What the CPU's sums on nodes share with their adjoints. Included once per SIMD target, by Highway's convention.
#if defined(HOLOSUM_NODES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOLOSUM_NODES_INL
#undef HOLOSUM_NODES_INL
#else
#define HOLOSUM_NODES_INL
#endif

#include <algorithm>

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

HWY_INLINE const Strip& strip_of(const EnvelopeStep& step, int64_t envelope) {
  return *std::partition_point(step.strips, step.strips + step.strip_count,
                               [&](const Strip& other) { return other.first_envelope + other.count <= envelope; });
}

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

/// Multiplies a block, whose rows are the nodes of `row_axis`, by what a cell's sources share. A `sign` of -1 takes its
/// conjugate.
HWY_INLINE void apply_shared_factor(Block& block, const CellView& cell, const TileExtent& tile,
                                    const float (&nodes)[kNodes], int row_axis, float sign) {
  float stretch[2][kNodes];
  for (int a = 0; a < 2; ++a) {
    for (int i = 0; i < kNodes; ++i) stretch[a][i] = cell.stretch(a, tile, nodes[i]);
  }
  for (int j = 0; j < kNodes; ++j) {
    NodeValues shared;
    for (int i = 0; i < kNodes; ++i) shared.set(i, cell.shared_factor(stretch[row_axis][j], stretch[1 - row_axis][i]));
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors factor = shared.load(i);
      store(times(load(block, j, i), {factor.re, hn::Mul(factor.im, all(sign))}), block, j, i);
    }
  }
}

}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
