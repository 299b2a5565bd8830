#pragma once

#include <cuda_fp16.h>

#include "core/base/complex.hpp"

namespace holosum::cuda {

/// Laid out as cuFFT's complex numbers in half precision.
struct alignas(4) HalfComplex {
  HalfComplex() = default;
  HOLOSUM_HD explicit HalfComplex(Complex value) : bits(__floats2half2_rn(value.re, value.im)) {}

  __half2_raw bits;
};

HOLOSUM_HD inline Complex in_float(HalfComplex value) {
  const float2 parts = __half22float2(value.bits);
  return {parts.x, parts.y};
}

}  // namespace holosum::cuda
