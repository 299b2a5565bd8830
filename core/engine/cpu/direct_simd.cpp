// The direct method on the CPU. maths/direct_wave.hpp has the formulas.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/direct_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

struct alignas(64) TileSums {
  float re[kDirectTile][kDirectTile], im[kDirectTile][kDirectTile];
};

/// A wave along one axis of the tile, and the texels of it that are both lit and on the grid.
struct alignas(64) AxisTerms {
  float high[kDirectTile], low[kDirectTile], gain[kDirectTile];
  int begin, end;

  HWY_INLINE void fill(const DirectWave& wave, int axis, float amplitude, const Pass& pass, int tile) {
    for (int i = 0; i < kDirectTile; ++i) {
      const float offset = static_cast<float>(i) - kDirectTile / 2.0F;
      high[i] = wave.squares[axis].high(offset);
      low[i] = wave.squares[axis].low(offset);
      gain[i] = amplitude * (1 + wave.fading * high[i]) * wave.window[axis].weight(offset);
    }
    const int first = pass.tiling[axis].first_texel(tile);
    begin = std::max(0, -first);
    end = std::min(kDirectTile, pass.space.axis[axis].texels - first);
    while (begin < end && gain[begin] == 0) ++begin;
    while (begin < end && gain[end - 1] == 0) --end;
  }
};

template <bool kExact>
HWY_INLINE void add_wave(const DirectWave wave, const AxisTerms& x, const AxisTerms& y, TileSums& sums) {
  for (int i = x.begin / kWidth * kWidth; i < x.end; i += kWidth) {
    const Vec x_high = hn::Add(hn::Load(kFloats, x.high + i), all(kExact ? wave.series[0] : 0));
    const Vec x_low = hn::Add(hn::Load(kFloats, x.low + i), all(wave.series[1]));
    const Vec x_gain = hn::Load(kFloats, x.gain + i);
    for (int j = y.begin; j < y.end; ++j) {
      const Vec high = hn::Add(x_high, all(y.high[j]));
      Vec gain = hn::Mul(x_gain, all(y.gain[j]));
      Vec turns;
      if constexpr (kExact) {
        const Vec low = hn::Add(x_low, all(y.low[j]));
        const Vec r = hn::Sqrt(hn::Add(high, low));
        const Vec inverse = hn::Div(all(1), r);
#if HWY_NATIVE_FMA
        const Vec left = hn::NegMulAdd(r, r, high);
#else  // With no fused multiply-add, r is squared in halves of 12 bits, whose products are exact.
        const Vec upper = hn::And(r, hn::BitCast(kFloats, hn::Set(hn::RebindToUnsigned<Floats>(), 0xFFFFF000U)));
        const Vec lower = hn::Sub(r, upper);
        const Vec left =
            hn::NegMulAdd(lower, lower, hn::NegMulAdd(hn::Add(upper, upper), lower, hn::NegMulAdd(upper, upper, high)));
#endif
        const Vec rest = hn::MulAdd(hn::Add(left, low), hn::Mul(inverse, all(0.5F)), all(wave.phase));
        turns = hn::Add(hn::Sub(r, hn::Round(r)), rest);
        gain = hn::Mul(gain, inverse);
      } else {
        turns = hn::MulAdd(high, all(wave.series[2]), all(wave.series[1]));
        turns = hn::MulAdd(high, hn::MulAdd(high, turns, all(wave.series[0])), all(wave.phase));
      }
      const Phasors unit = phasors(turns);
      hn::Store(hn::MulAdd(gain, unit.re, hn::Load(kFloats, &sums.re[j][i])), kFloats, &sums.re[j][i]);
      hn::Store(hn::MulAdd(gain, unit.im, hn::Load(kFloats, &sums.im[j][i])), kFloats, &sums.im[j][i]);
    }
  }
}

void sum_directly(const DirectWork& work, int64_t unit) {
  const TileJob& job = work.jobs[unit];
  double middle[2];
  work.find_middle(job, middle);
  JobSources sources(work, job);
  TileSums sums{};
  AxisTerms x;
  AxisTerms y;
  for (uint32_t n = 0; n < job.count; ++n) {
    const DirectWave wave = see_directly(work.pass.waves[sources[n]], work.pass.space, middle, 1);
    if (wave.form == DirectWave::kUnlit) continue;
    x.fill(wave, 0, wave.amplitude, work.pass, job.tile[0]);
    y.fill(wave, 1, 1, work.pass, job.tile[1]);
    if (wave.form == DirectWave::kExact) {
      add_wave<true>(wave, x, y, sums);
    } else {
      add_wave<false>(wave, x, y, sums);
    }
  }
  for (int j = 0; j < kDirectTile; ++j) {
    for (int i = 0; i < kDirectTile; ++i) work.deliver(job, i, j, {sums.re[j][i], sums.im[j][i]});
  }
}

// NOLINTNEXTLINE(misc-redundant-expression): it is constant within each target.
SimdTarget this_target() { return {HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET), kWidth}; }

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(sum_directly);
HWY_EXPORT(this_target);

void run_unit(const DirectWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_directly)(work, unit); }
SimdTarget simd_target() { return HWY_DYNAMIC_DISPATCH(this_target)(); }

}  // namespace holosum::engine::cpu
#endif
