// The sum behind a lens term by term, with its phases in double, at a few places.
#pragma once

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/engine/evaluation.hpp"
#include "core/solve/lens/line_sum.hpp"

namespace holosum::lens {

template <class Executor>
class Reference {
 public:
  Reference(const Executor& executor, const Sum& sum, const Placed& placed, int64_t count, std::stop_token stop)
      : executor_(executor),
        terms_{sum.grid,      1 / sum.fourier_lens.value(), 1 / sum.wavelength,    placed,
               LensAxes(sum), sum.objective.index,          sum.objective.paraxial},
        count_(count),
        stop_(std::move(stop)) {}

  Misfit of_field(DeviceSpan<const Complex> field, const Complex* weights) {
    const Terms terms = terms_;
    const int64_t texels = std::ssize(field);
    return compare(
        texels, count_, [=] HOLOSUM_HD(int64_t texel) { return field[texel]; },
        [=] HOLOSUM_HD(int64_t texel, int64_t i) { return terms.wave(i, texel) * weights[terms.placed.order[i]]; });
  }

  Misfit of_values(DeviceSpan<const Complex> field, const Complex* values) {
    const Terms terms = terms_;
    return compare(
        count_, std::ssize(field), [=] HOLOSUM_HD(int64_t i) { return values[terms.placed.order[i]]; },
        [=] HOLOSUM_HD(int64_t i, int64_t texel) { return conjugate(terms.wave(i, texel)) * field[texel]; });
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  struct Terms {
    Grid grid;
    double per_focal_length, per_wavelength;
    Placed placed;
    LensAxes axes;
    double index;
    bool paraxial;

    [[nodiscard]] HOLOSUM_HD Complex wave(int64_t i, int64_t texel) const {
      const Source& source = placed.sources[placed.order[i]];
      const int64_t row = texel / grid.width;
      const double x = grid.x(texel - row * grid.width) * per_focal_length, y = grid.y(row) * per_focal_length;
      if (!axes.passes(axes.squared_sine(texel - row * grid.width, row))) return {};
      const double squared = x * x + y * y;
      const double depth = squared / (index + (paraxial ? index : sqrt(fmax(index * index - squared, 0.0))));
      return phasor(fraction_of_turn((x * source.x + y * source.y + source.z * depth) * per_wavelength));
    }
  };

  struct Part {
    Complex sum;
    float power;
  };

  /// Each of `results` should be the sum of its `length` terms. One is drawn from each of some equal runs of them.
  template <class Result, class Term>
  Misfit compare(int64_t results, int64_t length, Result result, Term term) {
    constexpr int64_t kTerms = 1 << 26, kFewest = 32, kMost = 8192, kTermsPerLaunch = 1 << 22, kTermsPerPart = 64;
    if (results == 0) return {};
    const int64_t samples = std::min(results, std::clamp(kTerms / std::max<int64_t>(length, 1), kFewest, kMost));
    const int64_t parts = ceil_div(length, kTermsPerPart);
    const int64_t together = std::clamp<int64_t>(kTermsPerLaunch / std::max<int64_t>(length, 1), 1, samples);
    const auto place = [=] HOLOSUM_HD(int64_t sample) {
      const int64_t from = sample * results / samples, run = (sample + 1) * results / samples - from;
      return from + static_cast<int64_t>(random_bits(0, sample) % run);
    };
    Buffer<Complex> given(executor_.memory(), samples);
    Complex* const picked = given.data();
    executor_.for_each("pick results", samples,
                       [=] HOLOSUM_HD(int64_t sample) { picked[sample] = result(place(sample)); });
    const std::vector<Complex> found = given.to_host();

    Buffer<Part> room(executor_.memory(), together * parts);
    Part* const own = room.data();
    Misfit misfit;
    for (int64_t first = 0; first < samples; first += together) {
      if (stop_.stop_requested()) throw Cancelled();
      const int64_t count = std::min(together, samples - first);
      executor_.for_each("exact terms", count * parts, [=] HOLOSUM_HD(int64_t i) {
        const int64_t at = place(first + i / parts);
        Part part{};
        for (int64_t k = i % parts; k < length; k += parts) {
          const Complex value = term(at, k);
          part = {part.sum + value, part.power + intensity(value)};
        }
        own[i] = part;
      });
      const std::vector<Part> all = room.to_host();
      for (int64_t sample = 0; sample < count; ++sample) {
        double re = 0, im = 0, power = 0;
        for (const Part& part : std::span(all).subspan(sample * parts, parts)) {
          re += part.sum.re;
          im += part.sum.im;
          power += part.power;
        }
        const Complex value = found[first + sample];
        misfit = misfit + Misfit{square(value.re - re) + square(value.im - im), re * re + im * im, power};
      }
    }
    const double each = static_cast<double>(results) / samples;
    return {misfit.wrong * each, misfit.coherent * each, misfit.incoherent * each};
  }

 private:
  Executor executor_;
  Terms terms_;
  int64_t count_;
  std::stop_token stop_;
};

}  // namespace holosum::lens
