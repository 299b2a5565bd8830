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
  float seen[kLanes];
  double re[kLanes]{}, im[kLanes]{}, power[kLanes]{};
  ReferenceWork::Total* const totals = work.totals + part.first_total;
  for (int64_t n = part.first_source; n < part.end_source; ++n) {
    const Source source = work.sources[n];
    if (!work.counts(source)) continue;
    const bool veiled = work.space.visibility.veils(n);
    for (int i = 0; i < part.texels; ++i) seen[i] = veiled ? work.seen(n, x[i], y[i]) : 1;
    for (int i = 0; i < part.texels; ++i) {
      ReferenceWork::Total total{re[i], im[i], power[i]};
      total.add(work.term(source, x[i], y[i]).times(seen[i]));
      re[i] = total.re, im[i] = total.im, power[i] = total.power;
    }
  }
  for (int i = 0; i < part.texels; ++i) totals[i] = totals[i] + ReferenceWork::Total{re[i], im[i], power[i]};
}

HWY_FLATTEN void receive_exactly(const ReferenceAdjointWork& work, int64_t unit) {
  for (int lane = 0; lane < kLanes; ++lane) work(unit, lane);
}

}  // namespace
}  // namespace holosum::engine::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::engine::cpu {

HWY_EXPORT(sum_exactly);
HWY_EXPORT(receive_exactly);

void run_unit(const ReferenceWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(sum_exactly)(work, unit); }
void run_unit(const ReferenceAdjointWork& work, int64_t unit) { HWY_DYNAMIC_DISPATCH(receive_exactly)(work, unit); }

}  // namespace holosum::engine::cpu
#endif
