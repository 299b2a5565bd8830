// The Modulator, on either executor. It works as the frame lies, and in true frequencies. Only its last step undoes the
// flips and takes out the carrier.
#pragma once

#include <functional>

#include "core/optics/fine_spectrum.hpp"
#include "core/optics/frame_tables.hpp"
#include "core/optics/modulator.hpp"
#include "core/optics/pixels.hpp"

namespace holosum {

/// A modulator that shows a frame.
struct Shown {
  FrameView frame;
  Illumination beam;
  Complex zero_order;
  const float *response, *wavefront;  ///< See Bench.
  float mean = 0;                     ///< Of an amplitude frame, if the iris blocks it.
  int low = 0, high = 0;              ///< The grey levels of a modulator that has only two.

  [[nodiscard]] HOLOSUM_HD int64_t texel(int64_t column, int64_t row) const {
    return row * frame.overlay.width + column;
  }
  /// The pixel's own phase or transmission.
  [[nodiscard]] HOLOSUM_HD float value(int64_t column, int64_t row) const {
    return value_of(frame.levels.get(texel(column, row)));
  }
  [[nodiscard]] HOLOSUM_HD float value_of(int level) const {
    return response != nullptr ? response[std::min(level, frame.scale.max_level)] : frame.scale.value(level);
  }
  /// What the backplane adds to the light's phase, in turns.
  [[nodiscard]] HOLOSUM_HD float flatness(int64_t column, int64_t row) const {
    if (wavefront != nullptr) return wavefront[texel(column, row)];
    if (frame.overlay.correction == nullptr) return 0;
    const float per_level = frame.scale.invert ? frame.scale.correction_turns : -frame.scale.correction_turns;
    return frame.overlay.correction[texel(column, row)] *
           (frame.scale.cyclic ? per_level : -frame.overlay.bend_per_level);
  }
  /// The light of a pixel, or of a part of it that has this value, with `turns` added to its phase.
  [[nodiscard]] HOLOSUM_HD Complex light(int64_t column, int64_t row, float own, float turns = 0) const {
    const float lit = beam.at(column, row);
    turns += flatness(column, row);
    return frame.scale.cyclic ? reflected(lit, own + turns, zero_order) : phasor(turns) * (own - mean) * lit;
  }
  /// The derivative by that value in radians, or by the state between two levels, from the gradient at that light.
  [[nodiscard]] HOLOSUM_HD float slope(int64_t column, int64_t row, float own, Complex pull, float turns = 0) const {
    if (low != high) {
      const Complex swing = light(column, row, value_of(high), turns) - light(column, row, value_of(low), turns);
      return 0.5F * (pull * conjugate(swing)).re;
    }
    return (pull * conjugate(reflected(beam.at(column, row), own + (turns + flatness(column, row)), {}))).im;
  }
};

template <class Executor, class Transform>
class ModulatorOn final : public Modulator {
 public:
  explicit ModulatorOn(const Executor& executor) : executor_(executor) {}

  void set(const Setup& setup, DigitalLens lens) override {
    setup_ = setup;
    if (lens == DigitalLens::kStays) setup_.modulation.lens.reset();
    const Bench& bench = setup_.benches.front();
    const Channel& channel = setup_.modulation.channels.front();
    const Grid& grid = setup_.modulation.grid;
    shown_ = {tables_.view(setup_.modulation, setup_.calibration, 0, {0, grid.height}), bench.gaussian,
              bench.zero_order, on_device(bench.response), on_device(bench.wavefront)};
    if (const std::vector<uint16_t>& greys = setup_.calibration.channels.front().few_greys; greys.size() == 2) {
      shown_.low = greys[0];
      shown_.high = greys[1];
    }
    if (bench.beam) {
      shown_.beam =
          Illumination{.measured = tables_.cache().on_device(bench.beam, bench.beam->amplitudes), .width = grid.width};
    }
    beam_ = {grid, channel.wavelength, channel.passband};
    fine_ = bench.crosstalk && shown_.frame.scale.cyclic ? 2 : 1;
    const bool before_lens = setup_.modulation.lens && channel.passband != kNoAperture;
    filters_ = bench.fill_factor || fine_ > 1 || bench.zero_order != Complex{} || bench.relay || bench.round_iris ||
               before_lens;
    if (filters_) tabulate_gains(before_lens);
    if (before_lens) beam_.passband = kNoAperture;
  }

  [[nodiscard]] Beam beam() const override { return beam_; }

  void illuminate(DeviceSpan<float> amplitudes) override {
    const Shown shown = shown_;
    executor_.for_each("beam", beam_.grid.width, beam_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      amplitudes[shown.frame.overlay.site(column, row).field_texel] = shown.beam.at(column, row);
    });
  }

  void light(Levels frame, DeviceSpan<Complex> field) override {
    const Grid& grid = beam_.grid;
    shown_.frame.levels = frame;
    shown_.mean = blocked_mean();
    const Shown shown = shown_;
    if (!filters_) {
      executor_.for_each("light", grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const Site at = shown.frame.overlay.site(column, row);
        field[at.field_texel] = shown.light(column, row, shown.value(column, row), -at.deflection);
      });
      return;
    }
    const BlurredPhases phases = blur(shown);
    const int shift = fine_ - 1;
    const auto of_sample = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      return shown.light(column >> shift, row >> shift, shift > 0 ? phases.at(column, row) : shown.value(column, row));
    };
    const auto along_carrier = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex light) {
      const Site at = shown.frame.overlay.site(column, row);
      field[at.field_texel] = light * phasor(-at.deflection);
    };
    band_.analyse(samples(fine_), of_sample, Gains{gains_.data(), band_.period().width, 1});
    band_.synthesise(samples(1), Unfiltered{}, along_carrier);
  }

  void pull_back(Levels frame, const Complex* at_light, float* gradient, bool add) override {
    const Grid& grid = beam_.grid;
    shown_.frame.levels = frame;
    const Shown shown = shown_;
    // `turns` is what the pull still lacks of the carrier. An amplitude frame's image has a quarter of its field, so
    // twice the pull makes a search's first step a whole one.
    const auto take = [=] HOLOSUM_HD(int64_t column, int64_t row, const Site& at, Complex pull, float turns) {
      if (shown.frame.scale.cyclic || shown.low != shown.high) {
        float& slope = gradient[at.field_texel];
        slope = (add ? slope : 0) + shown.slope(column, row, shown.value(column, row), pull, -turns);
      } else {
        Complex& slope = reinterpret_cast<Complex*>(gradient)[at.field_texel];
        slope = (add ? slope : Complex{}) + pull * phasor(turns - at.deflection) * (2 * shown.beam.at(column, row));
      }
    };
    if (!filters_) {
      executor_.for_each("pull back", grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const Site at = shown.frame.overlay.site(column, row);
        take(column, row, at, at_light[at.field_texel], at.deflection);
      });
      return;
    }
    const auto with_carrier = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Site at = shown.frame.overlay.site(column, row);
      return at_light[at.field_texel] * phasor(at.deflection);
    };
    const BlurredPhases phases = blur(shown);
    const bool halves = fine_ > 1;
    slopes_.resize(halves ? 4 * grid.texels() : 0);
    float* const slopes = slopes_.data();
    const auto to_sample = [=] HOLOSUM_HD(int64_t column, int64_t row, Complex pull) {
      if (!halves) return take(column, row, shown.frame.overlay.site(column, row), pull, 0);
      slopes[row * 2 * phases.width + column] = shown.slope(column >> 1, row >> 1, phases.at(column, row), pull);
    };
    const auto to_texel = [=] HOLOSUM_HD(int64_t column, int64_t row, float own) {
      float& slope = gradient[shown.frame.overlay.site(column, row).field_texel];
      slope = (add ? slope : 0) + own;
    };
    band_.analyse(samples(1), with_carrier, Unfiltered{});
    band_.synthesise(samples(fine_), Gains{gains_.data(), band_.period().width, -1}, to_sample);
    if (halves) blur_back(executor_, phases, slopes, across_, to_texel);
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  struct Gains {
    const Complex* values;
    int64_t width;
    float sign;  ///< -1 for their conjugates.

    HOLOSUM_HD Complex operator()(int64_t column, int64_t row) const {
      const Complex gain = values[row * width + column];
      return {gain.re, sign * gain.im};
    }
  };

  BlurredPhases blur(const Shown& shown) {
    if (fine_ == 1) return {};
    const auto phase = [=] HOLOSUM_HD(int64_t column, int64_t row) { return shown.value(column, row); };
    return blur_phases(executor_, *setup_.benches.front().crosstalk, beam_.grid, phase, across_);
  }

  float blocked_mean() {
    const FrameView frame = shown_.frame;
    if (frame.scale.cyclic || !setup_.modulation.channels.front().blocks_zero_order()) return 0;
    const int64_t total = executor_.reduce(
        "mean_transmission", beam_.grid.texels(), int64_t{0},
        [=] HOLOSUM_HD(int64_t i) { return static_cast<int64_t>(frame.scale.value(frame.levels.get(i)) * 0x1p20F); },
        std::plus{});
    return static_cast<float>(total * 0x1p-20 / beam_.grid.texels());
  }

  /// A square iris is left out unless `with_iris`.
  void tabulate_gains(bool with_iris) {
    constexpr int64_t kGuard = 16;  // Keeps the ringing of one edge from the other.
    const Bench& bench = setup_.benches.front();
    const Channel& channel = setup_.modulation.channels.front();
    const Pair carrier{setup_.calibration.flip_x ? -channel.carrier[0] : channel.carrier[0],
                       setup_.calibration.flip_y ? channel.carrier[1] : -channel.carrier[1]};
    const Period period{fast_length(beam_.grid.width + kGuard), fast_length(beam_.grid.height + kGuard)};
    band_.plan(period, samples(fine_), carrier);
    gains_.resize(period.texels());
    Complex* const gains = gains_.data();
    const Padding across = band_.along(0), down = band_.along(1);
    const RelayView relay =
        bench.relay ? RelayView{tables_.cache().on_device(bench.relay, bench.relay->gains), bench.relay->side}
                    : RelayView{};
    const bool round = bench.round_iris, points = !bench.fill_factor && fine_ == 1;
    const Pair half = with_iris || round ? channel.passband : Pair{1, 1};
    const auto side = static_cast<float>(std::sqrt(bench.fill_factor.value_or(1)));
    const auto centre_x = static_cast<float>(carrier[0]), centre_y = static_cast<float>(carrier[1]);
    const auto half_x = static_cast<float>(half[0]), half_y = static_cast<float>(half[1]);
    const int fine = fine_;
    executor_.for_each("relay", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const float x = across.frequency(column), y = down.frequency(row);
      const float out_x = square((x - centre_x) / half_x), out_y = square((y - centre_y) / half_y);
      Complex gain = relay.at(x, y) * (1.0F / static_cast<float>(period.texels()));
      if (!points) gain = gain * pixel_envelope(x, side, fine) * pixel_envelope(y, side, fine);
      gains[row * period.width + column] = (round ? out_x + out_y : fmaxf(out_x, out_y)) <= 1 ? gain : Complex{};
    });
  }

 private:
  [[nodiscard]] Sampling samples(int fine) const { return {fine * beam_.grid.width, fine * beam_.grid.height, fine}; }
  const float* on_device(const std::shared_ptr<const std::vector<float>>& table) {
    return table ? tables_.cache().on_device(table, *table) : nullptr;
  }

  Executor executor_;
  FrameTables<Executor> tables_{executor_};
  Transform transform_{executor_};
  FineSpectrum<Executor, Transform> band_{executor_, transform_};
  Setup setup_;
  Beam beam_;
  Shown shown_{};
  int fine_ = 1;
  bool filters_ = false;
  Buffer<Complex> gains_{executor_.memory()};
  Buffer<float> across_{executor_.memory()}, slopes_{executor_.memory()};
};

}  // namespace holosum
