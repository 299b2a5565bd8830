// The padded, band-limited angular spectrum, on either executor.
#pragma once

#include <stdexcept>

#include "core/base/error.hpp"
#include "core/optics/hop.hpp"
#include "core/optics/sphere.hpp"

namespace holosum {

/// The transfer function at one frequency of one axis.
struct alignas(16) TransferAxis {
  SphereAxis sphere;
  /// This light stays clear of the window's periodic copies while the cosine of its angle lies between the two.
  float least_cosine, most_cosine;
};

/// Entry `index` of a transform of `length`. `turns` is added to its phase.
HOLOSUM_HD inline TransferAxis transfer_axis(const HopAxis& axis, int64_t index, int64_t length, double wavelength,
                                             double distance, double turns) {
  const double frequency = static_cast<double>(2 * index < length ? index : index - length) / length;
  const double sine = frequency * wavelength / axis.pitch;
  const TransferAxis blocked{{0, 0}, 2, 0};
  if (fabs(frequency) > axis.passband || fabs(sine) >= 1) return blocked;

  // It moves sideways by slope / cosine texels, which must stay between the two copies; mirrored, if it moves back.
  const double slope = distance * sine / axis.pitch;
  const double behind = axis.offset + axis.to - 1 - length, ahead = axis.offset - axis.from + 1 + length;
  const double least = slope < 0 ? -ahead : behind, most = slope < 0 ? -behind : ahead;
  if (most <= 0) return blocked;
  return {sphere_axis(-sine * sine, distance / wavelength, turns + frequency * axis.offset),
          static_cast<float>(fabs(slope) / most), least > 0 ? static_cast<float>(fabs(slope) / least) : 2};
}

/// `Transform` is the back end's Fourier transform. Each window sits at the top left of its period.
template <class Executor, class Transform>
class PropagatorOn final : public Propagator {
 public:
  explicit PropagatorOn(const Executor& executor)
      : executor_(executor),
        transform_(executor),
        spectrum_(executor.memory()),
        light_(executor.memory()),
        axes_(executor.memory()) {}

  void reconstruct(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                   std::span<const DeviceSpan<float>> images, Blend blend, const std::stop_token& stop) override {
    const Grid& grid = beam.grid;
    const int64_t samples = views.oversample;
    if (images.size() != views.focus.size()) throw std::invalid_argument("each focus needs an image");

    // An eye sees the light in its pupil, traced back to the plane that it focuses on.
    Beam seen = beam;
    const double seen_at = views.pupil ? views.pupil->centre[2] : 0;
    Period period;
    if (views.pupil) {
      seen.grid = pupil_window(beam, *views.pupil);
      fit_period(hop_between(beam, seen.grid, seen_at), period);
    }
    for (const double focus : views.focus) fit_period(hop_between(seen, grid, focus - seen_at), period);
    take_spectrum(field, grid, period);
    if (views.pupil) pass_pupil(hop_between(beam, seen.grid, seen_at), seen.grid, *views.pupil, period);

    // Each position within a texel is one shift of the window, so that oversampling needs no larger transform.
    const int64_t last = std::ssize(images) * samples * samples - 1;
    if (last > 0) light_.resize(period.texels());
    for (int64_t pass = 0; pass <= last; ++pass) {
      if (stop.stop_requested()) throw Cancelled();
      const int64_t plane = pass / (samples * samples), down = pass / samples % samples, right = pass % samples;
      if (std::ssize(images[plane]) != grid.texels() * samples * samples) {
        throw std::invalid_argument("an image has the wrong size");
      }
      Hop hop = hop_between(seen, grid, views.focus[plane] - seen_at);
      hop.axes[0].offset += static_cast<double>(right) / samples;
      hop.axes[1].offset += static_cast<double>(down) / samples;
      Complex* const light = pass == last ? spectrum_.data() : light_.data();
      carry(hop, period, light);
      detect(light, period, grid, samples, images[plane].data() + down * samples * grid.width + right, blend);
    }
  }

  void propagate(DeviceSpan<const Complex> field, const Beam& beam, double distance, const Grid& to_grid,
                 DeviceSpan<Complex> to) override {
    if (std::ssize(to) != to_grid.texels()) throw std::invalid_argument("the field and its grid differ in size");
    const Hop hop = hop_between(beam, to_grid, distance);
    Period period;
    fit_period(hop, period);
    const Complex* const light = take_spectrum(field, beam.grid, period);
    carry(hop, period, spectrum_.data());
    Complex* const sum = to.data();
    const int64_t width = to_grid.width;
    executor_.for_each("add_light", width, to_grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      sum[row * width + column] = sum[row * width + column] + light[row * period.width + column];
    });
  }

  /// The field's transform, padded with zeros to the period. It is valid until the next call.
  const Complex* take_spectrum(DeviceSpan<const Complex> field, const Grid& grid, Period period) {
    if (std::ssize(field) != grid.texels()) throw std::invalid_argument("the field and its grid differ in size");
    spectrum_.resize(period.texels());
    Complex* const padded = spectrum_.data();
    const Complex* const u = field.data();
    const int64_t width = grid.width, height = grid.height;
    executor_.for_each("pad", period.width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      padded[row * period.width + column] = column < width ? u[row * width + column] : Complex{0, 0};
    });
    transform_window(period, height);
    return padded;
  }

  DeviceSpan<const Complex> spectrum(DeviceSpan<const Complex> field, const Grid& grid) override {
    return {take_spectrum(field, grid, {grid.width, grid.height}), field.size()};
  }

  void select_near(DeviceSpan<const Source> sources, double near_depth, double stand_off,
                   DeviceSpan<Source> selected) override {
    executor_.for_each("select_near", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const Source source = sources[i];
      const bool is_near = fabs(source.z) < near_depth;
      selected[i] = {source.x, source.y, (is_near ? source.z : 0) - stand_off, is_near ? source.amplitude : 0,
                     source.phase};
    });
  }

  void release_workspace() override {
    transform_.release();
    spectrum_.release();
    light_.release();
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// Multiplies the spectrum by exp(i k distance cosine), and transforms it back into `light`, which may be itself.
  void carry(const Hop& hop, Period period, Complex* light) {
    axes_.resize(period.width + period.height);
    TransferAxis* const axes = axes_.data();
    const HopAxis across = hop.axes[0], down = hop.axes[1];
    const double wavelength = hop.wavelength, distance = hop.distance;
    const double on_axis = fraction_of_turn(distance / wavelength);
    executor_.for_each("transfer_axes", std::ssize(axes_), [=] HOLOSUM_HD(int64_t i) {
      axes[i] = i < period.width ? transfer_axis(across, i, period.width, wavelength, distance, on_axis)
                                 : transfer_axis(down, i - period.width, period.height, wavelength, distance, 0);
    });

    const Complex* const spectrum = spectrum_.data();
    const auto scale = static_cast<float>(distance / wavelength);
    const auto normaliser = static_cast<float>(1.0 / period.texels());
    executor_.for_each("transfer", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const TransferAxis x = axes[column], y = axes[period.width + row];
      const float cosine = sqrtf(std::max(0.0F, sphere_radius_squared(x.sphere, y.sphere)));
      const bool passes =
          cosine > std::max(x.least_cosine, y.least_cosine) && cosine < std::min(x.most_cosine, y.most_cosine);
      const int64_t i = row * period.width + column;
      light[i] =
          passes ? spectrum[i] * phasor(sphere_turns(x.sphere, y.sphere, cosine, scale)) * normaliser : Complex{0, 0};
    });
    transform_.run(light, period, down.to, Direction::kInverse);
  }

  /// Replaces the spectrum with that of the light in the pupil, whose rim is a texel wide.
  void pass_pupil(const Hop& hop, const Grid& window, const Pupil& pupil, Period period) {
    Complex* const light = spectrum_.data();
    carry(hop, period, light);
    const double unit = std::max(window.pitch_x, window.pitch_y);
    const auto centre_column = static_cast<float>(window.column(pupil.centre[0]));
    const auto centre_row = static_cast<float>(window.row(pupil.centre[1]));
    const auto step_x = static_cast<float>(window.pitch_x / unit), step_y = static_cast<float>(window.pitch_y / unit);
    const auto rim = static_cast<float>(pupil.diameter / 2 / unit + 0.5);
    const int64_t width = window.width;
    executor_.for_each("pupil", period.width, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const float radius = sqrtf(square((column - centre_column) * step_x) + square((row - centre_row) * step_y));
      const float open = column < width ? std::max(0.0F, std::min(1.0F, rim - radius)) : 0;
      light[row * period.width + column] = light[row * period.width + column] * open;
    });
    transform_window(period, window.height);
  }

  /// Writes every `samples`th sample of every `samples`th row of an image, from `first` on.
  void detect(const Complex* light, Period period, const Grid& grid, int64_t samples, float* first, Blend blend) {
    const int64_t stride = grid.width * samples * samples;
    executor_.for_each("detect", grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      float& sample = first[row * stride + column * samples];
      const float added = blend.gain * intensity(light[row * period.width + column]);
      sample = blend.keep == 0 ? added : blend.keep * sample + added;
    });
  }

 private:
  /// Transforms the first `rows` rows of the spectrum's array, with zeros below them.
  void transform_window(Period period, int64_t rows) {
    executor_.memory().fill(spectrum_.data() + rows * period.width, std::byte{0},
                            (period.height - rows) * period.width * sizeof(Complex));
    transform_.run(spectrum_.data(), period, rows, Direction::kForward);
  }

  Executor executor_;
  Transform transform_;
  Buffer<Complex> spectrum_, light_;
  Buffer<TransferAxis> axes_;
};

}  // namespace holosum
