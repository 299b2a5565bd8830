// What the CPU's hot loops share. Included once per SIMD target, by Highway's convention.
#if defined(HOLOSUM_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOLOSUM_VECTORS_INL
#undef HOLOSUM_VECTORS_INL
#else
#define HOLOSUM_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "core/engine/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vec = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr int kWidth = hn::MaxLanes(kFloats);

HWY_INLINE Vec all(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Vec rounded(Vec value, Operands operands) {
  if (operands == Operands::kFloat) return value;
  return hn::PromoteTo(kFloats, hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), value));
}

/// Of 32 x 32 values, or of a Block's.
HWY_INLINE void round_all(float* values, int count, Operands operands) {
  if (operands == Operands::kFloat) return;
  for (int i = 0; i < count; i += kWidth)
    hn::Store(rounded(hn::Load(kFloats, values + i), operands), kFloats, values + i);
}
HWY_INLINE void round_all(Block& block, Operands operands) {
  round_all(&block.at[0][0][0], 2 * kNodes * kNodes, operands);
}

struct Phasors {
  Vec re, im;
};

HWY_INLINE Phasors load(const Block& block, int row, int column) {
  return {hn::Load(kFloats, &block.at[row][0][column]), hn::Load(kFloats, &block.at[row][1][column])};
}

HWY_INLINE void store(Phasors value, Block& block, int row, int column) {
  hn::Store(value.re, kFloats, &block.at[row][0][column]);
  hn::Store(value.im, kFloats, &block.at[row][1][column]);
}

HWY_INLINE Phasors times(Phasors a, Phasors b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
}

/// a conj(b).
HWY_INLINE Phasors times_conjugate(Phasors a, Phasors b) { return times(a, {b.re, hn::Neg(b.im)}); }

/// exp(2 pi i turns), by minimax polynomials over one turn: within 7e-6.
HWY_INLINE Phasors phasors(Vec turns) {
  const Vec t = hn::Sub(turns, hn::Round(turns));
  const Vec t2 = hn::Mul(t, t);
  Vec re = all(-21.0766332F);
  for (const float c : {58.7939565F, -85.2723814F, 64.9287254F, -19.7389825F, 0.999999221F})
    re = hn::MulAdd(re, t2, all(c));
  Vec im = all(32.7810823F);
  for (const float c : {-74.4778469F, 81.3667897F, -41.3312128F, 6.28305578F}) im = hn::MulAdd(im, t2, all(c));
  return {re, hn::Mul(im, t)};
}

/// A source's value and slopes, summed side by side in a form that the compiler vectorises.
template <int kCount>
class LaneTotals {
 public:
  HWY_INLINE void add(int lane, const Received<true>& term) {
    for (int part = 0; part < kParts; ++part) {
      sums_[part][0][lane] += term.part[part].re;
      sums_[part][1][lane] += term.part[part].im;
    }
  }

  [[nodiscard]] HWY_INLINE Received<true> total() const {
    Received<true> all{};
    for (int part = 0; part < kParts; ++part) {
      for (int lane = 0; lane < kCount; lane += kWidth) {
        all.part[part].re += hn::ReduceSum(kFloats, hn::Load(kFloats, &sums_[part][0][lane]));
        all.part[part].im += hn::ReduceSum(kFloats, hn::Load(kFloats, &sums_[part][1][lane]));
      }
    }
    return all;
  }

 private:
  static constexpr int kParts = Received<true>::kParts;
  alignas(64) float sums_[kParts][2][kCount]{};
};

/// As many rows of two vectors as leave registers for the operands.
inline constexpr int kPanelRows = kWidth == 16 ? 8 : 4;

/// panel[r][v] += sum over k of left[32 k + r] * right[right_stride k + second v + lane].
HWY_INLINE void multiply_panel(Vec (&panel)[kPanelRows][2], const float* left, const float* right, int second,
                               int right_stride, int depth) {
  for (int k = 0; k < depth; ++k, left += kNodes, right += right_stride) {
    const Vec pair[2] = {hn::Load(kFloats, right), hn::Load(kFloats, right + second)};
    for (int r = 0; r < kPanelRows; ++r) {
      for (int v = 0; v < 2; ++v) panel[r][v] = hn::MulAdd(all(left[r]), pair[v], panel[r][v]);
    }
  }
}

}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
