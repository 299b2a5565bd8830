// Light from the modulator through a Fourier lens, to any window of a plane about its back focus; and back.
//
// Along one axis, sample j of the window is the mean over the texels n of
//
//     light conj(chirp(n)) exp(-2 pi i step j n)
//
// Where 1 / step is a whole number that is a Fourier transform. Otherwise it is Bluestein's convolution, by
// 2 j n = j^2 + n^2 - (j - n)^2.  Phases that depend on j alone are left out, since a camera sees only the intensity.
#pragma once

#include <algorithm>

#include "core/optics/hop.hpp"
#include "core/optics/lens_wave.hpp"

namespace holosum {

/// One axis of a window.
struct Zoom {
  /// Its `samples` lie `pitch` apart, from the X or Y `first` on.
  Zoom(const LensAxis& axis, double first, double pitch, int64_t count, double z, double passband)
      : texels(axis.texels), middle(axis.middle), samples(count), step(axis.chirp(pitch, 0).frequency) {
    length = fast_length(texels + samples - 1);
    const double period = std::round(1 / step);
    convolves = std::abs(period * step - 1) > 1e-12 || period < texels || period > length;
    if (!convolves) length = static_cast<int64_t>(period);
    const Chirp wave = axis.chirp(first, z);
    inward = ExactChirp({0, -wave.frequency, -wave.curvature - (convolves ? step / 2 : 0)});
    const double start = axis.chirp(first, 0).frequency;
    least = static_cast<float>((-passband - start) / step - 0.01);
    most = static_cast<float>((passband - start) / step + 0.01);
  }

  /// Of a sample. The aperture lies in the focal plane, where it is a window on the image.
  [[nodiscard]] HOLOSUM_HD float gain(int64_t sample) const {
    const auto at = static_cast<float>(sample);
    return at < least || at > most ? 0 : 1.0F / texels / (convolves ? length : 1);
  }

  /// The phase that each sample lacks of the light there, by its number.
  [[nodiscard]] Chirp left_out() const {
    const double centre = 0.5 * static_cast<double>(texels - 1);
    return convolves ? Chirp{0, step * (centre - static_cast<double>(middle)), -step / 2} : Chirp{0, step * centre, 0};
  }

  int64_t texels, middle, samples;
  double step;
  int64_t length;  ///< Of the transforms.
  bool convolves;
  ExactChirp inward;
  float least, most;  ///< The samples that the aperture passes.
};

/// Takes the rest of the lens's wave out of the light, so that the chirps bring it to a plane.
template <class Executor>
class ExactFocus {
 public:
  explicit ExactFocus(const Executor& executor) : executor_(executor) {}

  /// It lasts until the next call.
  const Complex* forward(const LensAxes& axes, double z, const Complex* light) {
    if (!axes.has_rest(z, kNegligible)) return light;
    room_.resize(axes.x.texels * axes.y.texels);
    Complex* const room = room_.data();
    const auto depth = static_cast<float>(z);
    executor_.for_each("exact focus", axes.x.texels, axes.y.texels, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      room[row * axes.x.texels + column] =
          light[row * axes.x.texels + column] * conjugate(axes.rest(column, row, depth));
    });
    return room;
  }

  /// For the adjoint: add to what this returns, and then call back(). It spoils forward()'s light.
  Complex* room_for(const LensAxes& axes, double z, Complex* light) {
    if (!axes.has_rest(z, kNegligible)) return light;
    room_.resize(axes.x.texels * axes.y.texels);
    room_.zero();
    return room_.data();
  }
  void back(const LensAxes& axes, double z, const Complex* room, Complex* light) {
    if (room == light) return;
    const auto depth = static_cast<float>(z);
    executor_.for_each("exact focus back", axes.x.texels, axes.y.texels, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * axes.x.texels + column;
      light[i] = light[i] + room[i] * axes.rest(column, row, depth);
    });
  }

  void release() { room_.release(); }

 private:
  static constexpr double kNegligible = 1e-5;

  Executor executor_;
  Buffer<Complex> room_{executor_.memory()};
};

/// Each call also transposes its array, so that two of them take both axes.
template <class Executor, class Transform>
class FarField {
 public:
  FarField(const Executor& executor, Transform& transform) : executor_(executor), transform_(&transform) {}

  /// From [lines][texels] to [samples][lines].
  void forward(const Zoom& zoom, int64_t lines, const Complex* from, Complex* to) {
    const Complex* const inward = tabulate(zoom, lines);
    Complex* const rows = rows_.data();
    executor_.for_each("to lens", zoom.length, lines, [=] HOLOSUM_HD(int64_t i, int64_t line) {
      rows[line * zoom.length + i] = i < zoom.texels ? from[line * zoom.texels + i] * inward[i] : Complex{};
    });
    transform_->rows(rows, zoom.length, lines, Direction::kForward);
    if (zoom.convolves) convolve(zoom, lines, false);
    executor_.for_each("from lens", lines, zoom.samples, [=] HOLOSUM_HD(int64_t line, int64_t sample) {
      const int64_t at = sample < zoom.length ? sample : sample % zoom.length;
      to[sample * lines + line] = rows[line * zoom.length + at] * zoom.gain(sample);
    });
  }

  /// The adjoint of forward(), added to `to`.
  void back(const Zoom& zoom, int64_t lines, const Complex* from, Complex* to) {
    const Complex* const inward = tabulate(zoom, lines);
    Complex* const rows = rows_.data();
    executor_.for_each("back to lens", zoom.length, lines, [=] HOLOSUM_HD(int64_t i, int64_t line) {
      Complex sum{};
      for (int64_t sample = i; sample < zoom.samples; sample += zoom.length) {
        sum = sum + from[sample * lines + line] * zoom.gain(sample);
      }
      rows[line * zoom.length + i] = sum;
    });
    if (zoom.convolves) {
      transform_->rows(rows, zoom.length, lines, Direction::kForward);
      convolve(zoom, lines, true);
    } else {
      transform_->rows(rows, zoom.length, lines, Direction::kInverse);
    }
    executor_.for_each("back from lens", zoom.texels, lines, [=] HOLOSUM_HD(int64_t i, int64_t line) {
      to[line * zoom.texels + i] = to[line * zoom.texels + i] + rows[line * zoom.length + i] * conjugate(inward[i]);
    });
  }

  void release() { rows_.release(); }

  // These two are public only because CUDA allows no device lambda in a private function.

  const Complex* tabulate(const Zoom& zoom, int64_t lines) {
    rows_.resize(lines * zoom.length);
    inward_.resize(zoom.texels);
    Complex* const inward = inward_.data();
    executor_.for_each("lens chirp", zoom.texels,
                       [=] HOLOSUM_HD(int64_t i) { inward[i] = zoom.inward.at(i - zoom.middle); });
    return inward;
  }

  /// From the rows' spectra to their convolutions with the chirp, or their correlations.
  void convolve(const Zoom& zoom, int64_t lines, bool back) {
    kernel_.resize(zoom.length);
    Complex *const kernel = kernel_.data(), *const rows = rows_.data();
    const ExactChirp outward({0, 0, zoom.step / 2});
    executor_.for_each("lens kernel", zoom.length, [=] HOLOSUM_HD(int64_t i) {
      kernel[i] = outward.at((i < zoom.samples ? i : i - zoom.length) + zoom.middle);
    });
    transform_->rows(kernel, zoom.length, 1, Direction::kForward);
    executor_.for_each("lens filter", zoom.length, lines, [=] HOLOSUM_HD(int64_t i, int64_t line) {
      rows[line * zoom.length + i] = rows[line * zoom.length + i] * (back ? conjugate(kernel[i]) : kernel[i]);
    });
    transform_->rows(rows, zoom.length, lines, Direction::kInverse);
  }

 private:
  Executor executor_;
  Transform* transform_;
  Buffer<Complex> rows_{executor_.memory()}, inward_{executor_.memory()}, kernel_{executor_.memory()};
};

}  // namespace holosum
