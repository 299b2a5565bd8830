// Patches and envelopes on the CPU: sums of sources on 32 x 32 nodes. maths/node_wave.hpp has the formulas.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/nodes_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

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

/// Sums outer products Y(s) X(t), a batch at a time. Each complex product takes three real ones, by Gauss's rule:
/// with P = sum(yr xr), Q = sum(yi xi) and R = sum((yr + yi) (xr + xi)), it is P - Q + i (R - P - Q).
class NodeSum {
 public:
  template <class NodeWave>
  HWY_INLINE void add(const NodeWave& wave, const float (&nodes)[kNodes]) {
    NodeValues x;
    NodeValues y;
    for (int i = 0; i < kNodes; ++i) x.set(i, wave.template along_x<true>(nodes[i]));
    for (int i = 0; i < kNodes; ++i) y.set(i, wave.template along_y<true>(nodes[i]));
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors along_x = x.load(i);
      const Phasors along_y = y.load(i);
      const Vec cross_x = hn::Load(kFloats, x.cross + i);
      const Vec cross_y = hn::Load(kFloats, y.cross + i);
      put(x_, ranks_, i, along_x.re, along_x.im);
      put(y_, ranks_, i, along_y.re, along_y.im);
      put(x_, ranks_ + 1, i, hn::Mul(along_x.re, cross_x), hn::Mul(along_x.im, cross_x));
      put(y_, ranks_ + 1, i, hn::Neg(hn::Mul(along_y.im, cross_y)), hn::Mul(along_y.re, cross_y));
    }
    ranks_ += 2;
    if (ranks_ == kRanks) multiply();
  }

  /// Rows are x nodes.
  HWY_INLINE void finish(Block& out) {
    multiply();
    for (int j = 0; j < kNodes; ++j) {
      for (int i = 0; i < kNodes; ++i) {
        out.at[j][0][i] = sums_[0][j][i] - sums_[1][j][i];
        out.at[j][1][i] = sums_[2][j][i] - sums_[0][j][i] - sums_[1][j][i];
      }
    }
  }

 private:
  static constexpr int kRanks = 32;
  using Operands = float[3][kRanks][kNodes];

  static HWY_INLINE void put(Operands& to, int rank, int node, Vec re, Vec im) {
    hn::Store(re, kFloats, &to[0][rank][node]);
    hn::Store(im, kFloats, &to[1][rank][node]);
    hn::Store(hn::Add(re, im), kFloats, &to[2][rank][node]);
  }

  void multiply() {
    for (int part = 0; part < 3; ++part) {
      for (int row = 0; row < kNodes; row += kPanelRows) {
        for (int column = 0; column < kNodes; column += 2 * kWidth) {
          Vec panel[kPanelRows][2];
          for (int r = 0; r < kPanelRows; ++r) {
            for (int v = 0; v < 2; ++v) panel[r][v] = hn::Load(kFloats, &sums_[part][row + r][column + v * kWidth]);
          }
          multiply_panel(panel, &x_[part][0][row], &y_[part][0][column], kWidth, kNodes, ranks_);
          for (int r = 0; r < kPanelRows; ++r) {
            for (int v = 0; v < 2; ++v) hn::Store(panel[r][v], kFloats, &sums_[part][row + r][column + v * kWidth]);
          }
        }
      }
    }
    ranks_ = 0;
  }

  alignas(64) Operands x_, y_;
  alignas(64) float sums_[3][kNodes][kNodes]{};
  int ranks_ = 0;
};

void sum_patch(const PatchWork& work, int64_t unit) {
  const TileJob& job = work.jobs[unit];
  const TileFrame tile = work.pass.frame(job.tile);
  float nodes[kNodes];
  for (int i = 0; i < kNodes; ++i) nodes[i] = patch_node(i);
  JobSources sources(work, job);
  NodeSum sum;
  for (uint32_t n = 0; n < job.count; ++n) {
    const PatchWave wave = see_from_patch(work.pass.waves[sources[n]], work.pass.space, tile);
    if (wave.window[0].lit() && wave.window[1].lit()) sum.add(wave, nodes);
  }
  Block block;
  sum.finish(block);
  for (int j = 0; j < kNodes; ++j) {
    for (int i = 0; i < kNodes; ++i) work.deliver(job, i, j, {block.at[i][0][j], block.at[i][1][j]});
  }
}

void sum_envelope(const EnvelopeWork& work, int64_t unit) {
  const Strip& strip = *std::partition_point(work.strips, work.strips + work.strip_count, [&](const Strip& other) {
    return other.first_envelope + other.count <= unit;
  });
  const Chunk& chunk = work.chunks[strip.first_chunk + unit - strip.first_envelope];
  const TileFrame tile = work.pass.frame(strip.tile);
  const CellView cell = view_cell(work.tables[0].lines[chunk.line], work.tables[1].lines[strip.line], tile);
  const auto& nodes = work.interpolator->nodes;
  NodeSum sum;
  for (uint32_t n = 0; n < chunk.count; ++n) {
    const EnvelopeWave wave = see_from_cell(work.pass.waves[chunk.first + n], work.pass.space, tile, cell);
    if (wave.window[0].lit() && wave.window[1].lit()) sum.add(wave, nodes);
  }
  Block& block = reinterpret_cast<Block*>(work.envelopes)[unit];
  sum.finish(block);

  float stretch[2][kNodes];
  for (int a = 0; a < 2; ++a) {
    for (int i = 0; i < kNodes; ++i) stretch[a][i] = cell.stretch(a, tile, nodes[i]);
  }
  for (int j = 0; j < kNodes; ++j) {
    NodeValues shared;
    for (int i = 0; i < kNodes; ++i) shared.set(i, cell.shared_factor(stretch[0][j], stretch[1][i]));
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors factor = shared.load(i);
      const Vec re = hn::Load(kFloats, &block.at[j][0][i]);
      const Vec im = hn::Load(kFloats, &block.at[j][1][i]);
      hn::Store(hn::NegMulAdd(im, factor.im, hn::Mul(re, factor.re)), kFloats, &block.at[j][0][i]);
      hn::Store(hn::MulAdd(im, factor.re, hn::Mul(re, factor.im)), kFloats, &block.at[j][1][i]);
    }
  }
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(sum_patch);
HWY_EXPORT(sum_envelope);

void run_unit(const PatchWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_patch)(work, unit); }
void run_unit(const EnvelopeWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_envelope)(work, unit); }

}  // namespace holosum::engine::cpu
#endif
