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

class BlockSum {
 public:
  BlockSum(const float* weights, Operands operands) {
    for (int texel = 0; texel < kNodes; ++texel) {
      for (int node = 0; node < kNodes; ++node) by_node_[node][texel] = weights[texel * kNodes + node];
    }
    round_all(&by_node_[0][0], kNodes * kNodes, operands);
  }

  void add(const Block& in, const BlockChirp& chirp) {
    for (int texel = 0; texel < kNodes; texel += kPanelRows) {
      for (int n = 0; n < kNodes; n += kWidth) {
        Vec panel[kPanelRows][2];
        for (auto& row : panel) row[0] = row[1] = all(0);
        multiply_panel(panel, &by_node_[0][texel], &in.at[0][0][n], kNodes, 2 * kNodes, kNodes);
        for (int r = 0; r < kPanelRows; ++r) {
          const Vec cosine = all(chirp.re[texel + r]);
          const Vec sine = all(chirp.im[texel + r]);
          float* const re = &sum_.at[texel + r][0][n];
          float* const im = &sum_.at[texel + r][1][n];
          hn::Store(hn::NegMulAdd(sine, panel[r][1], hn::MulAdd(cosine, panel[r][0], hn::Load(kFloats, re))), kFloats,
                    re);
          hn::Store(hn::MulAdd(sine, panel[r][0], hn::MulAdd(cosine, panel[r][1], hn::Load(kFloats, im))), kFloats, im);
        }
      }
    }
  }

  [[nodiscard]] Complex at(int texel, int n) const { return {sum_.at[texel][0][n], sum_.at[texel][1][n]}; }

 private:
  Block sum_{};
  alignas(64) float by_node_[kNodes][kNodes];
};

/// deliver(job, block, sum) for each block of the unit.
template <class AxisWork, class Deliver>
HWY_INLINE void interpolate(const AxisWork& work, int64_t unit, Operands operands, Deliver deliver) {
  constexpr int kAxis = AxisWork::kAxis;
  const Interpolation job = work.locate(static_cast<unsigned>(unit));
  const Block* const input = reinterpret_cast<const Block*>(work.input()) + job.input;
  const int end = std::min(job.first_block + work.together[kAxis], work.blocks(kAxis));
  for (int block = job.first_block; block < end; ++block) {
    BlockSum sum(work.weights[kAxis] + block * kNodes * kNodes, operands);
    for (int i = 0; i < job.terms; ++i) {
      sum.add(input[i * job.stride], {work.chirp(job.first_term + i), block, work.pass.tiling[kAxis].size});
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
    round_all(out, operands);
  });
}

void to_texels(const TexelWork& work, int64_t unit, Operands operands) {
  const float gain = work.pass.gauge->gain;
  interpolate(work, unit, operands, [&](const Interpolation& job, int block, const BlockSum& sum) HWY_ATTR {
    for (int j = 0; j < kNodes; ++j) {
      for (int i = 0; i < kNodes; ++i) work.pass.add(job.tile, job.output + i, block * kNodes + j, sum.at(j, i), gain);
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
