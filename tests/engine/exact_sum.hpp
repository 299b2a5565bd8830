// The contract's sum, written straight from its definition in metres and sharing nothing with the engines.
#pragma once

#include <complex>
#include <cstdlib>
#include <random>
#include <vector>

#include "core/engine/evaluation.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/footprint.hpp"

namespace holosum::test {

/// Seeded draws. --gtest_random_seed gives other ones.
class Draw {
 public:
  explicit Draw(uint64_t seed) : random_(seed + (static_cast<uint64_t>(GTEST_FLAG_GET(random_seed)) << 32)) {}

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }
  double spread(double low, double high) { return low * std::pow(high / low, uniform(0, 1)); }
  bool chance(double probability) { return uniform(0, 1) < probability; }

  /// Over `fill` of the grid, with z between two values of one sign.
  std::vector<Source> cloud(int count, const Grid& grid, double fill, double z0, double z1) {
    std::vector<Source> sources(count);
    for (Source& source : sources) {
      source = {fill * static_cast<double>(grid.width) * grid.pitch_x * uniform(-0.5, 0.5),
                fill * static_cast<double>(grid.height) * grid.pitch_y * uniform(-0.5, 0.5), uniform(z0, z1),
                static_cast<float>(uniform(0.1, 1)), static_cast<float>(uniform(-kPi, kPi))};
    }
    return sources;
  }

 private:
  std::mt19937_64 random_;
};

inline double exact_weight(double offset, double z, double sine) {
  return sine >= 1 ? 1 : footprint_weight(offset, std::abs(z) * sine / std::sqrt(1 - sine * sine));
}

inline std::complex<double> exact_term(const Source& source, const Sum& sum, int64_t texel) {
  const Grid& grid = sum.grid;
  const int64_t row = texel / grid.width;
  const double dx = grid.x(static_cast<double>(texel % grid.width)) - source.x;
  const double dy = grid.y(static_cast<double>(row)) - source.y;
  double weight = source.amplitude;
  if (sum.band_limit) {
    weight *= exact_weight(dx, source.z, sum.band_limit->x * sum.wavelength / (2 * grid.pitch_x)) *
              exact_weight(dy, source.z, sum.band_limit->y * sum.wavelength / (2 * grid.pitch_y));
  }
  if (weight == 0) return 0;
  const double r = (source.z > 0 ? -1 : 1) * std::sqrt(dx * dx + dy * dy + source.z * source.z);
  const double phase = kTwoPi * r / sum.wavelength + source.phase;
  return weight / r * std::complex(std::cos(phase), std::sin(phase));
}

/// The error at about `terms` / sources texels, which are chosen among those that the field or the sum lights.
inline double exact_error(const std::vector<Source>& sources, const Sum& sum, const std::vector<Complex>& field,
                          int64_t terms = 400'000) {
  Draw draw(7);
  double wrong = 0;
  double coherent = 0;
  double incoherent = 0;
  const int64_t wanted = std::clamp<int64_t>(terms / std::ssize(sources), 64, 8000);
  const int64_t tries = std::min<int64_t>(sum.grid.texels(), wanted * (sources.size() < 10 ? 50 : 1));
  for (int64_t i = 0, lit = 0; i < tries && lit < wanted; ++i) {
    const int64_t texel =
        sum.grid.texels() <= wanted ? i : static_cast<int64_t>(draw.uniform(0, static_cast<double>(field.size())));
    std::complex<double> total;
    for (const Source& source : sources) {
      const std::complex<double> term = exact_term(source, sum, texel);
      total += term;
      incoherent += std::norm(term);
    }
    wrong += std::norm(total - std::complex<double>(field[texel].re, field[texel].im));
    coherent += std::norm(total);
    lit += total != 0.0;
  }
  return wrong == 0 ? 0 : std::sqrt(wrong / std::max(coherent, incoherent));
}

class EngineTest : public OnEachBackend {
 protected:
  struct Result {
    std::vector<Complex> field;
    Evaluation evaluation;
  };

  /// The field starts as NaN, so a texel that is never written shows.
  Result evaluate(const std::vector<Source>& sources, const Sum& sum, const EngineOptions& options = {},
                  const Monitor& monitor = {}) {
    Buffer<Source> on_device(backend().memory());
    on_device.assign(sources);
    Buffer<Complex> field(backend().memory(), sum.grid.texels());
    backend().memory().fill(field.data(), std::byte{0xFF}, field.span().size_bytes());
    Evaluation evaluation =
        backend().sums().evaluate(on_device.span(), sum, field.span(), options, Start::kFromZero, monitor);
    return {field.to_host(), std::move(evaluation)};
  }
};

/// HOLOSUM_SWEEP multiplies the number of cases in the sweeps and the soak.
inline int cases(int usual) {
  const char* const factor = std::getenv("HOLOSUM_SWEEP");
  return usual * (factor == nullptr ? 1 : std::stoi(factor));
}

}  // namespace holosum::test
