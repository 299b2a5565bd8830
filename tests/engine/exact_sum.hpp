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

  /// Circular Gaussian, of rms 1.
  std::vector<Complex> noise(size_t count) {
    std::vector<Complex> values(count);
    for (Complex& value : values)
      value = phasor(static_cast<float>(uniform(0, 1))) * static_cast<float>(std::sqrt(-std::log1p(-uniform(0, 1))));
    return values;
  }

 private:
  std::mt19937_64 random_;
};

inline const Sum kSum{{331, 197}};

/// Sources for all three methods, on both sides.
inline std::vector<Source> mixed_scene(int each = 1500) {
  Draw draw(11);
  std::vector<Source> all;
  for (const double z : {-0.2, 0.1, -0.02, -0.01}) {
    const auto part = draw.cloud(each, kSum.grid, 1.1, z, 1.3 * z);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

inline std::complex<double> widened(Complex value) { return {value.re, value.im}; }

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

/// The adjoint's error, at the `chosen` sources.
inline double exact_adjoint_error(const std::vector<Source>& sources, const Sum& sum, const std::vector<Complex>& field,
                                  const std::vector<Complex>& values, const std::vector<size_t>& chosen) {
  Misfit misfit;
  for (const size_t index : chosen) {
    const Source unit{sources[index].x, sources[index].y, sources[index].z, 1, 0};
    std::complex<double> total;
    for (int64_t texel = 0; texel < sum.grid.texels(); ++texel) {
      const std::complex<double> term = std::conj(exact_term(unit, sum, texel)) * widened(field[texel]);
      total += term;
      misfit.incoherent += std::norm(term);
    }
    misfit.wrong += std::norm(total - widened(values[index]));
    misfit.coherent += std::norm(total);
  }
  return misfit.error();
}

class EngineTest : public OnEachBackend {
 protected:
  struct Result {
    std::vector<Complex> field;
    Evaluation evaluation;
  };

  template <class T>
  Buffer<T> upload(const std::vector<T>& host) {
    Buffer<T> buffer(backend().memory());
    buffer.assign(host);
    return buffer;
  }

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

/// A plan, with host arrays in and out. Results start as NaN.
class HostPlan {
 public:
  struct Adjoint {
    std::vector<Complex> values, slopes;
  };

  HostPlan(Backend& backend, const std::vector<Source>& sources, const Sum& sum, const EngineOptions& options = {})
      : memory_(backend.memory()), texels_(sum.grid.texels()), operator_(backend.engine(), backend.propagator()) {
    sources_.assign(sources);
    latest = operator_.set_points(sources_.span(), sum, options);
  }

  std::vector<Complex> forward(const std::vector<Complex>& weights, const Monitor& monitor = {}) {
    input_.assign(weights);
    latest = operator_.forward(input_.span(), spoilt(texels_), monitor);
    return output_.to_host();
  }

  Adjoint adjoint(const std::vector<Complex>& field, bool slopes = false, const Monitor& monitor = {}) {
    const size_t count = sources_.size();
    input_.assign(field);
    const DeviceSpan<Complex> all = spoilt(slopes ? 4 * count : count);
    latest = operator_.adjoint(input_.span(), {all.first(count), all.subspan(count)}, monitor);
    return {download(memory_, all.first(count)), download(memory_, all.subspan(count))};
  }

  double verify_adjoint(const std::vector<Complex>& field, const std::vector<Complex>& values) {
    input_.assign(field);
    output_.assign(values);
    return operator_.verify_adjoint(input_.span(), output_.span()).error();
  }

  Evaluation latest;

 private:
  DeviceSpan<Complex> spoilt(size_t count) {
    output_.resize(count);
    memory_.fill(output_.data(), std::byte{0xFF}, output_.span().size_bytes());
    return output_.span();
  }

  Memory& memory_;
  size_t texels_;
  Buffer<Source> sources_{memory_};
  Buffer<Complex> input_{memory_}, output_{memory_};
  Operator operator_;
};

/// HOLOSUM_SWEEP multiplies the number of cases in the sweeps and the soak.
inline int cases(int usual) {
  const char* const factor = std::getenv("HOLOSUM_SWEEP");
  return usual * (factor == nullptr ? 1 : std::stoi(factor));
}

}  // namespace holosum::test
