// Points spread evenly over a mesh's faces.
#pragma once

#include <span>
#include <vector>

#include "core/base/random.hpp"
#include "core/device/span.hpp"
#include "core/engine/sum.hpp"
#include "core/scene/fit.hpp"
#include "core/scene/lighting.hpp"

namespace holosum {

/// A place on a mesh: a triangle, and two shares of it from 0 to 1.
struct SurfacePoint {
  int64_t triangle;
  float along;   ///< Of its area, swept along its longest edge.
  float across;  ///< Of its height there.

  /// The weights of the corners. Any other sweep would shear the samples of a thin triangle into streaks.
  template <class T>
  [[nodiscard]] HOLOSUM_HD vec3 weights(const glm::vec<3, T>& a, const glm::vec<3, T>& b,
                                        const glm::vec<3, T>& c) const {
    const T ab = glm::dot(b - a, b - a), bc = glm::dot(c - b, c - b), ca = glm::dot(a - c, a - c);
    if (ab >= bc && ab >= ca) return above_base(ab, ca, bc);
    if (bc >= ca) {
      const vec3 turned = above_base(bc, ab, ca);
      return {turned.z, turned.x, turned.y};
    }
    const vec3 turned = above_base(ca, bc, ab);
    return {turned.y, turned.z, turned.x};
  }

  /// The weights of the base's left end, its right end and the apex, from the squares of the sides.
  template <class T>
  [[nodiscard]] HOLOSUM_HD vec3 above_base(T base, T left, T right) const {
    const float foot = base > 0 ? static_cast<float>((base + left - right) / (2 * base)) : 0;
    const bool rising = along < foot;
    const float height = sqrtf(rising ? along / foot : (1 - along) / larger(1 - foot, 1e-30F));
    const float x = rising ? height * foot : 1 - height * (1 - foot);
    const float apex = across * height, right_end = x - apex * foot;
    return {1 - right_end - apex, right_end, apex};
  }
};

/// Sample `index` of `count`. `areas` is the running sum of the triangles'. The samples take equal steps along that
/// sum and golden-ratio steps across it, so that they form a Fibonacci lattice on a large triangle, with none of the
/// holes that random ones leave. The seed shifts the lattice.
HOLOSUM_HD inline SurfacePoint surface_point(DeviceSpan<const double> areas, int64_t index, int64_t count,
                                             uint64_t seed) {
  const double area = (index + static_cast<double>(random_unit(seed, 0))) / count * areas[areas.size() - 1];
  int64_t low = 0, high = std::ssize(areas) - 1;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (areas[middle] > area) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  const double before = low > 0 ? areas[low - 1] : 0;
  const float along = smaller(static_cast<float>((area - before) / (areas[low] - before)), 1);
  constexpr uint32_t kGoldenStep = 0x9E3779B9;
  const float across = static_cast<uint32_t>(index * kGoldenStep + random_bits(seed, 1)) * 0x1p-32F;
  return {low, along, across};
}

/// A material, with its texture's place among all the textures' samples.
struct Coating {
  vec3 colour;
  int64_t first_sample;
  int width, height, channels;  ///< All 0 without a texture.
  float white;

  /// In linear light. The nearest texel will do, since many samples fall in one point of the picture.
  [[nodiscard]] HOLOSUM_HD vec3 at(const uint16_t* samples, const vec2& uv) const {
    if (width == 0) return colour;
    const auto wrapped = [](float t, int size) { return std::min(static_cast<int>((t - floorf(t)) * size), size - 1); };
    const uint16_t* const texel =
        samples + first_sample + (int64_t{wrapped(uv.y, height)} * width + wrapped(uv.x, width)) * channels;
    return colour * linear_light((channels == 1 ? vec3(texel[0]) : vec3(texel[0], texel[1], texel[2])) / white);
  }
};

/// What the host works out about a mesh, once.
struct Surface {
  std::vector<double> areas;  ///< The running sum of the triangles'. Empty if there is no area.
  LocalSpace space;
  double local_area = 0;
  std::vector<Coating> coatings;           ///< One per material.
  std::vector<int64_t> texture_starts{0};  ///< Where each texture's samples begin, and where the last ones end.
};

Surface measure_surface(const Cloud& cloud);

/// About one sample for every two of the smallest spots that the hologram can show at `distance`, on a surface of
/// `area` square metres. It moves in steps, so that a small change of the settings keeps the same samples.
int64_t suitable_samples(double area, double distance, std::span<const Sum> channels);

}  // namespace holosum
