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
  const float angle = static_cast<float>(kTwoPi) * (turns - rintf(turns));
#ifdef __CUDA_ARCH__
  return {__cosf(angle), __sinf(angle)};
#else
  return {std::cos(angle), std::sin(angle)};
#endif
}

/// What is left of a phase of many turns, in [-1/2, 1/2].
HOLOSUM_HD inline float fraction_of_turn(double turns) { return static_cast<float>(turns - rint(turns)); }

}  // namespace holosum
