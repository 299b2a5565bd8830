// The steps of the padded, band-limited angular spectrum, on either executor.
#pragma once

#include <algorithm>

#include "core/optics/camera.hpp"
#include "core/optics/sphere.hpp"

namespace holosum {

/// The transfer function at one frequency of one axis.
struct alignas(16) TransferAxis {
  SphereAxis sphere;
  /// This light stays clear of the window's periodic copies while the cosine of its angle lies between the two.
  float least_cosine, most_cosine;
};

/// Of entry `index` of a transform of `length`, in cycles per texel.
HOLOSUM_HD inline double frequency_at(int64_t index, int64_t length) {
  return static_cast<double>(2 * index < length ? index : index - length) / length;
}

/// `turns` is added to its phase.
HOLOSUM_HD inline TransferAxis transfer_axis(const HopAxis& axis, int64_t index, int64_t length, double wavelength,
                                             double distance, double turns) {
  const double frequency = frequency_at(index, length);
  const double sine = frequency * wavelength / axis.pitch;
  const TransferAxis blocked{{0, 0}, 2, 0};
  if (fabs(frequency) > axis.passband || fabs(sine) >= 1) return blocked;

  // It moves sideways by slope / cosine texels, which must stay between the two copies; mirrored, if it moves back.
  const double slope = distance * sine / axis.pitch;
  const double behind = axis.offset + axis.to - 1 - length, ahead = axis.offset - axis.from + 1 + length;
  const double least = slope < 0 ? -ahead : behind, most = slope < 0 ? -behind : ahead;
  if (most <= 0 || (slope == 0 && least >= 0)) return blocked;
  return {sphere_axis(-sine * sine, distance / wavelength, turns + frequency * axis.offset),
          static_cast<float>(fabs(slope) / most), least > 0 ? static_cast<float>(fabs(slope) / least) : 2};
}

/// exp(i k distance cosine) for the light that passes and 0 for the rest, over the size of the period: so a transform
/// there and back needs no other scale.
struct Transfer {
  const TransferAxis *across, *down;
  float wavelengths, normaliser;

  HOLOSUM_HD Complex operator()(int64_t column, int64_t row) const {
    const TransferAxis x = across[column], y = down[row];
    const float cosine = sqrtf(std::max(0.0F, sphere_radius_squared(x.sphere, y.sphere)));
    const bool passes =
        cosine > std::max(x.least_cosine, y.least_cosine) && cosine < std::min(x.most_cosine, y.most_cosine);
    return passes ? phasor(sphere_turns(x.sphere, y.sphere, cosine, wavelengths)) * normaliser : Complex{0, 0};
  }
};

/// Along one axis of a hop, the light of each entry of a spectrum as a ray.
struct Rays {
  int64_t length;
  float sine_per_entry, margins_per_tangent, middle, reach;  ///< The last two are of the rays that hit, in margins.

  [[nodiscard]] HOLOSUM_HD float sine(int64_t index) const {
    return static_cast<float>(2 * index < length ? index : index - length) * sine_per_entry;
  }
  [[nodiscard]] HOLOSUM_HD float weight(float tangent) const {
    const float inside = std::max(0.0F, std::min(1.0F, reach - fabsf(tangent * margins_per_tangent - middle)));
    return inside * inside * (3 - 2 * inside);
  }
};

/// Works on the caller's arrays, each the size of the period, with its window at the top left. `Transform` is the back
/// end's Fourier transform. It is not normalised, so that each direction is the other's adjoint.
template <class Executor, class Transform>
class AngularSpectrum {
 public:
  explicit AngularSpectrum(const Executor& executor)
      : executor_(executor), transform_(executor), axes_(executor.memory()), tilt_(executor.memory()) {}

  Transform& transform() { return transform_; }

  /// The transform of a field that is padded with zeros.
  void analyse(const Complex* field, const Grid& grid, Period period, Complex* spectrum) {
    analyse(field, grid.width, grid, period, spectrum);
  }

  /// The same of one whose rows start `stride` apart.
  void analyse(const Complex* field, int64_t stride, const Grid& grid, Period period, Complex* spectrum) {
    const int64_t width = grid.width;
    executor_.for_each("pad", period.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      spectrum[row * period.width + column] = column < width ? field[row * stride + column] : Complex{0, 0};
    });
    to_spectrum(spectrum, period, grid.height);
  }

  /// The adjoint of analyse(), added to `field`. It spoils the spectrum.
  void add_light(Complex* spectrum, Period period, const Grid& grid, Complex* field) {
    to_light(spectrum, period, grid.height);
    const int64_t width = grid.width;
    executor_.for_each("add_light", width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      field[row * width + column] = field[row * width + column] + spectrum[row * period.width + column];
    });
  }

  /// Multiplies a spectrum by the hop's transfer function. `to` may be `from`.
  void carry(const Hop& hop, Period period, const Complex* from, Complex* to) {
    const Transfer transfer = tabulate(hop, period);
    executor_.for_each("transfer", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      to[row * period.width + column] = from[row * period.width + column] * transfer(column, row);
    });
  }

  /// The adjoint of carry(), written or added.
  void carry_back(const Hop& hop, Period period, const Complex* from, Complex* to, bool add) {
    const Transfer transfer = tabulate(hop, period);
    executor_.for_each("transfer_back", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * period.width + column;
      const Complex wave = from[i] * conjugate(transfer(column, row));
      to[i] = add ? to[i] + wave : wave;
    });
  }

  /// Replaces a spectrum with that of its light in the pupil, whose rim is a texel wide. It is its own adjoint.
  void pass_pupil(const Eye& eye, Period period, Complex* light) {
    const Grid& window = eye.window;
    to_light(light, period, window.height);
    const double unit = std::max(window.pitch_x, window.pitch_y);
    const auto centre_column = static_cast<float>(window.column(eye.pupil.centre[0]));
    const auto centre_row = static_cast<float>(window.row(eye.pupil.centre[1]));
    const auto step_x = static_cast<float>(window.pitch_x / unit), step_y = static_cast<float>(window.pitch_y / unit);
    const auto rim = static_cast<float>(eye.pupil.diameter / 2 / unit + 0.5);
    const int64_t width = window.width;
    executor_.for_each("pupil", period.width, window.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const float radius = sqrtf(square((column - centre_column) * step_x) + square((row - centre_row) * step_y));
      const float open = column < width ? std::max(0.0F, std::min(1.0F, rim - radius)) : 0;
      light[row * period.width + column] = light[row * period.width + column] * open;
    });
    to_spectrum(light, period, window.height);
  }

  /// Keeps a disc of a spectrum, whose rim is an entry wide. It is its own adjoint.
  void pass_iris(const Iris& iris, Period period, Complex* spectrum) {
    // In entries of the rows' transform.
    const double radius = iris.radius[0] * period.width;
    const auto rim = static_cast<float>(radius + 0.5),
               step_y = static_cast<float>(radius / iris.radius[1] / period.height);
    const auto centre_column = static_cast<float>(iris.centre[0] * period.width);
    const auto centre_row = static_cast<float>(iris.centre[1] * period.height);
    executor_.for_each("iris", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const auto from_zero = [](int64_t index, int64_t length) {
        return static_cast<float>(2 * index < length ? index : index - length);
      };
      const float distance = sqrtf(square(from_zero(column, period.width) - centre_column) +
                                   square((from_zero(row, period.height) - centre_row) * step_y));
      spectrum[row * period.width + column] =
          spectrum[row * period.width + column] * std::max(0.0F, std::min(1.0F, rim - distance));
    });
  }

  /// Fades out the rays that reach only the outer `margin` texels of the hop's second window. The hop drops those that
  /// miss it, and if that edge were sharp its fringes would spread over the whole window.
  void fade_margin(const Hop& hop, Period period, double margin, Complex* spectrum) {
    const auto rays = [&](const HopAxis& axis, int64_t length) {
      return Rays{length, static_cast<float>(hop.wavelength / axis.pitch / length),
                  static_cast<float>(hop.distance / axis.pitch / margin),
                  static_cast<float>((axis.offset + 0.5 * (axis.to - axis.from)) / margin),
                  static_cast<float>(0.5 * (axis.to + axis.from) / margin)};
    };
    const Rays across = rays(hop.axes[0], period.width), down = rays(hop.axes[1], period.height);
    executor_.for_each("fade_margin", period.width, period.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const float x = across.sine(column), y = down.sine(row), secant = 1 / sqrtf(std::max(1e-12F, 1 - x * x - y * y));
      Complex& wave = spectrum[row * period.width + column];
      wave = wave * (across.weight(x * secant) * down.weight(y * secant));
    });
  }

  /// Moves the window of rows that are still spectra `shift` texels to the right, and adds `plus` unless that is null.
  /// `to` may be either input. The opposite shift is the adjoint.
  void shift_rows(double shift, int64_t width, int64_t rows, const Complex* from, const Complex* plus, Complex* to) {
    tilt_.resize(width);
    Complex* const tilt = tilt_.data();
    executor_.for_each("tilt", width, [=] HOLOSUM_HD(int64_t column) {
      tilt[column] = phasor(static_cast<float>(frequency_at(column, width) * shift));
    });
    executor_.for_each("shift_rows", width, rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Complex wave = from[row * width + column] * tilt[column];
      to[row * width + column] = plus != nullptr ? plus[row * width + column] + wave : wave;
    });
  }

  /// Valid until the next call. Public only because CUDA allows no device lambda in a private function.
  Transfer tabulate(const Hop& hop, Period period) {
    axes_.resize(period.width + period.height);
    TransferAxis* const axes = axes_.data();
    const HopAxis across = hop.axes[0], down = hop.axes[1];
    const double wavelength = hop.wavelength, distance = hop.distance;
    const double on_axis = fraction_of_turn(distance / wavelength);
    executor_.for_each("transfer_axes", std::ssize(axes_), [=] HOLOSUM_HD(int64_t i) {
      axes[i] = i < period.width ? transfer_axis(across, i, period.width, wavelength, distance, on_axis)
                                 : transfer_axis(down, i - period.width, period.height, wavelength, distance, 0);
    });
    return {axes, axes + period.width, static_cast<float>(distance / wavelength),
            static_cast<float>(1.0 / period.texels())};
  }

 private:
  void to_spectrum(Complex* light, Period period, int64_t rows) {
    transform_.rows(light, period.width, rows, Direction::kForward);
    transform_.columns(light, period, rows, Direction::kForward);
  }

  void to_light(Complex* spectrum, Period period, int64_t rows) {
    transform_.columns(spectrum, period, rows, Direction::kInverse);
    transform_.rows(spectrum, period.width, rows, Direction::kInverse);
  }

  Executor executor_;
  Transform transform_;
  Buffer<TransferAxis> axes_;
  Buffer<Complex> tilt_;
};

}  // namespace holosum
