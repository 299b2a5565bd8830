#pragma once

#include "core/base/portable.hpp"

namespace holosum {

/// A texel of a field, laid out as std::complex<float>, NumPy's complex64 and CUDA's float2.
struct alignas(8) Complex {
  float re, im;
  bool operator==(const Complex&) const = default;
};

HOLOSUM_HD inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HOLOSUM_HD inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HOLOSUM_HD inline Complex operator*(Complex a, float b) { return {a.re * b, a.im * b}; }
HOLOSUM_HD inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
HOLOSUM_HD inline Complex conjugate(Complex a) { return {a.re, -a.im}; }
HOLOSUM_HD inline float intensity(Complex a) { return a.re * a.re + a.im * a.im; }

struct Polar {
  float magnitude, angle;
};
HOLOSUM_HD inline Polar polar_of(Complex a) { return {hypotf(a.re, a.im), atan2f(a.im, a.re)}; }

/// exp(2 pi i turns).
HOLOSUM_HD inline Complex phasor(float turns) {
#ifdef __CUDA_ARCH__
  const float angle = static_cast<float>(kTwoPi) * (turns - rintf(turns));
  return {__cosf(angle), __sinf(angle)};
#else
  // Taylor's series about the nearest quarter turn. The library's functions have branches that random phases upset.
  const float within = 4 * (turns - rintf(turns)), quarters = rintf(within);
  const float x = static_cast<float>(kPi / 2) * (within - quarters), s = x * x;
  const float sine = x + x * s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880))));
  const float cosine =
      1 + s * (-0.5F + s * (1.0F / 24 + s * (-1.0F / 720 + s * (1.0F / 40320 - s * (1.0F / 3628800)))));
  return Complex{cosine, sine} * Complex{1 - fabsf(quarters), quarters * (2 - fabsf(quarters))};
#endif
}

/// What is left of a phase of many turns, in [-1/2, 1/2].
HOLOSUM_HD inline float fraction_of_turn(double turns) { return static_cast<float>(turns - rint(turns)); }

}  // namespace holosum
