// The sum in double at sampled texels, on the CPU: ReferenceWork's loops, with the texels innermost.
#include "core/engine/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/engine/cpu/reference_simd.cpp"
#include <hwy/foreach_target.h>

#include "core/engine/cpu/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace holosum::engine::cpu::HWY_NAMESPACE {
namespace {

void sum_exactly(const ReferenceWork& shared, int64_t unit) {
  const ReferenceWork work = shared;  // A copy, which the compiler can see that no store changes.
  const ReferenceWork::Unit part = work.locate(unit);
  double x[kLanes];
  double y[kLanes];
  for (int i = 0; i < part.texels; ++i) {
    x[i] = work.position(0, part.first_texel + i);
    y[i] = work.position(1, part.first_texel + i);
  }
  double amplitude[kLanes];
  alignas(64) float turns[kLanes]{};
  alignas(64) float re[kLanes];
  alignas(64) float im[kLanes];
  ReferenceWork::Total* const totals = work.totals + part.first_total;
  for (int64_t n = part.first_source; n < part.end_source; ++n) {
    const Source source = work.sources[n];
    if (!work.counts(source)) continue;
    for (int i = 0; i < part.texels; ++i) {
      const ReferenceWork::Term term = work.term(source, x[i], y[i]);
      amplitude[i] = term.amplitude;
      turns[i] = term.turns;
    }
    for (int i = 0; i < part.texels; i += kWidth) {
      const Phasors turn = phasors(hn::Load(kFloats, turns + i));
      hn::Store(turn.re, kFloats, re + i);
      hn::Store(turn.im, kFloats, im + i);
    }
    for (int i = 0; i < part.texels; ++i) totals[i].add(amplitude[i], {re[i], im[i]});
  }
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(sum_exactly);

void run_unit(const ReferenceWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_exactly)(work, unit); }

}  // namespace holosum::engine::cpu
#endif
