// One pass over the sources that tells the planner where they are. It is all integer sums and maxima, so threads may
// tally in any order and the plan comes out the same.
#pragma once

#include <bit>

#include "core/engine/maths/space.hpp"

namespace holosum::engine {

/// Sources are binned by side, by grade and by depth. Grade 0 lights the hologram well; higher grades reach it only
/// with the fringe of a footprint, or from far off. Kept apart, a few awkward sources cannot spoil the plan for the
/// rest.
inline constexpr int kGrades = 4;
inline constexpr int kDepthBins = 96;  // Four per octave, from 2^7 wavelengths.
inline constexpr int kBins = 2 * kGrades * kDepthBins;

/// How many edge widths of its footprint a source of this grade puts on the hologram, at least.
HOLOSUM_HD constexpr float least_overlap(int grade) {
  return grade == 0 ? 3 : grade == 1 ? 0.5F : grade == 2 ? 0.0625F : 0;
}

/// What becomes of a source that is in no bin. These follow the bins' numbers.
enum Fate : int { kOff = kBins, kMissing, kNear, kNotFinite, kFates };

struct Sighting {
  int bin;      ///< Or a Fate.
  float at[3];  ///< x, y and depth.
  float texels;
};

HOLOSUM_HD inline int grade_of(const Wave& wave, const Space& space) {
  const float size = std::max(space.axis[0].whole_length(), space.axis[1].whole_length());
  int grade = 0;
  for (int a = 0; a < 2; ++a) {
    const auto x = static_cast<float>(wave.at[a]);
    const float reach = static_cast<float>(wave.depth) * static_cast<float>(space.axis[a].tangent);
    const float outside = std::max(space.axis[a].whole_first - x, x - space.axis[a].whole_last);
    const float overlap = kEdgesPerReach * (reach - outside);
    const int by_fringe = (overlap < least_overlap(0) * reach) + (overlap < least_overlap(1) * reach) +
                          (overlap < least_overlap(2) * reach);
    const int by_distance = (outside > size) + (outside > 16 * size) + (outside > 256 * size);
    grade = std::max(grade, std::max(by_fringe, by_distance));
  }
  return grade;
}

HOLOSUM_HD inline Sighting sight(const Source& source, const Space& space) {
  constexpr float kHorizon = 1e17F;  // Float cannot square a longer distance, and nothing arrives from there.
  if (source.amplitude == 0) return {kOff};
  if (!std::isfinite(source.x + source.y + source.z) || !std::isfinite(source.amplitude + source.phase)) {
    return {kNotFinite};
  }
  if (std::abs(source.z) < space.near_z) return {kNear};
  const Wave wave = space.wave(source);
  Sighting seen{0, {static_cast<float>(wave.at[0]), static_cast<float>(wave.at[1]), static_cast<float>(wave.depth)}, 1};
  if (fabsf(seen.at[0]) + fabsf(seen.at[1]) + seen.at[2] > kHorizon) return {kMissing};
  const float last[2] = {static_cast<float>(space.axis[0].last()), static_cast<float>(space.axis[1].last())};
  for (int a = 0; a < 2; ++a) {
    const float x = seen.at[a];
    const float reach = seen.at[2] * static_cast<float>(space.axis[a].tangent);
    if (std::max(-x, x - last[a]) > reach * (1 + 1e-6F) + 1e-6F * last[a]) return {kMissing};
    const float lit = std::min(x + reach, last[a]) - std::max(x - reach, 0.0F);
    seen.texels *= 1 + lit * (1 / static_cast<float>(space.axis[a].step));
  }
  const int quarter_octaves = static_cast<int>(std::bit_cast<uint32_t>(seen.at[2]) >> 21) - 4 * (127 + 7);
  seen.bin = ((source.z > 0 ? kGrades : 0) + grade_of(wave, space)) * kDepthBins +
             std::min(std::max(quarter_octaves, 0), kDepthBins - 1);
  return seen;
}

/// A float as an integer of the same order, above 0.
HOLOSUM_HD inline uint32_t ordered(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}
inline float from_ordered(uint32_t bits) {
  return std::bit_cast<float>((bits >> 31) != 0 ? bits & 0x7FFFFFFFU : ~bits);
}

/// For a survey that one thread has to itself.
struct PlainAtomics {
  static void add(uint32_t& to, uint32_t value) { to += value; }
  static void max(uint32_t& to, uint32_t value) { to = std::max(to, value); }
};

/// Starts as all zeros.
struct Survey {
  uint32_t counts[kFates];
  uint32_t bounds[kBins * 6];  ///< Per bin and coordinate, ordered(-least) and ordered(greatest).
  unsigned long long texels;   ///< In footprints. This is the type that CUDA's atomics take.

  /// `Atomics` has add() and max() on a uint32_t. Returns the source's texels, for the caller to add up.
  template <class Atomics>
  HOLOSUM_HD float tally(const Source& source, const Space& space) {
    const Sighting seen = sight(source, space);
    Atomics::add(counts[seen.bin], 1);
    if (seen.bin >= kBins) return 0;
    for (int c = 0; c < 3; ++c) {
      Atomics::max(bounds[6 * seen.bin + 2 * c], ordered(-seen.at[c]));
      Atomics::max(bounds[6 * seen.bin + 2 * c + 1], ordered(seen.at[c]));
    }
    return seen.texels;
  }

  /// Takes in every `stride`th count and bound of `other`, from `first` on.
  template <class Atomics>
  HOLOSUM_HD void merge(const Survey& other, int first, int stride) {
    for (int i = first; i < kFates; i += stride) {
      if (other.counts[i] != 0) Atomics::add(counts[i], other.counts[i]);
    }
    for (int i = first; i < 6 * kBins; i += stride) {
      if (other.bounds[i] != 0) Atomics::max(bounds[i], other.bounds[i]);
    }
  }
};

}  // namespace holosum::engine
