// A modulator and a camera with flaws that the fit's model lacks: crosstalk that is not separable and not linear, on
// three samples to a pixel; a phase that flickers; and noise. It shares only a Fourier transform with the fit.
#pragma once

#include <complex>
#include <random>

#include "core/optics/line_transform.hpp"
#include "core/solve/fit/session.hpp"

namespace holosum::test {

struct SimulatedBench {
  static constexpr int64_t kWidth = 96, kHeight = 72, kFine = 3, kPixels = 176;
  static constexpr double kPitch = 8e-6, kWavelength = 532e-9;

  double lens = 0, z = -6e-3, aperture = 1;
  double turn = 2.1, mirror = -1, sign = 1, brightness = 1;
  Pair offset{3.3, -2.1};  ///< Of the axis from the camera's middle, in pixels.
  std::complex<double> zero_order = std::polar(0.15, 2.0);
  double bow = 0;  ///< Further turns of the wavefront at its edge, which a vendor's correction might know.
  int photographs = 0;

  [[nodiscard]] Settings settings() const {
    Settings known;
    known.hologram.size = {kWidth, kHeight};
    if (lens > 0) known.hologram.fourier_lens = lens;
    known.scene.distance = std::abs(z);
    known.scene.side = z < 0 ? Side::kBehind : Side::kFront;
    known.reconstruction.aperture = {BandLimitSetting::Kind::kGiven, {aperture, aperture}};
    return known;
  }
  [[nodiscard]] double camera_pitch() const {
    return 0.7 * (lens > 0 ? kWavelength * lens / (kWidth * kPitch) : kPitch);
  }

  // At a texel, which need not be whole. Phases are in turns.
  [[nodiscard]] static double beam(double column, double row) {
    return std::exp(-square((column - 52) / 80) - square((row - 30) / 70));
  }
  [[nodiscard]] double wavefront(double column, double row) const {
    const double x = 2 * column / kWidth - 1, y = 2 * row / kHeight - 1;
    return 0.3 * x - 0.2 * y + (0.5 + bow) * x * x - 0.3 * x * y - (0.25 + bow * y) * y * y +
           0.1 * std::sin(4 * x + 2 * y);
  }
  [[nodiscard]] double response(int level) const {
    return sign * (1.08 * level / 256 - 0.06 * square(std::sin(level / 90.0)));
  }

  /// Where the camera sees a place, which is in metres with y up.
  [[nodiscard]] Pair pixel(double x, double y) const {
    const std::complex<double> seen = std::complex(mirror * x, y) * std::polar(1 / camera_pitch(), turn);
    return {seen.real() + offset[0] + (kPixels - 1) / 2.0, seen.imag() + offset[1] + (kPixels - 1) / 2.0};
  }

  fit::Photograph photograph(const Frame& frame, double seconds) {
    ++photographs;
    const std::vector<Complex> light = light_of(frame, 1 + 0.004 * normal_(random_));
    fit::Photograph seen{kPixels, kPixels, 4095};
    for (int64_t i = 0; i < square(kPixels); ++i) {
      const int64_t column = i % kPixels, row = i / kPixels;
      double mean = 0;
      for (const double x : {-0.25, 0.25}) {
        for (const double y : {-0.25, 0.25}) mean += intensity_at(light, column + x, row + y) / 4;
      }
      const double counts = 2e4 * brightness * seconds * mean;
      seen.counts.push_back(
          std::clamp<long>(std::lround(30 + counts + std::sqrt(4 + counts / 4) * normal_(random_)), 0, 4095));
    }
    return seen;
  }

  fit::Instruments instruments() {
    return {[this](const Frame& frame) { shown_ = frame; },
            [this](double seconds) { return photograph(shown_, seconds); }};
  }

 private:
  /// Of the square array that holds the light.
  [[nodiscard]] int64_t side() const { return kFine * (lens > 0 ? 256 : 160); }
  [[nodiscard]] double frequency(int64_t index) const { return kFine * std::remainder(1.0 * index / side(), 1); }

  void transform(std::vector<Complex>& values, bool forward) const {
    const int64_t n = side();
    const auto lines = make_portable_line_transform(n);
    lines->run({values.data(), n, 1, n, n, n}, forward);
    lines->run({values.data(), n, n, 1, n, n}, forward);
  }

  [[nodiscard]] std::vector<Complex> light_of(const Frame& frame, double flicker) const {
    std::vector<double> phases(square(kFine) * kWidth * kHeight);
    const auto at = [&](int64_t x, int64_t y) -> double& {
      return phases[std::clamp<int64_t>(y, 0, kFine * kHeight - 1) * kFine * kWidth +
                    std::clamp<int64_t>(x, 0, kFine * kWidth - 1)];
    };
    for (int64_t y = 0; y < kFine * kHeight; ++y) {
      for (int64_t x = 0; x < kFine * kWidth; ++x) at(x, y) = flicker * response(frame.level(0, x / kFine, y / kFine));
    }
    std::vector<Complex> light(square(side()));
    for (int64_t y = 0; y < kFine * kHeight; ++y) {
      for (int64_t x = 0; x < kFine * kWidth; ++x) {
        const double spill =
            0.22 * at(x - 1, y) + 0.16 * at(x + 1, y) + 0.14 * (at(x, y - 1) + at(x, y + 1)) - 0.66 * at(x, y);
        const double column = (x - 1.0) / kFine, row = (y - 1.0) / kFine;
        const double turns = at(x, y) + spill * (1 + 0.2 * spill) + wavefront(column, row);
        const std::complex<float> own(beam(column, row) * (std::polar(1.0, kTwoPi * turns) + zero_order));
        light[y * side() + x] = {own.real(), own.imag()};
      }
    }
    transform(light, true);
    for (int64_t i = 0; i < square(side()); ++i) {
      const double x = frequency(i % side()), y = frequency(i / side());
      if (std::max(std::abs(x), std::abs(y)) > aperture / 2) {
        light[i] = {};
      } else if (lens > 0) {
        light[i] = light[i] * static_cast<float>(1 / (square(kFine) * std::sqrt(kWidth * kHeight)));
      } else {
        const double turns =
            1.01 * z * std::sqrt(1 / square(kWavelength) - (x * x + y * y) / square(kPitch)) + 0.8 * x * x * y;
        light[i] = light[i] * phasor(fraction_of_turn(turns)) * (1.0F / square(side()));
      }
    }
    if (lens == 0) transform(light, false);
    return light;
  }

  [[nodiscard]] double intensity_at(const std::vector<Complex>& light, double column, double row) const {
    const auto [middle_x, middle_y] = pixel(0, 0);
    const std::complex<double> place =
        std::complex(column - middle_x, row - middle_y) * std::polar(camera_pitch(), -turn);
    const double per_metre = lens > 0 ? kPitch * side() / (kFine * kWavelength * lens) : kFine / kPitch;
    const double x = mirror * place.real() * per_metre + (lens > 0 ? 0 : (kFine * kWidth - 1) / 2.0);
    const double y = -place.imag() * per_metre + (lens > 0 ? 0 : (kFine * kHeight - 1) / 2.0);
    double sum = 0;
    for (const double corner_y : {std::floor(y), std::floor(y) + 1}) {
      for (const double corner_x : {std::floor(x), std::floor(x) + 1}) {
        const auto wrapped = [&](double index) { return (static_cast<int64_t>(index) + 4 * side()) % side(); };
        sum += (1 - std::abs(x - corner_x)) * (1 - std::abs(y - corner_y)) *
               intensity(light[wrapped(corner_y) * side() + wrapped(corner_x)]);
      }
    }
    return sum;
  }

  Frame shown_;
  std::mt19937 random_{7};  // NOLINT(bugprone-random-generator-seed): a test repeats.
  std::normal_distribution<double> normal_;
};

}  // namespace holosum::test
