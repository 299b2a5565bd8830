// Patches and envelopes on the CPU: sums of sources on 32 x 32 nodes. maths/node_wave.hpp has the formulas.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/nodes_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/nodes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

/// Sums outer products Y(s) X(t), a batch at a time. Each complex product takes three real ones, by Gauss's rule:
/// with P = sum(yr xr), Q = sum(yi xi) and R = sum((yr + yi) (xr + xi)), it is P - Q + i (R - P - Q).
class NodeSum {
 public:
  explicit NodeSum(Operands operands) : operands_(operands) {}

  template <class NodeWave>
  HWY_INLINE void add(const NodeWave& wave, const Veil& veil, const float (&nodes)[kNodes]) {
    for_each_term(wave, veil, [&](const auto& term) HWY_ATTR { add(term, nodes); });
  }

  template <int kRanks = 2, class NodeWave>
  HWY_INLINE void add(const NodeWave& wave, const float (&nodes)[kNodes]) {
    if (held_ + kRanks > kBatch) multiply();
    NodeValues x;
    NodeValues y;
    for (int i = 0; i < kNodes; ++i) x.set(i, wave.template along_x<true>(nodes[i]));
    for (int i = 0; i < kNodes; ++i) y.set(i, wave.template along_y<true>(nodes[i]));
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors along_x = x.load(i);
      const Phasors along_y = y.load(i);
      put(x_, held_, i, along_x.re, along_x.im);
      put(y_, held_, i, along_y.re, along_y.im);
      if constexpr (kRanks == 1) continue;
      const Vec cross_x = hn::Load(kFloats, x.cross + i);
      const Vec cross_y = hn::Load(kFloats, y.cross + i);
      put(x_, held_ + 1, i, hn::Mul(along_x.re, cross_x), hn::Mul(along_x.im, cross_x));
      put(y_, held_ + 1, i, hn::Neg(hn::Mul(along_y.im, cross_y)), hn::Mul(along_y.re, cross_y));
    }
    held_ += kRanks;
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
  static constexpr int kBatch = 32;
  using Factors = float[3][kBatch][kNodes];

  HWY_INLINE void put(Factors& to, int product, int node, Vec re, Vec im) {
    re = rounded(re, operands_);
    im = rounded(im, operands_);
    hn::Store(re, kFloats, &to[0][product][node]);
    hn::Store(im, kFloats, &to[1][product][node]);
    hn::Store(hn::Add(re, im), kFloats, &to[2][product][node]);
  }

  void multiply() {
    for (int part = 0; part < 3; ++part) {
      for (int row = 0; row < kNodes; row += kPanelRows) {
        for (int column = 0; column < kNodes; column += 2 * kWidth) {
          Vec panel[kPanelRows][2];
          for (int r = 0; r < kPanelRows; ++r) {
            for (int v = 0; v < 2; ++v) panel[r][v] = hn::Load(kFloats, &sums_[part][row + r][column + v * kWidth]);
          }
          multiply_panel(panel, &x_[part][0][row], &y_[part][0][column], kWidth, kNodes, held_);
          for (int r = 0; r < kPanelRows; ++r) {
            for (int v = 0; v < 2; ++v) hn::Store(panel[r][v], kFloats, &sums_[part][row + r][column + v * kWidth]);
          }
        }
      }
    }
    held_ = 0;
  }

  alignas(64) Factors x_, y_;
  alignas(64) float sums_[3][kNodes][kNodes]{};
  int held_ = 0;
  Operands operands_;
};

void sum_patch(const PatchWork& work, int64_t unit, Operands operands) {
  const TileJob& job = work.jobs[unit];
  const TileExtent tile = work.pass.extent(job.tile);
  float nodes[kNodes];
  for (int i = 0; i < kNodes; ++i) nodes[i] = patch_node(i);
  JobSources sources(work, job);
  NodeSum sum(operands);
  const Gauge gauge = *work.pass.gauge;
  for (uint32_t n = 0; n < job.count; ++n) {
    const uint32_t index = sources[n];
    const Wave source = Pass::emitting(work.pass.waves[index], gauge.scale);
    const PatchWave wave = see_from_patch(source, work.pass.space, tile);
    if (wave.window[0].lit() && wave.window[1].lit()) sum.add(wave, work.pass.veil(index, source, tile), nodes);
  }
  Block block;
  sum.finish(block);
  for (int j = 0; j < kNodes; ++j) {
    for (int i = 0; i < kNodes; ++i) work.deliver(job, i, j, {block.at[i][0][j], block.at[i][1][j]}, gauge.gain);
  }
}

void sum_envelope(const EnvelopeWork& work, int64_t unit, Operands operands) {
  const EnvelopeJob job(work, unit);
  const TileExtent& tile = job.tile;
  const auto& nodes = work.interpolator->nodes;
  NodeSum sum(operands);
  const Gauge gauge = *work.pass.gauge;
  ExpectedPower expected{};
  job.for_each_source([&](uint32_t index) HWY_ATTR {
    const Wave source = Pass::emitting(work.pass.waves[index], gauge.scale);
    const EnvelopeWave wave = see_from_pencil(source, work.pass.space, tile, job.pencil.view);
    if (!wave.window[0].lit() || !wave.window[1].lit()) return;
    const Veil veil = work.pass.veil(index, source, tile);
    if (!work.pass.has_veils() && wave.window[0].flat() && wave.window[1].flat() &&
        work.allowance.spare_in_one_rank(wave) > 0) {
      sum.add<1>(wave, nodes);
      expected.excess += square(wave.amplitude) * wave.second_rank();
    } else {
      sum.add(wave, veil, nodes);
    }
    expected.add(wave, wave.amplitude, work.interpolator->probe, work.allowance, veil);
  });
  work.chirps[unit] = job.pencil.chirp;
  Block& block = reinterpret_cast<Block*>(work.envelopes)[unit];
  sum.finish(block);

  const float power = exposed_power(block, *work.interpolator);
  const float values[4] = {power, expected.excess, expected.windowed, expected.unwindowed};
  for (int which = 0; which < Watch::kPowers; ++which)
    work.watch->add(which, values[which % 4], unit, job.chunk.siblings, work.tile_texels());
  apply_shared_factor(block, job.pencil.view, tile, nodes, 0, 1);
  fold(block, operands);
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(sum_patch);
HWY_EXPORT(sum_envelope);

void run_unit(const PatchWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(sum_patch)(work, unit, operands);
}
void run_unit(const EnvelopeWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(sum_envelope)(work, unit, operands);
}

}  // namespace holosum::engine::cpu
#endif
