// A spherical phase of thousands of turns, with nothing per texel in double.
#pragma once

#include "core/base/complex.hpp"

namespace holosum {

/// One axis's part of  scale (sqrt(1 + s_x + s_y) - 1)  turns: a lens in space, or a transfer function in frequency.
struct SphereAxis {
  float turns;  ///< Of scale * sag and any tilt, reduced in double.
  float sag;    ///< sqrt(1 + s) - 1.
};

HOLOSUM_HD inline SphereAxis sphere_axis(double s, double scale, double tilt_turns) {
  const double sag = s / (sqrt(1 + s) + 1);
  return {fraction_of_turn(scale * sag + tilt_turns), static_cast<float>(sag)};
}

/// 1 + s_x + s_y.
HOLOSUM_HD inline float sphere_radius_squared(SphereAxis x, SphereAxis y) {
  return square(1 + x.sag + y.sag) - 2 * x.sag * y.sag;
}

/// With m = 1 + sag_x + sag_y, the radius r has m^2 - r^2 = 2 sag_x sag_y. So what the two axes leave over is
/// r - m = -2 sag_x sag_y / (r + m), which is small enough for a float.
HOLOSUM_HD inline float sphere_turns(SphereAxis x, SphereAxis y, float radius, float scale) {
  return x.turns + y.turns - scale * 2 * x.sag * y.sag / (radius + 1 + x.sag + y.sag);
}

/// One axis's part of a squared distance, in wavelengths, to 48 bits. A lamp lies so far off the axis that what the two
/// SphereAxis leave over would be too large for a float.
struct alignas(8) SquaredReach {
  float high, low;
};

HOLOSUM_HD inline SquaredReach squared_reach(double exact) {
  const auto high = static_cast<float>(exact);
  return {high, static_cast<float>(exact - high)};
}

/// sqrt(x + y), less whole turns: a float's root r, and one step of Newton's on the exact x + y - r^2.
HOLOSUM_HD inline float distance_turns(SquaredReach x, SquaredReach y) {
  const float sum = x.high + y.high, of_y = sum - x.high;
  const float rounded_off = (x.high - (sum - of_y)) + (y.high - of_y);
  const float root = sqrtf(sum);
#ifdef __CUDA_ARCH__
  const float excess = fmaf(-root, root, sum);
#else
  const auto excess = static_cast<float>(sum - double{root} * root);  // The same, where fmaf is no instruction.
#endif
  return (root - rintf(root)) + (excess + rounded_off + x.low + y.low) / (2 * root);
}

}  // namespace holosum
