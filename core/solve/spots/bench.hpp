// From the spots' weights through a frame to the light at each spot, in either geometry.
#pragma once

#include <functional>

#include "core/solve/spots/solver.hpp"

namespace holosum::spots {

template <class Executor>
class Bench {
 public:
  Bench(const Executor& executor, SpotParts parts)
      : executor_(executor),
        optics_(&parts.optics),
        lens_(std::move(parts.lens)),
        free_space_(parts.kernels, *parts.optics.propagator) {}

  void set(const SpotBench& bench) {
    bench_ = bench;
    sum_ = bench.modulation.sum(0);
    const int64_t width = sum_.grid.width;
    field_.resize(sum_.grid.texels());
    beam_.resize(field_.size());
    float* const beam = beam_.data();
    const Illumination light = optics_->encoder->illumination(bench_.modulation, bench_.calibration);
    executor_.for_each("beam", width, sum_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      beam[row * width + column] = light.at(column, row);
    });
    beam_total_ = static_cast<float>(mean_amplitude(bench_.modulation, bench_.calibration) * sum_.grid.texels());
  }

  void set_points(std::span<const Source> spots) {
    per_value_ = 1 / beam_total_;
    responses_.resize(sum_.fourier_lens ? 0 : spots.size());
    if (sum_.fourier_lens) {
      lens_->set_points(spots, sum_, bench_.options);
      return;
    }
    sources_.assign(spots);
    free_space_.set_points(sources_.span(), sum_, bench_.options);
    find_responses();
  }

  /// Sends the spots' sum to the modulator, and finds their `values`. With no `frame`, it shows any phase exactly.
  void show(DeviceSpan<const Complex> weights, DeviceFrame* frame, DeviceSpan<Complex> values,
            const std::stop_token& stop) {
    // Behind a lens every texel lights every spot, so none is too dark to keep its phase.
    constexpr double kFaint = 1e-6;
    forward(weights, field_.span(), stop);
    if (frame != nullptr) {
      frame->reshape(frame_shape());
      const double rms = can_be_ideal() ? kFaint : optics_->encoder->add_up(field_.span()).rms();
      optics_->encoder->encode(field_.span(), rms, bench_.modulation, bench_.calibration, 0, *frame);
      light_of(*frame);
    } else {
      Complex* const field = field_.data();
      const float* const beam = beam_.data();
      executor_.for_each("keep phase", std::ssize(field_), [=] HOLOSUM_HD(int64_t i) {
        field[i] = field[i] * (beam[i] / sqrtf(intensity(field[i]) + 1e-30F));
      });
    }
    adjoint(field_.span(), values, stop);
  }

  /// The light that leaves a frame, without the carrier and the digital lens. It lasts until the next show().
  DeviceSpan<Complex> light_of(const DeviceFrame& frame) {
    optics_->encoder->decode(frame, bench_.modulation, bench_.calibration, 0, field_.span(), DigitalLens::kTakenOut);
    return field_.span();
  }

  void forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const std::stop_token& stop) {
    const Monitor monitor{.stop = stop, .queue = true};
    sum_.fourier_lens ? lens_->forward(weights, field, Start::kFromZero, monitor)
                      : free_space_.forward(weights, field, monitor);
  }
  void adjoint(DeviceSpan<const Complex> field, DeviceSpan<Complex> values, const std::stop_token& stop) {
    const Monitor monitor{.stop = stop, .queue = true};
    sum_.fourier_lens ? lens_->adjoint(field, {values}, monitor) : free_space_.adjoint(field, {values}, monitor);
  }

  [[nodiscard]] bool can_be_ideal() const {
    return sum_.fourier_lens && bench_.modulation.encoding == Encoding::kPhase;
  }
  [[nodiscard]] const Sum& sum() const { return sum_; }
  [[nodiscard]] const Pair& passband() const { return bench_.modulation.channels.front().passband; }
  [[nodiscard]] FrameShape frame_shape() const { return holosum::frame_shape(bench_.modulation, bench_.calibration); }
  [[nodiscard]] Propagator& propagator() const { return *optics_->propagator; }
  [[nodiscard]] const float* beam() const { return beam_.data(); }
  /// The adjoint's values times this are the amplitudes of the spots, where a perfect single one has 1.
  [[nodiscard]] float per_value() const { return per_value_; }
  /// How strongly each spot's value answers to its weight, with a mean of 1. Null where all do alike.
  [[nodiscard]] const float* responses() const { return responses_.size() > 0 ? responses_.data() : nullptr; }

  /// The sum of beam |K|^2 for each spot, from a few samples of its footprint. Public only because CUDA allows no
  /// device lambda in a private function.
  void find_responses() {
    constexpr int kSamples = 16;
    constexpr float kFull = 0.8743F;  // The integral of the band limit's w^2, over the footprint's width.
    const Grid grid = sum_.grid;
    const Cone cone = light_cone(grid, sum_.wavelength, sum_.band_limit);
    const double nearest = std::max(near_depth(grid, sum_.wavelength, sum_.band_limit), sum_.wavelength);
    const Source* const sources = sources_.data();
    const float* const beam = beam_.data();
    float* const responses = responses_.data();
    const auto respond = [=] HOLOSUM_HD(int64_t i) {
      const double depth = std::max(fabs(sources[i].z), +nearest);
      struct Run {
        float centre, first, step;
        HOLOSUM_HD Run(double at, double reach, int64_t texels) : centre(static_cast<float>(at)) {
          first = static_cast<float>(std::min(std::max(at - reach, 0.0), texels - 1.0));
          step = (static_cast<float>(std::min(std::max(at + reach, 0.0), texels - 1.0)) - first + 1) / kSamples;
        }
        HOLOSUM_HD float operator()(int sample) const { return first + (sample + 0.5F) * step; }
      };
      const Run x(grid.column(sources[i].x), kFull * depth * cone.tan_x / grid.pitch_x, grid.width);
      const Run y(grid.row(sources[i].y), kFull * depth * cone.tan_y / grid.pitch_y, grid.height);
      const auto pitch_x = static_cast<float>(grid.pitch_x), pitch_y = static_cast<float>(grid.pitch_y);
      float total = 0;
      for (int sample = 0; sample < kSamples * kSamples; ++sample) {
        const float column = x(sample % kSamples), row = y(sample / kSamples);
        total += beam[static_cast<int64_t>(row) * grid.width + static_cast<int64_t>(column)] /
                 (square(static_cast<float>(depth)) + square((column - x.centre) * pitch_x) +
                  square((row - y.centre) * pitch_y));
      }
      responses[i] = total * x.step * y.step;
      return sources[i].amplitude != 0 ? Complex{responses[i], 1} : Complex{};
    };
    const Complex sums = executor_.reduce("responses", std::ssize(responses_), Complex{}, respond, std::plus{});
    constexpr float kWeakest = 1e-6F;
    const float mean = sums.re / sums.im;
    executor_.for_each("scale responses", std::ssize(responses_),
                       [=] HOLOSUM_HD(int64_t i) { responses[i] = std::max(responses[i] / mean, +kWeakest); });
    per_value_ = 1 / std::sqrt(beam_total_ * mean);
  }

 private:
  Executor executor_;
  Optics* optics_;
  std::unique_ptr<LensSum> lens_;
  Operator free_space_;
  SpotBench bench_;
  Sum sum_;
  float beam_total_ = 1, per_value_ = 1;
  Buffer<Source> sources_{executor_.memory()};
  Buffer<Complex> field_{executor_.memory()};
  Buffer<float> beam_{executor_.memory()}, responses_{executor_.memory()};
};

}  // namespace holosum::spots
