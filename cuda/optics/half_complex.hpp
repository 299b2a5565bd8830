#pragma once

#include <cuda_fp16.h>

#include "core/base/complex.hpp"

namespace holosum::cuda {

/// Laid out as cuFFT's complex numbers in half precision.
struct alignas(4) HalfComplex {
  HalfComplex() = default;
  HOLOSUM_HD explicit HalfComplex(Complex value) : bits(__floats2half2_rn(value.re, value.im)) {}

  HOLOSUM_HD explicit operator Complex() const {
    const float2 parts = __half22float2(bits);
    return {parts.x, parts.y};
  }

  __half2_raw bits;
};

}  // namespace holosum::cuda
