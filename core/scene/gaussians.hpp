// Gaussian splats: their shapes and colours, and what the host works out about them once.
#pragma once

#include <vector>

#include "core/base/complex.hpp"
#include "core/data/colour_harmonics.hpp"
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
    const std::array<float, 15> basis = harmonics_at(ray.x, ray.y, ray.z);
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

/// The splats' colours as they were before they were clamped, for SplatColours::plain.
Bulk<Cloud::Colour> unclamped_colours(const Cloud& cloud);

/// Throws InputError if none of them can be seen.
Gaussians measure_gaussians(const Scene& scene);

}  // namespace holosum
