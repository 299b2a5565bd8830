// Gaussian splats: their shapes and colours, and what the host works out about them once.
#pragma once

#include <vector>

#include "core/base/complex.hpp"
#include "core/device/span.hpp"
#include "core/scene/fit.hpp"
#include "core/scene/surface.hpp"

namespace holosum {

/// In local coordinates.
struct Gaussian {
  mat3 axes;      ///< A standard deviation along each, the longest first.
  float opacity;  ///< 0 for one that is left out.

  /// Where a sample lies from the centre. Samples that are spread evenly over `place` are spread as the splat is.
  [[nodiscard]] HOLOSUM_HD vec3 offset(const SurfacePoint& place, uint64_t seed, int64_t index) const {
    const auto normal_pair = [](float share, float turns) {
      constexpr float kWithinThree = 0.9889F;
      return phasor(turns) * sqrtf(-2 * logf(1 - kWithinThree * share));
    };
    const Complex wide = normal_pair(place.along, place.across);
    const Complex thin = normal_pair(random_unit(seed + 1, index), random_unit(seed + 2, index));
    return axes * vec3(wide.re, wide.im, thin.re);
  }

  /// The length of this times a ray's direction is the product of the two deviations that the ray sees.
  [[nodiscard]] HOLOSUM_HD mat3 outlines() const {
    return glm::transpose(
        mat3(glm::cross(axes[1], axes[2]), glm::cross(axes[2], axes[0]), glm::cross(axes[0], axes[1])));
  }
};

/// The splats' colours, which are sRGB-encoded and blend so, as they did when they were trained.
struct SplatColours {
  DeviceSpan<const vec3> plain, harmonics;
  int each;  ///< Harmonics of one splat: 0, 3, 8 or 15.

  /// `ray` is of unit length, and runs from the eye in the file's axes.
  [[nodiscard]] HOLOSUM_HD vec3 along(int64_t splat, const vec3& ray) const {
    const float x = ray.x, y = ray.y, z = ray.z, xx = x * x, yy = y * y, zz = z * z;
    // The real spherical harmonics of degrees 1 to 3, with the Condon-Shortley sign, from m = -l to l.
    const float basis[15] = {-0.4886025F * y,
                             0.4886025F * z,
                             -0.4886025F * x,
                             1.0925484F * x * y,
                             -1.0925484F * y * z,
                             0.3153916F * (3 * zz - 1),
                             -1.0925484F * x * z,
                             0.5462742F * (xx - yy),
                             -0.5900436F * y * (3 * xx - yy),
                             2.8906114F * x * y * z,
                             -0.4570458F * y * (5 * zz - 1),
                             0.3731763F * z * (5 * zz - 3),
                             -0.4570458F * x * (5 * zz - 1),
                             1.4453057F * z * (xx - yy),
                             -0.5900436F * x * (xx - 3 * yy)};
    vec3 colour = plain.empty() ? vec3(1) : plain[splat];
    for (int i = 0; i < 15; ++i) {
      if (i < each) colour += basis[i] * harmonics[splat * each + i];
    }
    return glm::clamp(colour, 0.0F, 1.0F);
  }
};

struct Gaussians {
  LocalSpace space;
  std::vector<Gaussian> shapes;
  std::vector<double> areas;  ///< The running sum of their opacities times their areas, which samples are dealt by.
  std::vector<vec3> outline;  ///< What is fitted to the hologram.
};

/// Throws InputError if none of them can be seen.
Gaussians measure_gaussians(const Scene& scene);

}  // namespace holosum
