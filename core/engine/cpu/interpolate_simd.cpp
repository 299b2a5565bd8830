// From nodes to texels on the CPU, one axis at a time:  out(texel, n) = sum of chirp(texel) weights(texel, node)
// in(node, n).
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/interpolate_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/nodes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

constexpr int kHalf = kNodes / 2;

class BlockSum {
 public:
  /// The weights are those of the first half of a folded block.
  BlockSum(const float* weights, Operands operands) {
    for (int texel = 0; texel < kHalf; ++texel) {
      for (int node = 0; node < kNodes; ++node) by_node_[node][texel] = weights[texel * kNodes + node];
    }
    fold<kNodes>(&by_node_[0][0], 0.5F, operands);
  }

  void add(const Block& in, const BlockChirp& chirp) {
    for (int texel = 0; texel < kHalf; texel += kPanelRows) {
      for (int n = 0; n < kNodes; n += kWidth) {
        Vec panel[kPanelRows][2], odd[kPanelRows][2];
        const auto add_part = [&](int first) HWY_ATTR {
          for (const int node : {first, first + kHalf})
            multiply_panel(panel, &by_node_[node][texel], &in.at[node][0][n], kNodes, 2 * kNodes, 8);
        };
        for (auto& row : panel) row[0] = row[1] = all(0);
        add_part(8);
        for (int i = 0; i < 2 * kPanelRows; ++i) odd[i / 2][i % 2] = panel[i / 2][i % 2];
        add_part(0);
        for (int r = 0; r < kPanelRows; ++r) {
          add_turned(texel + r, n, panel[r][0], panel[r][1], chirp);
          add_turned(kHalf + texel + r, n, hn::NegMulAdd(all(2), odd[r][0], panel[r][0]),
                     hn::NegMulAdd(all(2), odd[r][1], panel[r][1]), chirp);
        }
      }
    }
  }

  [[nodiscard]] Complex at(int texel, int n) const { return {sum_.at[texel][0][n], sum_.at[texel][1][n]}; }

 private:
  HWY_INLINE void add_turned(int texel, int n, Vec re, Vec im, const BlockChirp& chirp) {
    const Vec cosine = all(chirp.re[texel]), sine = all(chirp.im[texel]);
    const Phasors before = load(sum_, texel, n);
    store({hn::NegMulAdd(sine, im, hn::MulAdd(cosine, re, before.re)),
           hn::MulAdd(sine, re, hn::MulAdd(cosine, im, before.im))},
          sum_, texel, n);
  }

  Block sum_{};
  alignas(64) float by_node_[kNodes][kNodes]{};
};

/// deliver(job, block, sum) for each block of the unit.
template <class AxisWork, class Deliver>
HWY_INLINE void interpolate(const AxisWork& work, int64_t unit, Operands operands, Deliver deliver) {
  constexpr int kAxis = AxisWork::kAxis;
  const Interpolation job = work.locate(static_cast<unsigned>(unit));
  const Block* const input = reinterpret_cast<const Block*>(work.input()) + job.input;
  const int end = std::min(job.first_block + work.together[kAxis], work.blocks(kAxis));
  for (int block = job.first_block; block < end; ++block) {
    BlockSum sum(work.weights[kAxis] + block * kHalf * kNodes, operands);
    int texels[kNodes];
    for (int i = 0; i < kNodes; ++i) texels[i] = work.pass.tiling[kAxis].folded(block, i);
    for (int i = 0; i < job.terms; ++i) {
      sum.add(input[i * job.stride], {work.chirp(job.first_term + i), [&](int k) HWY_ATTR { return texels[k]; },
                                      work.pass.tiling[kAxis].size});
    }
    deliver(job, block, sum);
  }
}

void to_columns(const ColumnWork& work, int64_t unit, Operands operands) {
  interpolate(work, unit, operands, [&](const Interpolation& job, int block, const BlockSum& sum) HWY_ATTR {
    Block& out = reinterpret_cast<Block*>(work.columns)[job.output + block];
    for (int node = 0; node < kNodes; ++node) {
      for (int column = 0; column < kNodes; ++column) {
        out.at[node][0][column] = sum.at(column, node).re;
        out.at[node][1][column] = sum.at(column, node).im;
      }
    }
    fold(out, operands);
  });
}

void to_texels(const TexelWork& work, int64_t unit, Operands operands) {
  const float gain = work.pass.gauge->gain;
  interpolate(work, unit, operands, [&](const Interpolation& job, int block, const BlockSum& sum) HWY_ATTR {
    int columns[kNodes];
    for (int i = 0; i < kNodes; ++i) columns[i] = work.pass.tiling[0].folded(job.output, i);
    for (int j = 0; j < kNodes; ++j) {
      const int row = work.pass.tiling[1].folded(block, j);
      for (int i = 0; i < kNodes; ++i) work.pass.add(job.tile, columns[i], row, sum.at(j, i), gain);
    }
  });
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(to_columns);
HWY_EXPORT(to_texels);

void run_unit(const ColumnWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(to_columns)(work, unit, operands);
}
void run_unit(const TexelWork& work, int64_t unit, Operands operands) {
  HWY_DYNAMIC_DISPATCH(to_texels)(work, unit, operands);
}

}  // namespace holosum::engine::cpu
#endif
