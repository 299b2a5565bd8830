// The direct method and its adjoint on the CPU. maths/direct_wave.hpp has the formulas.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/direct_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

struct alignas(64) TileValues {
  float re[kDirectTile][kDirectTile], im[kDirectTile][kDirectTile];
};

/// A wave along one axis of the tile, and the texels of it that are both lit and on the grid.
struct alignas(64) AxisTerms {
  float high[kDirectTile], low[kDirectTile], gain[kDirectTile];
  int begin, end;

  /// The gain leaves out the window unless `kWindowed`.
  template <bool kWindowed = true, class AnyWave>
  HWY_INLINE void fill(const AnyWave& wave, int axis, float amplitude, const Pass& pass, int tile) {
    for (int i = 0; i < kDirectTile; ++i) {
      const float offset = static_cast<float>(i) - kDirectTile / 2.0F;
      high[i] = wave.squares[axis].high(offset);
      low[i] = wave.squares[axis].low(offset);
      gain[i] = amplitude * (1 + wave.fading * high[i]) * (kWindowed ? wave.window[axis].weight(offset) : 1);
      if constexpr (kIsTerm<AnyWave>) gain[i] *= wave.term.weight(axis, offset * (2.0F / kDirectTile));
    }
    const int first = pass.tiling[axis].first_texel(tile);
    begin = std::max(0, -first);
    end = std::min(kDirectTile, pass.space.axis[axis].texels - first);
    while (begin < end && gain[begin] == 0) ++begin;
    while (begin < end && gain[end - 1] == 0) --end;
  }
};

/// visit(i, j, gain, unit) for each lit vector of texels, where the wave is gain * unit.
template <bool kExact, class Visit>
HWY_INLINE void visit_form(const DirectWave wave, const AxisTerms& x, const AxisTerms& y, Visit visit) {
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
      visit(i, j, gain, phasors(turns));
    }
  }
}

template <class Visit>
HWY_INLINE void visit_terms(const DirectWave& wave, const AxisTerms& x, const AxisTerms& y, Visit visit) {
  wave.form == DirectWave::kExact ? visit_form<true>(wave, x, y, visit) : visit_form<false>(wave, x, y, visit);
}

void sum_directly(const DirectWork& work, int64_t unit) {
  const TileJob& job = work.jobs[unit];
  const TileExtent tile = work.about_middle(job);
  JobSources sources(work, job);
  const Gauge gauge = *work.pass.gauge;
  TileValues sums{};
  AxisTerms x;
  AxisTerms y;
  for (uint32_t n = 0; n < job.count; ++n) {
    const uint32_t index = sources[n];
    const Wave source = Pass::emitting(work.pass.waves[index], gauge.scale);
    const DirectWave wave = see_directly(source, work.pass.space, tile.centre, 1);
    if (wave.form == DirectWave::kUnlit) continue;
    for_each_term(wave, work.pass.veil(index, source, tile), [&](const auto& term) HWY_ATTR {
      x.fill(term, 0, term.amplitude, work.pass, job.tile[0]);
      y.fill(term, 1, 1, work.pass, job.tile[1]);
      visit_terms(wave, x, y, [&](int i, int j, Vec gain, Phasors turn) HWY_ATTR {
        hn::Store(hn::MulAdd(gain, turn.re, hn::Load(kFloats, &sums.re[j][i])), kFloats, &sums.re[j][i]);
        hn::Store(hn::MulAdd(gain, turn.im, hn::Load(kFloats, &sums.im[j][i])), kFloats, &sums.im[j][i]);
      });
    });
  }
  for (int j = 0; j < kDirectTile; ++j) {
    for (int i = 0; i < kDirectTile; ++i) work.deliver(job, i, j, {sums.re[j][i], sums.im[j][i]}, gauge.gain);
  }
}

HWY_INLINE Phasors lit_texels(const TileValues& field, int i, int j, Vec gain, Phasors turn) {
  const Phasors turned =
      times_conjugate({hn::Load(kFloats, &field.re[j][i]), hn::Load(kFloats, &field.im[j][i])}, turn);
  return {hn::Mul(turned.re, gain), hn::Mul(turned.im, gain)};
}

Received<false> receive_value(const DirectWave& wave, const AxisTerms& x, const AxisTerms& y, const TileValues& field) {
  Phasors sum{all(0), all(0)};
  visit_terms(wave, x, y, [&](int i, int j, Vec gain, Phasors turn) HWY_ATTR {
    const Phasors lit = lit_texels(field, i, j, gain, turn);
    sum = {hn::Add(sum.re, lit.re), hn::Add(sum.im, lit.im)};
  });
  return {{{hn::ReduceSum(kFloats, sum.re), hn::ReduceSum(kFloats, sum.im)}}};
}

Received<true> receive_slopes(const DirectWave& wave, const AxisTerms& x, const AxisTerms& y, const TileValues& field,
                              const Bearing bearing, const Space& space) {
  float offset[2][kDirectTile], weight[2][kDirectTile], slope[2][kDirectTile];
  for (int a = 0; a < 2; ++a) {
    const auto step = static_cast<float>(space.axis[a].step);
    for (int i = 0; i < kDirectTile; ++i) {
      const float along = static_cast<float>(i) - kDirectTile / 2.0F;
      const Fade fade = wave.window[a].fade(along, step);
      offset[a][i] = bearing.offset[a] + along * step;
      weight[a][i] = fade.weight;
      slope[a][i] = fade.slope;
    }
  }
  LaneTotals<kWidth> sums;
  visit_terms(wave, x, y, [&](int i, int j, Vec gain, Phasors turn) HWY_ATTR {
    if (weight[1][j] == 0) return;
    alignas(64) float re[kWidth], im[kWidth];
    const Phasors lit = lit_texels(field, i, j, gain, turn);
    hn::Store(lit.re, kFloats, re);
    hn::Store(lit.im, kFloats, im);
    for (int lane = 0; lane < kWidth; ++lane) {
      sums.add(lane, texel_slopes({re[lane], im[lane]}, offset[0][i + lane], offset[1][j], bearing.depth,
                                  {weight[0][i + lane], slope[0][i + lane]}, {weight[1][j], slope[1][j]}));
    }
  });
  return sums.total();
}

void receive_directly(const DirectAdjointWork& work, int64_t unit) {
  const TileJob& job = work.jobs[unit];
  const TileExtent tile = work.about_middle(job);
  const float scale = work.pass.gauge->scale;
  TileValues field;
  for (int j = 0; j < kDirectTile; ++j) {
    for (int i = 0; i < kDirectTile; ++i) {
      const Complex value = work.pass.read(job.tile, i, j, scale);
      field.re[j][i] = value.re;
      field.im[j][i] = value.im;
    }
  }
  JobSources sources(work, job);
  AxisTerms x;
  AxisTerms y;
  for (uint32_t n = 0; n < job.count; ++n) {
    const uint32_t index = sources[n];
    const Wave source = Pass::receiving(work.pass.waves[index]);
    const DirectWave wave = see_directly(source, work.pass.space, tile.centre, 1);
    if (wave.form == DirectWave::kUnlit) continue;
    if (work.totals.slopes) {
      x.fill<false>(wave, 0, wave.amplitude, work.pass, job.tile[0]);
      y.fill<false>(wave, 1, 1, work.pass, job.tile[1]);
      work.totals.add(index, receive_slopes(wave, x, y, field, bearing_of(source, tile.centre), work.pass.space));
    } else {
      for_each_term(wave, work.pass.veil(index, source, tile), [&](const auto& term) HWY_ATTR {
        x.fill(term, 0, term.amplitude, work.pass, job.tile[0]);
        y.fill(term, 1, 1, work.pass, job.tile[1]);
        work.totals.add(index, receive_value(wave, x, y, field));
      });
    }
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
HWY_EXPORT(receive_directly);
HWY_EXPORT(this_target);

void run_unit(const DirectWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_directly)(work, unit); }
void run_unit(const DirectAdjointWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(receive_directly)(work, unit); }
SimdTarget simd_target() { return HWY_DYNAMIC_DISPATCH(this_target)(); }

}  // namespace holosum::engine::cpu
#endif
