// Looking at a result, to check it: where it may be wrong, and what it holds there.
#pragma once

#include "core/base/random.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// Reads a field, or the adjoint's values, at sampled places.
struct PickWork {
  static constexpr const char* kName = "pick";

  const Complex* all;
  const int64_t* places;
  int64_t count;
  Complex* picked;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    if (const int64_t i = unit * kLanes + lane; i < count) picked[i] = all[places[i]];
  }
};

/// Adds up a result's power, in the gauge's scaled units. A lane takes every `lanes`th place.
struct PowerWork {
  static constexpr const char* kName = "power";

  DeviceSpan<const Complex> result;
  int64_t lanes;
  const Gauge* gauge;
  ExactSum* total;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    if (unit * kLanes + lane >= lanes) return;
    const float per_gain = 1 / gauge->gain;
    float power = 0;
    for (int64_t i = unit * kLanes + lane; i < static_cast<int64_t>(result.size()); i += lanes)
      power += intensity(result[i] * per_gain);
    total->add(power, lane);
  }
};

/// Compares two results. A lane takes every `lanes`th place, and draws one of them by its squared difference.
struct DiscordWork {
  static constexpr const char* kName = "discord";

  struct Lane {
    double discord, power;  ///< The squared norms of the difference, and of the second result.
    int64_t drawn;
  };

  DeviceSpan<const Complex> first, second;
  int64_t lanes;
  Lane* found;

  HOLOSUM_HD static double squared(Complex value) { return square<double>(value.re) + square<double>(value.im); }

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int64_t own = unit * kLanes + lane;
    if (own >= lanes) return;
    Lane sums{0, 0, own};
    for (int64_t i = own; i < static_cast<int64_t>(first.size()); i += lanes) {
      const double discord = squared(first[i] - second[i]);
      sums.discord += discord;
      sums.power += squared(second[i]);
      if (random_unit(1, i) * sums.discord < discord) sums.drawn = i;
    }
    found[own] = sums;
  }
};

}  // namespace holosum::engine
