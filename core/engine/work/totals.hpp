// Where the adjoint adds up what each tile gives a source. The totals are whole numbers, so the order in which tiles
// arrive cannot change a byte, and the adjoint can use the forward sum's job lists as they are.
#pragma once

#include "core/engine/maths/slopes.hpp"
#include "core/engine/work/gauge.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

struct Totals {
  int64_t* sums;  ///< [part][real or imaginary][sorted source]
  int64_t sources;
  bool slopes;
  float steps;  ///< Per unit of a tile's result.

  /// Sources receive with an amplitude of their depth, so no term of the value exceeds the field's largest, and 2^8
  /// times that leaves room for the slopes. On 2^23 texels, a step is 2^-29 of that largest value.
  static float steps_for(int64_t texels) {
    return std::ldexp(1.0F, 62 - 8 - (FieldScan::kTop + 1) - std::bit_width(static_cast<uint64_t>(texels)));
  }

  template <bool kSlopes>
  HOLOSUM_HD void add(uint32_t source, const Received<kSlopes>& received) const {
    for (int part = 0; part < Received<kSlopes>::kParts; ++part) {
      add(sums[2 * part * sources + source], received.part[part].re);
      add(sums[(2 * part + 1) * sources + source], received.part[part].im);
    }
  }

  [[nodiscard]] HOLOSUM_HD Complex at(int part, int64_t source) const {
    const auto re = static_cast<float>(sums[2 * part * sources + source]);
    const auto im = static_cast<float>(sums[(2 * part + 1) * sources + source]);
    return Complex{re, im} * (1 / steps);
  }

  HOLOSUM_HD void add(int64_t& to, float value) const { add_shared<int64_t>(to, llrintf(value * steps)); }
};

/// Takes the totals back to SI units and the caller's order.
struct ScatterWork {
  static constexpr const char* kName = "scatter";

  SortedWaves sorted;
  Totals totals;
  const Gauge* gauge;
  Receivers receivers;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t i = unit * kLanes + lane;
    if (i >= *sorted.lit) return;
    const Origin origin = sorted.origins[i];
    // A source in front has the term -conj(K), and its tiles were given the conjugate of the field.
    const float side = origin.in_front() ? -1 : 1;
    const float size = gauge->not_finite != 0 ? NAN : gauge->gain / static_cast<float>(sorted.waves[i].depth);
    const auto total = [&](int part, float factor) {
      const Complex sum = totals.at(part, i);
      return Complex{side * sum.re, sum.im} * size * factor;
    };
    receivers.values[origin.index()] = total(0, 1);
    if (!totals.slopes) return;
    const auto per_metre = static_cast<float>(sorted.space.per_metre);
    const Complex own[3] = {total(1, per_metre), total(2, -per_metre), total(3, -side * per_metre)};
    for (int axis = 0; axis < 3; ++axis) {
      const auto& step = receivers.axes.steps[axis];
      receivers.slopes[3 * size_t{origin.index()} + axis] = own[0] * step[0] + own[1] * step[1] + own[2] * step[2];
    }
  }
};

}  // namespace holosum::engine
