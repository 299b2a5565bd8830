// The space about a Fourier lens's back focus: where light can go, and how finely it can be placed there.
#pragma once

#include "core/engine/sum.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// The wave for (X, Y, Z) is as steep at x as that for (X + Z x / f, Y, 0), so the space in reach is a double pyramid.
struct Reach {
  Pair half;       ///< Of the focal plane's sides. Infinite with no band limit.
  Pair per_depth;  ///< What each metre of |Z| takes from them.

  [[nodiscard]] double at_depth(int axis, double z) const { return half[axis] - per_depth[axis] * std::abs(z); }
  [[nodiscard]] bool holds(const Source& spot) const {
    constexpr double kSlack = 1 + 1e-9;
    return std::abs(spot.x) <= kSlack * at_depth(0, spot.z) && std::abs(spot.y) <= kSlack * at_depth(1, spot.z);
  }
};

/// Of a sum that has a lens, within its band limit.
Reach reach_of(const Sum& sum);

/// The focal plane, with a sample for each of the modulator's texels. Its pitch is the distance from the peak of an
/// evenly lit spot to its first zero. Beyond its outline, the light repeats.
Grid focal_grid(const Grid& modulator, double wavelength, double focal_length);

/// Where the light that the modulator leaves as it is comes to a focus, among the spots of a frame with this carrier.
Pair zero_order(const Sum& sum, const Pair& carrier);

}  // namespace holosum
