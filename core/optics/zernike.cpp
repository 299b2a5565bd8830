#include "core/optics/zernike.hpp"

#include <complex>

#include "core/io/read/input.hpp"
#include "core/optics/measured_beam.hpp"

namespace holosum {
namespace {

/// With w = x + i y on the unit disc, any sum of terms is  Re of the sum over m and k of  c[m][k] w^m |w|^(2k).
class Wavefront {
 public:
  // Term j = (n (n + 2) + m) / 2 is R(n, |m|) times cos(m theta) or, for a negative m, sin(|m| theta).
  explicit Wavefront(std::span<const double> terms) {
    const auto factorial = [](int n) { return std::tgamma(n + 1); };
    for (int n = 0, j = 0; j < std::ssize(terms); ++n) {
      coefficients_.resize(n + 1);
      for (int m = -n; m <= n && j < std::ssize(terms); m += 2, ++j) {
        const int order = std::abs(m), top = (n - order) / 2;
        const std::complex<double> term = m < 0 ? std::complex(0.0, -terms[j]) : terms[j];
        coefficients_[order].resize(top + 1);
        for (int s = 0; s <= top; ++s) {
          coefficients_[order][top - s] += term * ((s % 2 == 0 ? 1 : -1) * factorial(n - s) /
                                                   (factorial(s) * factorial(top + order - s) * factorial(top - s)));
        }
      }
    }
  }

  double operator()(double x, double y) const {
    double total = 0, re = 1, im = 0;  // Of w^m.
    for (const auto& polynomial : coefficients_) {
      std::complex<double> radial;
      for (auto k = polynomial.rbegin(); k != polynomial.rend(); ++k) radial = radial * (x * x + y * y) + *k;
      total += radial.real() * re - radial.imag() * im;
      im = std::exchange(re, re * x - im * y) * y + im * x;
    }
    return total;
  }

 private:
  std::vector<std::vector<std::complex<double>>> coefficients_;
};

/// On the unit disc, whose grid lies as the frame does.
Pair centre_of(const Settings& settings, const Bench* fitted, const Grid& disc, double radius) {
  if (const std::optional<Pair>& given = settings.calibration.zernike_centre)
    return {(*given)[0] / radius, (*given)[1] / radius};
  std::vector<std::string> said_elsewhere;
  const std::shared_ptr<const MeasuredBeam> beam = fitted != nullptr ? fitted->beam
                                                   : settings.encoding.beam_image.empty()
                                                       ? nullptr
                                                       : load_beam(settings, said_elsewhere);
  if (!beam) return {};
  Pair centre{};
  for (int64_t row = 0, i = 0; row < disc.height; ++row) {
    for (int64_t column = 0; column < disc.width; ++column, ++i) {
      const double share = square<double>(beam->amplitudes[i]) / disc.texels();
      centre = {centre[0] + share * disc.x(column), centre[1] + share * disc.y(row)};
    }
  }
  return centre;
}

}  // namespace

void add_zernike(const Settings& settings, std::span<const Bench> fitted, Calibration& calibration) {
  constexpr int64_t kMostTexels = int64_t{1} << 28;
  const auto [width, height] = settings.hologram.size;
  if (width * height > kMostTexels) refuse("zernike: the terms serve up to {} texels", kMostTexels);
  const auto [pitch_x, pitch_y] = settings.hologram.pitch;
  const double radius = settings.calibration.zernike_radius.value_or(std::hypot(width * pitch_x, height * pitch_y) / 2);
  const Grid disc{width, height, (calibration.flip_x ? -pitch_x : pitch_x) / radius,
                  (calibration.flip_y ? -pitch_y : pitch_y) / radius};
  const Wavefront wavefront(settings.calibration.zernike);
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  for (size_t channel = 0; channel < wavelengths.size(); ++channel) {
    const Pair centre = centre_of(settings, fitted.empty() ? nullptr : &fitted[channel], disc, radius);
    const double per_radian = wavelengths.front() / wavelengths[channel] / kTwoPi;
    add_phase(settings, calibration, channel, [&](int64_t column, int64_t row) {
      return per_radian * wavefront(disc.x(column) - centre[0], disc.y(row) - centre[1]);
    });
  }
}

}  // namespace holosum
