// What the solver knows of each spot, and of them all.
#pragma once

#include <algorithm>
#include <limits>

#include "core/optics/encoding.hpp"
#include "core/solve/spots/spots.hpp"

namespace holosum::spots {

/// The arrays with a value for each spot.
struct SpotsView {
  const float *aims, *responses;  ///< The amplitude that it should have; and see LightPath.
  Complex *weights, *values;
  Complex* phases;  ///< As phasors: those of the step before, or those to hold.
  float per_value;
  bool holding;
  float slack = 0;                  ///< Of the phases that are held, in radians.
  const uint8_t* dark = nullptr;    ///< See find_dark().
  const Complex* before = nullptr;  ///< Of a move: the values that the phases turn from, or 0 where there was no spot.

  [[nodiscard]] HOLOSUM_HD bool is_dark(int64_t i) const { return dark != nullptr && dark[i] != 0; }
  [[nodiscard]] HOLOSUM_HD Complex value(int64_t i) const { return values[i] * per_value; }
  [[nodiscard]] HOLOSUM_HD float response(int64_t i) const { return responses != nullptr ? responses[i] : 1; }
  /// Of the spot's value, or the one that it had if it is dark.
  [[nodiscard]] HOLOSUM_HD Complex own_phase(int64_t i) const {
    const float magnitude = sqrtf(intensity(value(i)));
    return magnitude > 0 ? value(i) * (1 / magnitude) : phases[i];
  }
  /// What the spot's value lacks, where it should be `level` times its aim.
  ///
  /// The sum of a lattice's waves repeats, and one period of a phase frame has only one free number for each spot. It
  /// cannot set both their magnitudes and their phases, and weights that try grow without end. So a phase that is held
  /// may have some slack, and is pulled back gently.
  [[nodiscard]] HOLOSUM_HD Complex lack(int64_t i, float level) const {
    constexpr float kPull = 0.7F;
    if (aims[i] == 0) return is_dark(i) ? value(i) * -1 : Complex{};
    const float wanted = level * aims[i];
    if (!holding) return own_phase(i) * wanted - value(i);
    const Complex seen = value(i) * conjugate(phases[i]);
    const float astray = seen.im - std::min(slack * wanted, std::max(-slack * wanted, seen.im));
    return phases[i] * Complex{wanted - copysignf(sqrtf(intensity(seen)), seen.re), -kPull * astray};
  }
  /// In nepers of amplitude.
  [[nodiscard]] HOLOSUM_HD float shortfall(int64_t i) const {
    return -0.5F * logf(intensity(value(i)) / square(aims[i]) + 1e-30F);
  }
};

/// Over the spots that are on.
struct Tally {
  float least = std::numeric_limits<float>::max(), most = 0;  ///< Of intensity over aim^2.
  float count = 0, light = 0, shortfall = 0;
  float weights = 0, pulls = 0;  ///< Of the squares of each weight, and of each value over its response.
  float along = 0, aims = 0;     ///< Of aim times the value's magnitude, and of aim^2.
  // The greatest of each.
  float stray = 0;             ///< The intensity of a dark spot.
  float turn = 0, astray = 0;  ///< In turns: of a phase from the one before, and from the one that it holds.

  HOLOSUM_HD static Tally of(const SpotsView& spots, int64_t i) {
    const float aim = spots.aims[i], seen = intensity(spots.value(i)), response = spots.response(i);
    if (aim == 0) return {.stray = spots.is_dark(i) ? seen : 0};
    const auto turns_from = [&](Complex other) {
      const Complex turned = spots.value(i) * conjugate(other);
      return intensity(turned) > 0 ? fabsf(argument_turns(turned)) : 0;
    };
    return {seen / square(aim),
            seen / square(aim),
            1,
            seen / response,
            spots.shortfall(i),
            intensity(spots.weights[i]),
            seen / square(response),
            aim * sqrtf(seen),
            square(aim),
            0,
            spots.before != nullptr ? turns_from(spots.before[i]) : 0,
            spots.holding ? turns_from(spots.phases[i]) : 0};
  }
  HOLOSUM_HD Tally operator+(const Tally& other) const {
    return {std::min(least, other.least), std::max(most, other.most),  count + other.count,
            light + other.light,          shortfall + other.shortfall, weights + other.weights,
            pulls + other.pulls,          along + other.along,         aims + other.aims,
            std::max(stray, other.stray), std::max(turn, other.turn),  std::max(astray, other.astray)};
  }
  [[nodiscard]] SpotScore score() const {
    return {most > 0 ? 2.0 * least / (double{least} + most) : 0, light, kTwoPi * turn};
  }
  /// The value that the spots have for an aim of 1.
  [[nodiscard]] float level() const { return along / aims; }
};

}  // namespace holosum::spots
