// The Model, on either executor: the Modulator's light, carried to the camera, with slopes by all that a Bench holds.
#pragma once

#include "core/optics/angular_spectrum.hpp"
#include "core/optics/fine_spectrum.hpp"
#include "core/optics/pixels.hpp"
#include "core/solve/fit/camera_on.hpp"

namespace holosum::fit {

/// The spline through value(knot) at a texel, along one axis.
template <class Value>
HOLOSUM_HD auto between_knots(int64_t texel, Value value) {
  const int first = static_cast<int>(texel) / Knots::kSpacing;
  const Sums<4> weights = spline_weights(static_cast<float>(texel - first * Knots::kSpacing) / Knots::kSpacing);
  auto sum = value(first) * weights[0];
  for (int tap = 1; tap < 4; ++tap) sum = sum + value(first + tap) * weights[tap];
  return sum;
}

/// Its adjoint, over value(texel).
template <class Value>
HOLOSUM_HD auto about_knot(int64_t knot, int64_t texels, Value value) {
  decltype(value(0)) sum;
  for (int step = 0; step < Knots::kSpacing; ++step) {
    const Sums<4> weights = spline_weights(static_cast<float>(step) / Knots::kSpacing);
    for (int tap = 0; tap < 4; ++tap) {
      const int64_t texel = (knot - tap) * Knots::kSpacing + step;
      if (texel >= 0 && texel < texels) sum = sum + value(texel) * weights[tap];
    }
  }
  return sum;
}

template <class Executor, class Transform>
class ModelOn final : public Model {
 public:
  explicit ModelOn(const Executor& executor) : executor_(executor) {}

  void set(const Rig& rig, std::span<const Capture> captures) override {
    rig_ = rig;
    window_ = Window::of(rig);
    knots_ = Knots::over(rig.grid.width, rig.grid.height);
    camera_.set(window_, captures);
    frames_.clear();
    for (const Capture& capture : captures) frames_.emplace_back(executor_.memory()).assign(capture.frame);
    terms_ = response_terms(rig.bits);
    device_terms_.assign(terms_);
    first_wavefront_.assign(*rig.start.wavefront);
    tabulate_path();
  }

  void show(const Light& light, int capture) override {
    capture_ = capture;
    zero_order_ = light.zero_order;
    response_.assign(light.phases(rig_, terms_));
    enlarge(light);
    tabulate_gains(light);
    const int64_t width = rig_.grid.width;
    const Levels levels = frames_[capture].channel(0);
    const float* const response = response_.data();
    const auto phase = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      return response[levels.get(row * width + column)];
    };
    const BlurredPhases phases = phases_ = blur_phases(executor_, light.crosstalk, rig_.grid, phase, across_);
    const Sums<2>* const maps = maps_.data();
    const Complex zero_order = zero_order_;
    const auto of_half = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Sums<2> own = maps[(row >> 1) * width + (column >> 1)];
      return reflected(own[0], phases.at(column, row) + own[1], zero_order);
    };
    const Period period = band_.period();
    const Complex* const gains = gains_.data();
    const auto gain = [=] HOLOSUM_HD(int64_t column, int64_t row) { return gains[row * period.width + column]; };
    band_.analyse(halves(), of_half, gain);
    spectrum_.copy({band_.spectrum(), static_cast<size_t>(period.texels())});
    if (rig_.geometry.fourier_lens) {
      fine_ = {spectrum_.data(), period.width, period.height, period.width - window_.width,
               period.height - window_.height};
      return;
    }
    const Sampling samples = seen();
    field_.resize(samples.width * samples.height);
    Complex* const field = field_.data();
    band_.synthesise(samples, Unfiltered{}, [=] HOLOSUM_HD(int64_t column, int64_t row, Complex value) {
      field[row * samples.width + column] = value;
    });
    fine_ = {field, samples.width, samples.height};
  }

  std::vector<float> image(const Camera& camera) override {
    const std::vector<Sums<2>> collected = camera_.collect(fine_, camera).to_host();
    std::vector<float> intensities(collected.size());
    std::ranges::transform(collected, intensities.begin(), [](const Sums<2>& own) { return own[0]; });
    return intensities;
  }

  Comparison compare(const Camera& camera, int capture, int halvings, Part part) override {
    camera_.collect(fine_, camera);
    return camera_.compare(camera, capture, halvings, part);
  }

  Slopes pull_back(float weight) override {
    Slopes slopes;
    pull_to_spectrum(weight);
    pull_to_relay(slopes.light);
    pull_to_halves();
    pull_to_phases(slopes.light);
    pull_to_knots(slopes);
    return slopes;
  }

  std::vector<Sums<2>> maps() override { return maps_.to_host(); }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// Where each entry of the spectrum lies in the iris.
  struct InIris {
    Padding across, down;
    float per_half[2];

    [[nodiscard]] HOLOSUM_HD float x(int64_t column) const { return across.frequency(column) * per_half[0]; }
    [[nodiscard]] HOLOSUM_HD float y(int64_t row) const { return down.frequency(row) * per_half[1]; }
  };

  /// What is known of the gain at each frequency: the pixels' shape, the iris and the way to the camera.
  void tabulate_path() {
    const Grid& grid = rig_.grid;
    const bool lens = rig_.geometry.fourier_lens.has_value();
    const Beam beam{grid, rig_.wavelength, {rig_.geometry.aperture[0] / 2, rig_.geometry.aperture[1] / 2}};
    const Grid to = lens ? grid : Grid{window_.width, window_.height, grid.pitch_x, grid.pitch_y};
    const Hop hop = hop_between(beam, to, rig_.geometry.camera_z);
    Period period = lens ? Period{2 * fast_length(grid.width), 2 * fast_length(grid.height)} : Period{};
    if (!lens) fit_period(hop, period);
    band_.plan(period, lens ? halves() : seen());
    path_.resize(period.texels());
    Complex* const path = path_.data();
    const Transfer transfer = waves_.tabulate(hop, period);
    const InIris iris = in_iris();
    const auto side = static_cast<float>(std::sqrt(rig_.start.fill_factor.value()));
    const bool round = rig_.start.round_iris;
    executor_.for_each("path", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const bool blocked = round && square(iris.x(column)) + square(iris.y(row)) > 1;
      path[row * period.width + column] = blocked ? Complex{}
                                                  : transfer(column, row) *
                                                        pixel_envelope(iris.across.frequency(column), side, 2) *
                                                        pixel_envelope(iris.down.frequency(row), side, 2);
    });
  }

  void tabulate_gains(const Light& light) {
    const Period period = band_.period();
    gains_.resize(period.texels());
    Complex* const gains = gains_.data();
    const Complex* const path = path_.data();
    const InIris iris = in_iris();
    const Quartic phase = light.relay_phase, amplitude = light.relay_amplitude;
    executor_.for_each("relay", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Complex known = path[row * period.width + column];
      gains[row * period.width + column] =
          intensity(known) > 0 ? known * relay_gain(phase, amplitude, quartic_terms(iris.x(column), iris.y(row)))
                               : known;
    });
  }

  void enlarge(const Light& light) {
    std::vector<Sums<2>> both(knots_.count());
    for (size_t i = 0; i < both.size(); ++i) both[i] = {{light.beam[i], light.wavefront[i]}};
    at_knots_.assign(both);
    const int64_t width = rig_.grid.width, columns = knots_.columns;
    knot_rows_.resize(width * knots_.rows);
    maps_.resize(rig_.grid.texels());
    const Sums<2>* const knots = at_knots_.data();
    Sums<2>*const rows = knot_rows_.data(), *const maps = maps_.data();
    const float* const first = first_wavefront_.data();
    executor_.for_each("enlarge rows", width, knots_.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      rows[row * width + column] = between_knots(column, [&](int64_t knot) { return knots[row * columns + knot]; });
    });
    executor_.for_each("enlarge columns", width, rig_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Sums<2> own = between_knots(row, [&](int64_t knot) { return rows[knot * width + column]; });
      maps[row * width + column] = {{expf(own[0]), own[1] + first[row * width + column]}};
    });
  }

  void pull_to_spectrum(float weight) {
    const FinePull pull = camera_.pull_back(weight);
    const FineLight fine = fine_;
    const Sampling samples = seen();
    const auto at_light = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      return fine.at(column, row) * (2 * pull.at(column, row));
    };
    if (!rig_.geometry.fourier_lens) return band_.analyse(samples, at_light, Unfiltered{});
    Complex* const spectrum = band_.spectrum();
    executor_.for_each("far field back", fine.width, fine.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t x = column - fine.first_column + (column < fine.first_column ? fine.width : 0);
      const int64_t y = row - fine.first_row + (row < fine.first_row ? fine.height : 0);
      spectrum[row * fine.width + column] = x < samples.width && y < samples.height ? at_light(x, y) : Complex{};
    });
  }

  void pull_to_relay(Light& slopes) {
    const Period period = band_.period();
    const Complex *const pull = band_.spectrum(), *const spectrum = spectrum_.data();
    const InIris iris = in_iris();
    const auto sums = camera_.template sum<2 * kQuarticTerms>("relay back", period.texels(), [=] HOLOSUM_HD(int64_t i) {
      const Complex own = pull[i] * conjugate(spectrum[i]);
      const Quartic terms = quartic_terms(iris.x(i % period.width), iris.y(i / period.width));
      Sums<2 * kQuarticTerms> both;
      for (int term = 0; term < kQuarticTerms; ++term) {
        both[term] = own.re * terms[term];
        both[kQuarticTerms + term] = own.im * terms[term];
      }
      return both;
    });
    for (int term = 0; term < kQuarticTerms; ++term) {
      slopes.relay_amplitude[term] = sums[term];
      slopes.relay_phase[term] = kTurn * sums[kQuarticTerms + term];
    }
  }

  /// Leaves the slopes by the halves' phases, and by each texel's beam, wavefront and zero order.
  void pull_to_halves() {
    const int64_t width = rig_.grid.width;
    field_.resize(std::max<size_t>(field_.size(), 4 * rig_.grid.texels()));
    by_half_.resize(4 * rig_.grid.texels());
    by_texel_.resize(rig_.grid.texels());
    Complex* const pulls = field_.data();
    const Complex* const gains = gains_.data();
    const int64_t stride = band_.period().width;
    const auto gain = [=] HOLOSUM_HD(int64_t column, int64_t row) { return conjugate(gains[row * stride + column]); };
    band_.synthesise(halves(), gain, [=] HOLOSUM_HD(int64_t column, int64_t row, Complex pull) {
      pulls[row * 2 * width + column] = pull;
    });
    float* const by_half = by_half_.data();
    Sums<4>* const by_texel = by_texel_.data();
    const Sums<2>* const maps = maps_.data();
    const BlurredPhases phases = phases_;
    const Complex zero_order = zero_order_;
    executor_.for_each("reflect back", width, rig_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Sums<2> own = maps[row * width + column];
      Complex modulated{}, plain{};
      for (int half = 0; half < 4; ++half) {
        const int64_t x = 2 * column + (half & 1), y = 2 * row + (half >> 1);
        const Complex pull = pulls[y * 2 * width + x];
        const Complex along = pull * conjugate(reflected(own[0], phases.at(x, y) + own[1], {}));
        by_half[y * 2 * width + x] = kTurn * along.im;
        modulated = modulated + along;
        plain = plain + pull * own[0];
      }
      by_texel[row * width + column] = {
          {modulated.re + (plain * conjugate(zero_order)).re, kTurn * modulated.im, plain.re, plain.im}};
    });
  }

  /// To the crosstalk's taps and the response.
  void pull_to_phases(Light& slopes) {
    constexpr int kTaps = Crosstalk::kTaps, kAllTaps = 4 * kTaps;
    const int64_t width = rig_.grid.width, height = rig_.grid.height;
    by_phase_.resize(rig_.grid.texels());
    float* const by_phase = by_phase_.data();
    const float* const by_half = by_half_.data();
    const BlurredPhases phases = phases_;
    blur_back(executor_, phases, by_half, by_across_,
              [=] HOLOSUM_HD(int64_t column, int64_t row, float slope) { by_phase[row * width + column] = slope; });
    const float *const by_across = by_across_.data(), *const response = response_.data();
    const Levels levels = frames_[capture_].channel(0);
    const ResponseTerms* const terms = device_terms_.data();
    const auto sums =
        camera_.template sum<kAllTaps + kResponseTerms>("phases back", width * height, [=] HOLOSUM_HD(int64_t i) {
          const int64_t column = i % width, row = i / width;
          Sums<kAllTaps + kResponseTerms> own;
          for (int tap = 0; tap < kTaps; ++tap) {
            const int apart = tap - Crosstalk::kReach;
            const float beside = column + apart >= 0 && column + apart < width ? response[levels.get(i + apart)] : 0;
            for (int half = 0; half < 2; ++half) {
              own[half * kTaps + tap] = by_across[2 * i + half] * beside;
              if (row + apart < 0 || row + apart >= height) continue;
              const float *const pull = by_half + 2 * ((2 * row + half) * width + column), *const other =
                                                                                               phases.across +
                                                                                               2 * (i + apart * width);
              own[(2 + half) * kTaps + tap] = pull[0] * other[0] + pull[1] * other[1];
            }
          }
          const ResponseTerms& shapes = terms[levels.get(i)];
          for (int term = 0; term < kResponseTerms; ++term) own[kAllTaps + term] = by_phase[i] * shapes[term];
          return own;
        });
    std::memcpy(slopes.crosstalk.taps, sums.values, sizeof(Crosstalk));
    std::copy_n(sums.values + kAllTaps, kResponseTerms, slopes.response.values);
  }

  void pull_to_knots(Slopes& slopes) {
    const int64_t width = rig_.grid.width, height = rig_.grid.height, columns = knots_.columns;
    by_row_.resize(width * knots_.rows);
    by_knot_.resize(knots_.count());
    const Sums<4>* const by_texel = by_texel_.data();
    Sums<4>*const by_row = by_row_.data(), *const by_knot = by_knot_.data();
    executor_.for_each("enlarge columns back", width, knots_.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      by_row[row * width + column] = about_knot(row, height, [&](int64_t at) { return by_texel[at * width + column]; });
    });
    executor_.for_each("enlarge rows back", columns, knots_.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      by_knot[row * columns + column] = about_knot(column, width, [&](int64_t at) { return by_row[row * width + at]; });
    });
    for (const Sums<4>& own : by_knot_.to_host()) {
      slopes.light.beam.push_back(own[0]);
      slopes.light.wavefront.push_back(own[1]);
      slopes.light.zero_order = slopes.light.zero_order + slopes.zero_order.emplace_back(own[2], own[3]);
    }
  }

 private:
  static constexpr auto kTurn = static_cast<float>(kTwoPi);

  [[nodiscard]] Sampling halves() const { return {2 * rig_.grid.width, 2 * rig_.grid.height, 2}; }
  [[nodiscard]] Sampling seen() const { return {2 * window_.width, 2 * window_.height, 2}; }
  [[nodiscard]] InIris in_iris() const {
    const Pair& aperture = rig_.geometry.aperture;
    return {band_.along(0), band_.along(1), {static_cast<float>(2 / aperture[0]), static_cast<float>(2 / aperture[1])}};
  }

  Executor executor_;
  Memory& memory_ = executor_.memory();
  AngularSpectrum<Executor, Transform> waves_{executor_};
  FineSpectrum<Executor, Transform> band_{executor_, waves_.transform()};
  CameraOn<Executor> camera_{executor_};
  Rig rig_;
  Window window_;
  Knots knots_;
  std::vector<DeviceFrame> frames_;
  std::vector<ResponseTerms> terms_;
  Buffer<ResponseTerms> device_terms_{memory_};
  Buffer<float> first_wavefront_{memory_}, response_{memory_}, across_{memory_};
  Buffer<Sums<2>> at_knots_{memory_}, knot_rows_{memory_}, maps_{memory_};
  Buffer<Complex> path_{memory_}, gains_{memory_}, spectrum_{memory_}, field_{memory_};
  Buffer<float> by_half_{memory_}, by_across_{memory_}, by_phase_{memory_};
  Buffer<Sums<4>> by_texel_{memory_}, by_row_{memory_}, by_knot_{memory_};

  // Of the frame last shown.
  int capture_ = 0;
  Complex zero_order_{};
  BlurredPhases phases_{};
  FineLight fine_{};
};

}  // namespace holosum::fit
