// Half precision has little range, so each run of a plan scales its input by a power of two. The scale is found and
// used on the device, and the host never waits for it.
#pragma once

#include <bit>
#include <variant>

#include "core/engine/plan/partition.hpp"
#include "core/engine/work/watch.hpp"

namespace holosum::engine {

/// How many of some floats have each exponent. Counts add up to the same in any order.
using Exponents = uint32_t[256];
inline constexpr int kExponents = 256;
inline constexpr int kNotCounted = -1;

HOLOSUM_HD inline int exponent_of(float value) { return static_cast<int>(std::bit_cast<uint32_t>(value) >> 23 & 0xFF); }

struct Gauge {
  float scale;
  float gain;           ///< From scaled sums in wavelengths back to SI units.
  uint32_t not_finite;  ///< Other than 0 if the input held an infinity or a NaN.

  HOLOSUM_HD void set(int exponent, double per_metre, const Exponents& counts) {
    scale = ldexpf(1.0F, std::min(std::max(exponent, -126), 126));
    gain = static_cast<float>(per_metre / scale);
    not_finite = counts[kExponents - 1];
  }
};

/// All that a plan's kernels tell each other and the host.
struct Meters {
  Watch watch;
  Gauge weights, field;
  uint32_t crowded;
};

/// A sorted source's place among the caller's, and its side.
struct Origin {
  uint32_t bits;

  HOLOSUM_HD static Origin of(uint32_t index, bool in_front) { return {index | (in_front ? 1U << 31 : 0)}; }
  [[nodiscard]] HOLOSUM_HD uint32_t index() const { return bits & ~(1U << 31); }
  [[nodiscard]] HOLOSUM_HD bool in_front() const { return bits >> 31 != 0; }
};

/// A plan's sources in the order of their cells.
struct SortedWaves {
  Space space;
  int64_t count;
  const uint32_t* lit;  ///< How many of them are in cells. The rest come last.
  Origin* origins;
  Wave* waves;

  /// The exponent of amplitude / depth. The last grade is left out: it is summed in float, and may be far brighter.
  [[nodiscard]] HOLOSUM_HD int brightness(const Wave& wave) const {
    const int exponent = exponent_of(wave.amplitude / static_cast<float>(wave.depth));
    const bool counts = exponent == kExponents - 1 || (wave.amplitude != 0 && grade_of(wave, space) < kGrades - 1);
    return counts ? exponent : kNotCounted;
  }

  // With every source in phase the sum stays under 2^13, interpolation overshoots it by at most 3.5 times and folding
  // by 2, so nothing overflows half precision. A source keeps all its digits down to 1e-8 of that total.
  HOLOSUM_HD void settle(const Exponents& counts, Gauge& gauge) const {
    double total = 0;
    for (int exponent = 0; exponent < kExponents; ++exponent) {
      if (counts[exponent] != 0) total += ldexp(static_cast<double>(counts[exponent]), exponent - 126);
    }
    gauge.set(total == 0 ? 0 : 12 - ilogb(total), space.per_metre, counts);
  }
};

// A scan calls itself on [0, count), counts the exponents that it returns, and has settle() set a Gauge from them.

/// Puts the sources in order.
struct GatherScan : SortedWaves {
  const Source* sources;
  const uint32_t* order;
  CellFinder finder;
  const uint32_t* cell_starts;
  Crowds crowds;
  uint32_t* entries;  ///< Of the visibility, if there is any.

  HOLOSUM_HD int operator()(int64_t i) const {
    if (i >= *lit) return kNotCounted;
    const Source source = sources[order[i]];
    const Wave wave = space.wave(source);
    const uint32_t* const start = cell_starts + std::min(finder.cell_of(source), finder.cells - 1);
    crowds.add(wave, start[0], start[1]);
    origins[i] = Origin::of(order[i], source.z > 0);
    waves[i] = wave;
    if (entries != nullptr) entries[i] = space.visibility.entries[order[i]];
    return brightness(wave);
  }
};

/// Gives the sorted sources new amplitudes and phases.
struct WeighScan : SortedWaves {
  const Complex* weights;

  HOLOSUM_HD int operator()(int64_t i) const {
    if (i >= *lit) return kNotCounted;
    const Origin origin = origins[i];
    const Polar weight = polar_of(weights[origin.index()]);
    Wave wave = waves[i];
    wave.emit(weight.magnitude, weight.angle, origin.in_front());
    waves[i] = wave;
    return brightness(wave);
  }
};

/// Finds the largest real or imaginary part in a field.
struct FieldScan {
  static constexpr int kTexelsEach = 8;
  static constexpr int kTop = 11;  ///< Scaled, every part is under 2^kTop.

  int64_t count;  ///< ceil(texels / kTexelsEach)
  DeviceSpan<const Complex> field;
  double per_metre;

  HOLOSUM_HD int operator()(int64_t i) const {
    int largest = 0;
    for (int k = 0; k < kTexelsEach; ++k) {
      const Complex value = field[std::min<size_t>(i + k * count, field.size() - 1)];
      largest = std::max(largest, std::max(exponent_of(value.re), exponent_of(value.im)));
    }
    return largest;
  }

  HOLOSUM_HD void settle(const Exponents& counts, Gauge& gauge) const {
    int largest = kExponents - 1;
    while (largest > 0 && counts[largest] == 0) --largest;
    gauge.set(largest == 0 ? 0 : kTop - (largest - 126), per_metre, counts);
  }
};

using Scan = std::variant<GatherScan, WeighScan, FieldScan>;

}  // namespace holosum::engine
