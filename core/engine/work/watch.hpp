// What a run notes down about its sources acting together. core/solve/guarded_sum.hpp says what becomes of it.
#pragma once

#include <bit>

#include "core/base/random.hpp"
#include "core/device/atomics.hpp"
#include "core/engine/maths/truncation.hpp"
#include "core/engine/maths/veil.hpp"

namespace holosum::engine {

/// A sum of floats that are not negative, with no rounding, so that threads may add to it in any order.
struct ExactSum {
  static constexpr int kOctaves = 8, kShards = 16;
  uint64_t mantissas[kShards][256 / kOctaves];

  /// Additions at one address wait for each other, so neighbours should differ in `who`.
  HOLOSUM_HD void add(float value, unsigned who) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t exponent = bits >> 23 & 0xFF;
    if (exponent == 0) return;
    add_shared(mantissas[who % kShards][exponent / kOctaves],
               uint64_t{(bits & 0x7FFFFF) | 0x800000} << exponent % kOctaves);
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (int i = 0; i < 256 / kOctaves; ++i) {
      uint64_t whole = 0;
      for (const auto& shard : mantissas) whole += shard[i];
      if (whole != 0) sum += std::ldexp(static_cast<double>(whole), i * kOctaves - 150);
    }
    return sum;
  }
};

/// The power that sources of unrelated phases would put in an envelope, the same without their windows, and their
/// errors' beyond the plan's allowance.
struct ExpectedPower {
  float windowed, unwindowed, excess;

  /// An axis that is known to be flat may be left out.
  template <bool kWindowX = true, bool kWindowY = true, bool kShadows = false>
  HOLOSUM_HD void add(const EnvelopeWave& wave, float amplitude, const Interpolator::Probe& probe,
                      const Allowance& allowance) {
    const auto mean = [&](const NodeEdge& edge) {
      return probe.middle * square(edge.weight(0)) +
             probe.side * (square(edge.weight(-probe.at)) + square(edge.weight(probe.at)));
    };
    const float x = kWindowX ? mean(wave.window[0]) : 1, y = kWindowY ? mean(wave.window[1]) : 1;
    unwindowed += square(amplitude);
    windowed += square(amplitude) * x * y;
    excess += square(amplitude) * allowance.excess<kWindowX, kWindowY, kShadows>(wave, x, y);
  }

  HOLOSUM_HD void add(const EnvelopeWave& wave, float amplitude, const Interpolator::Probe& probe,
                      const Allowance& allowance, const Veil& veil) {
    if (!veil.has_terms()) return add<true, true, true>(wave, amplitude * veil.level(), probe, allowance);
    ExpectedPower bare{};
    bare.add<true, true, true>(wave, 1, probe, allowance);
    float lit = 0, passed = 0;
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) {
        const float t = static_cast<float>(i) * probe.at, s = static_cast<float>(j) * probe.at;
        const float share = (i == 0 ? probe.middle : probe.side) * (j == 0 ? probe.middle : probe.side) *
                            square(amplitude * veil.weight(t, s));
        passed += share;
        lit += share * square(wave.window[0].weight(t) * wave.window[1].weight(s));
      }
    }
    unwindowed += square(amplitude * veil.most());
    windowed += lit;
    excess += passed * bare.excess;
  }
};

/// Powers over all envelopes, each times its tile's texels. Starts as zeros.
struct Watch {
  enum Power : int { kObserved, kOver, kExpected, kUnwindowed, kAtWorst, kUnder, kPowers };
  ExactSum powers[kPowers];
  ExactSum result;

  /// One power of one envelope, from the value at `which` % 4 of: its mean by Interpolator::exposure, and its sources'
  /// excess, windowed and unwindowed powers. Its pencil has `chunks` such envelopes.
  HOLOSUM_HD void add(int which, float value, unsigned envelope, int chunks, float texels) {
    const float factor = which == kAtWorst ? static_cast<float>(chunks) : which == kUnder ? -1.0F : 1.0F;
    powers[which].add(std::max(value * texels * factor, 0.0F), envelope);
  }

  /// In the adjoint, it is the power that the chunk's sources would receive from an envelope of noise.
  HOLOSUM_HD void add_received(float power, const ExpectedPower& sources, unsigned envelope) {
    powers[kObserved].add(power * square(kNodes) * sources.windowed, envelope);
    powers[kUnwindowed].add(power * square(kNodes) * sources.unwindowed, envelope);
    powers[sources.excess > 0 ? kOver : kUnder].add(power * square(kNodes) * fabsf(sources.excess), envelope);
  }
};

/// A Watch on the host, in SI units.
struct Readings {
  double observed = 0;  ///< The power in the envelopes.
  double at_worst = 0;  ///< The same, if all the chunks of each pencil were in phase.
  double expected = 0, unwindowed = 0;
  double result = 0;
  double excess = 0;    ///< Of the errors' power over the plan's allowance.
  int64_t pencils = 0;  ///< With sources, on the tile of each slab that has most.
  bool crowded = false, not_finite = false;

  Readings operator+(const Readings& other) const {
    return {observed + other.observed,     at_worst + other.at_worst, expected + other.expected,
            unwindowed + other.unwindowed, result + other.result,     excess + other.excess,
            pencils + other.pencils,       crowded || other.crowded,  not_finite || other.not_finite};
  }

  /// The second term allows for three probes being a poor measure of a footprint's fringe.
  [[nodiscard]] bool look_random() const { return std::abs(observed - expected) <= 0.1 * expected + 0.01 * unwindowed; }
};

/// Counts sources by a hash of their place, to 1/16 of a wavelength. Sources at one place round alike, so M of them
/// have M times one's error, while the tolerance may be of sqrt(M) times one's field.
struct Crowds {
  uint32_t* counts;
  uint32_t limit;
  uint64_t share;  ///< Entries for each source, rounded down, in units of 2^-32.
  uint32_t* crowded;

  /// A count that holds the tolerance. Stacks that cancel leave 1.15 times an operand's rounding for each source, or
  /// 6e-5 in the direct method. Under 8, sources would meet in a table of any reasonable size by chance.
  static uint32_t limit_for(double tolerance, double rounding) {
    return static_cast<uint32_t>(std::clamp(square(0.85 * tolerance / std::max(6e-5, 1.15 * rounding)), 8.0, 128.0));
  }

  /// So that chance fills an entry to the limit less than once in 1e9.
  static uint32_t size_for(size_t sources, uint32_t limit) {
    return 1024 +
           static_cast<uint32_t>(static_cast<double>(sources) / std::min(square<double>(limit) / 256, limit / 4.0));
  }

  /// The wave's cell holds the sorted sources [first, end). Each cell has its own stretch of the table, which stays in
  /// the cache.
  HOLOSUM_HD void add(const Wave& wave, uint32_t first, uint32_t end) const {
    const auto place = [](double wavelengths) {
      return static_cast<uint64_t>(std::llrint(16 * std::fmin(std::fabs(wavelengths), 1e16)));
    };
    const uint64_t hash = random_bits(random_bits(place(wave.at[0]), place(wave.at[1])), place(wave.depth));
    const uint64_t entry = (first * share + (hash >> 32) * ((end - first) * share >> 32)) >> 32;
    if (add_shared(counts[entry], 1U) + 1 == limit) add_shared(*crowded, 1U);
  }
};

}  // namespace holosum::engine
