// The adjoint of patches and envelopes on the CPU: from texels to nodes, and from nodes to sources.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/adjoint_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/nodes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

static_assert(sizeof(Block) == EnvelopeAdjointStep::kStagedBytes);

void transpose(const Block& in, Block& out, float factor = 1) {
  for (int row = 0; row < kNodes; ++row) {
    for (int part = 0; part < 2; ++part) {
      for (int column = 0; column < kNodes; ++column) out.at[row][part][column] = factor * in.at[column][part][row];
    }
  }
}

/// Rows are y.
void read_texels(const Pass& pass, const int (&tile)[2], int column, int row, Block& out) {
  const float scale = pass.gauge->scale;
  for (int j = 0; j < kNodes; ++j) {
    for (int i = 0; i < kNodes; ++i) {
      const Complex value = pass.read(tile, column + i, row + j, scale);
      out.at[j][0][i] = value.re;
      out.at[j][1][i] = value.im;
    }
  }
}

/// out(n, node) = the sum over an axis's texels of  weights(texel, node) conj(chirp(texel)) in(texel, n), shrunk.
void to_nodes(const EnvelopeAdjointStep& step, int axis, const Block* in, Chirp chirp, Operands operands, Block& out) {
  Block sum{};
  for (int block = 0; block < step.blocks(axis); ++block) {
    const BlockChirp turns(chirp, [&](int i) HWY_ATTR { return block * kNodes + i; }, step.pass.tiling[axis].size);
    Block plain;
    for (int texel = 0; texel < kNodes; ++texel) {
      const Phasors turn{all(turns.re[texel]), all(turns.im[texel])};
      for (int n = 0; n < kNodes; n += kWidth) store(times_conjugate(load(in[block], texel, n), turn), plain, texel, n);
    }
    round_all(plain, operands);
    const auto* const weights = reinterpret_cast<const float*>(step.staged_block(axis * step.blocks(0) + block));
    for (int node = 0; node < kNodes; node += kPanelRows) {
      for (int n = 0; n < kNodes; n += kWidth) {
        Vec panel[kPanelRows][2];
        for (int r = 0; r < kPanelRows; ++r) {
          for (int part = 0; part < 2; ++part) panel[r][part] = hn::Load(kFloats, &sum.at[node + r][part][n]);
        }
        multiply_panel(panel, weights + node, &plain.at[0][0][n], kNodes, 2 * kNodes, kNodes);
        for (int r = 0; r < kPanelRows; ++r) store({panel[r][0], panel[r][1]}, sum, node + r, n);
      }
    }
  }
  transpose(sum, out, step.shrinking(axis));
}

/// Sums conj(Y(s)) conj(X(t)) E(t, s) for one source after another. As in NodeSum, each complex product takes three
/// real ones.
class NodeReceiver {
 public:
  /// The envelope's rows are y nodes.
  NodeReceiver(Block& envelope, const float (&nodes)[kNodes], const TileExtent& tile, const Totals& totals,
               Operands operands)
      : nodes_(nodes), tile_(tile), totals_(totals), operands_(operands) {
    round_all(envelope, operands);
    for (int j = 0; j < kNodes; ++j) {
      for (int i = 0; i < kNodes; i += kWidth) put(envelope_[j], i, load(envelope, j, i));
    }
  }

  /// `source` is what `wave` was seen from.
  template <class NodeWave>
  HWY_INLINE void receive(const NodeWave& wave, const Veil& veil, const Wave& source, uint32_t index) const {
    if (!wave.window[0].lit() || !wave.window[1].lit()) return;
    if (totals_.slopes) return totals_.add(index, slopes(wave, bearing_of(source, tile_.centre)));
    for_each_term(wave, veil, [&](const auto& term) HWY_ATTR { totals_.add(index, value(term)); });
  }

 private:
  using Line = float[3][kNodes];  // The real parts, the imaginary ones, and their sums.

  /// Both ranks of each column's sum.
  struct alignas(64) Columns {
    float at[2][2][kNodes];  // [rank][part]

    [[nodiscard]] HWY_INLINE NodeSlopes::Column operator[](int i) const {
      return {{at[0][0][i], at[0][1][i]}, {at[1][0][i], at[1][1][i]}};
    }
  };

  static HWY_INLINE void put(Line& to, int node, Phasors value) {
    hn::Store(value.re, kFloats, &to[0][node]);
    hn::Store(value.im, kFloats, &to[1][node]);
    hn::Store(hn::Add(value.re, value.im), kFloats, &to[2][node]);
  }

  /// `along_y(node)` gives a vector of Y, whose second rank has the factor `cross`.
  template <class AlongY>
  HWY_INLINE void sum_columns(AlongY along_y, const float* cross, Columns& out) const {
    alignas(64) Line y[2];
    for (int i = 0; i < kNodes; i += kWidth) {
      const Phasors first = along_y(i);
      const Vec re = rounded(first.re, operands_), im = rounded(hn::Neg(first.im), operands_);
      const Vec factor = hn::Load(kFloats, cross + i);
      put(y[0], i, {re, im});
      put(y[1], i, {rounded(hn::Mul(re, factor), operands_), rounded(hn::Mul(im, factor), operands_)});
    }
    for (int column = 0; column < kNodes; column += 2 * kWidth) {
      Vec sums[2][3][2];
      for (auto& rank : sums) {
        for (auto& part : rank) part[0] = part[1] = all(0);
      }
      for (int j = 0; j < kNodes; ++j) {
        for (int part = 0; part < 3; ++part) {
          for (int v = 0; v < 2; ++v) {
            const Vec row = hn::Load(kFloats, &envelope_[j][part][column + v * kWidth]);
            for (int rank = 0; rank < 2; ++rank) {
              sums[rank][part][v] = hn::MulAdd(all(y[rank][part][j]), row, sums[rank][part][v]);
            }
          }
        }
      }
      for (int rank = 0; rank < 2; ++rank) {
        for (int v = 0; v < 2; ++v) {
          const Vec p = sums[rank][0][v], q = sums[rank][1][v];
          hn::Store(hn::Sub(p, q), kFloats, &out.at[rank][0][column + v * kWidth]);
          hn::Store(hn::Sub(hn::Sub(sums[rank][2][v], p), q), kFloats, &out.at[rank][1][column + v * kWidth]);
        }
      }
    }
  }

  template <class NodeWave>
  [[nodiscard]] HWY_INLINE Received<false> value(const NodeWave& wave) const {
    NodeValues x;
    NodeValues y;
    for (int i = 0; i < kNodes; ++i) x.set(i, wave.template along_x<true>(nodes_[i]));
    for (int i = 0; i < kNodes; ++i) y.set(i, wave.template along_y<true>(nodes_[i]));
    Columns columns;
    sum_columns([&](int node) HWY_ATTR { return y.load(node); }, y.cross, columns);
    Phasors total{all(0), all(0)};
    for (int i = 0; i < kNodes; i += kWidth) {
      const auto sum = [&](int rank, int part) HWY_ATTR { return hn::Load(kFloats, &columns.at[rank][part][i]); };
      const Vec cross = hn::Load(kFloats, x.cross + i);
      const Phasors joined{hn::MulAdd(cross, sum(1, 1), sum(0, 0)), hn::NegMulAdd(cross, sum(1, 0), sum(0, 1))};
      const Phasors term = times_conjugate(joined, x.load(i));
      total = {hn::Add(total.re, term.re), hn::Add(total.im, term.im)};
    }
    return {{{hn::ReduceSum(kFloats, total.re), hn::ReduceSum(kFloats, total.im)}}};
  }

  template <class NodeWave>
  [[nodiscard]] HWY_INLINE Received<true> slopes(const NodeWave wave, const Bearing bearing) const {
    const NodeSlopes finisher = wave.slopes(bearing, tile_);
    const auto along = [&, tile = tile_](int axis, float t) HWY_ATTR {
      return axis_slopes(bearing, axis, t * tile.half[axis], wave.window[axis].fade(t, tile.half[axis]));
    };
    NodeValues x;
    NodeValues y;
    Block rows;  // Only four are used: the three versions' factors, and X.
    for (int i = 0; i < kNodes; ++i) x.set(i, wave.template along_x<false>(nodes_[i]));
    for (int i = 0; i < kNodes; ++i) y.set(i, wave.template along_y<false>(nodes_[i]));
    for (int i = 0; i < kNodes; ++i) {
      Complex factors[3];
      finisher.versions(along(1, nodes_[i]), factors);
      for (int version = 0; version < 3; ++version) {
        rows.at[version][0][i] = factors[version].re;
        rows.at[version][1][i] = factors[version].im;
      }
    }
    Columns columns[3];
    for (int version = 0; version < 3; ++version) {
      sum_columns([&](int node) HWY_ATTR { return times(y.load(node), load(rows, version, node)); }, y.cross,
                  columns[version]);
    }
    for (int i = 0; i < kNodes; i += kWidth) store(x.load(i), rows, 3, i);
    LaneTotals<kNodes> totals;
    for (int i = 0; i < kNodes; ++i) {
      totals.add(i, finisher.term({rows.at[3][0][i], rows.at[3][1][i]}, x.cross[i], along(0, nodes_[i]),
                                  {columns[0][i], columns[1][i], columns[2][i]}));
    }
    return totals.total();
  }

  alignas(64) Line envelope_[kNodes];
  const float (&nodes_)[kNodes];
  const TileExtent& tile_;
  const Totals& totals_;
  Operands operands_;
};

void receive_patch(const PatchAdjointWork& work, int64_t unit, Operands operands) {
  const TileJob& job = work.jobs[unit];
  const TileExtent tile = work.pass.extent(job.tile);
  float nodes[kNodes];
  for (int i = 0; i < kNodes; ++i) nodes[i] = patch_node(i);
  Block texels;
  read_texels(work.pass, job.tile, 0, 0, texels);
  const NodeReceiver receiver(texels, nodes, tile, work.totals, operands);
  JobSources sources(work, job);
  for (uint32_t n = 0; n < job.count; ++n) {
    const uint32_t index = sources[n];
    const Wave source = Pass::receiving(work.pass.waves[index]);
    receiver.receive(see_from_patch(source, work.pass.space, tile), work.pass.veil(index, source, tile), source, index);
  }
}

void stage(const StagingWork& work, int64_t unit, Operands operands) {
  const auto index = static_cast<int>(unit);
  if (index < work.weight_blocks()) {
    auto* const weights = reinterpret_cast<float*>(work.staged_block(unit));
    std::copy_n(work.weights_of(index), kNodes * kNodes, weights);
    return round_all(weights, kNodes * kNodes, operands);
  }
  const StagingWork::Texels from = work.texels(index);
  read_texels(work.pass, from.tile, from.column, from.row, *reinterpret_cast<Block*>(work.staged_block(unit)));
}

void from_texels(const FromTexelsWork& work, int64_t unit, Operands operands) {
  const FromTexelsWork::Unit job = work.locate(static_cast<unsigned>(unit));
  Block& out = reinterpret_cast<Block*>(work.columns)[job.output];
  to_nodes(work, 1, reinterpret_cast<const Block*>(work.staged_block(job.input)), job.chirp, operands, out);
  round_all(out, operands);
}

void receive_envelope(const EnvelopeAdjointWork& work, int64_t unit, Operands operands) {
  const EnvelopeJob job(work, unit);
  const TileExtent& tile = job.tile;
  const auto& nodes = work.interpolator->nodes;
  Block envelope;
  to_nodes(work, 0, reinterpret_cast<const Block*>(work.columns) + (&job.strip - work.strips) * work.blocks(0),
           job.pencil.chirp, operands, envelope);
  apply_shared_factor(envelope, job.pencil.view, tile, nodes, 1, -1);
  const float power = exposed_power(envelope, *work.interpolator) / square(work.shrinking(0) * work.shrinking(1));
  const NodeReceiver receiver(envelope, nodes, tile, work.totals, operands);
  ExpectedPower expected{};
  job.for_each_source([&](uint32_t index) HWY_ATTR {
    const Wave source = Pass::receiving(work.pass.waves[index]);
    const EnvelopeWave wave = see_from_pencil(source, work.pass.space, tile, job.pencil.view);
    const Veil veil = work.pass.veil(index, source, tile);
    receiver.receive(wave, veil, source, index);
    expected.add(wave, wave.amplitude / source.amplitude, work.interpolator->probe, work.allowance, veil);
  });
  work.watch->add_received(power, expected, unit);
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(receive_patch);
HWY_EXPORT(stage);
HWY_EXPORT(from_texels);
HWY_EXPORT(receive_envelope);

void run_unit(const PatchAdjointWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(receive_patch)(work, unit, operands);
}
void run_unit(const StagingWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(stage)(work, unit, operands);
}
void run_unit(const FromTexelsWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(from_texels)(work, unit, operands);
}
void run_unit(const EnvelopeAdjointWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(receive_envelope)(work, unit, operands);
}

}  // namespace holosum::engine::cpu
#endif
