// Points spread evenly over a mesh's faces.
#pragma once

#include <span>
#include <vector>

#include "core/base/random.hpp"
#include "core/engine/evaluator.hpp"
#include "core/scene/fit.hpp"
#include "core/scene/lighting.hpp"

namespace holosum {

/// A place on a mesh: a triangle, and the weights of its corners.
struct SurfacePoint {
  int64_t triangle;
  vec3 weights;
};

/// Sample `index` of `count`. `areas` is the running sum of the triangles'. The samples take equal steps along that
/// sum and golden-ratio steps across it, so that they form a Fibonacci lattice on a large triangle, with none of the
/// holes that random ones leave. The seed shifts the lattice.
HOLOSUM_HD inline SurfacePoint surface_point(std::span<const double> areas, int64_t index, int64_t count,
                                             uint64_t seed) {
  const double area = (index + static_cast<double>(random_unit(seed, 0))) / count * areas.back();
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
  const float along = sqrtf(smaller(static_cast<float>((area - before) / (areas[low] - before)), 1));
  constexpr uint32_t kGoldenStep = 0x9E3779B9;
  const float across = static_cast<uint32_t>(index * kGoldenStep + random_bits(seed, 1)) * 0x1p-32F;
  return {low, {1 - along, along * (1 - across), along * across}};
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
  Survey survey;
  double local_area = 0;
  std::vector<Coating> coatings;           ///< One per material.
  std::vector<int64_t> texture_starts{0};  ///< Where each texture's samples begin, and where the last ones end.
};

Surface measure_surface(const Cloud& cloud);

/// About one sample for every two of the smallest spots that the hologram can show at `distance`, on a surface of
/// `area` square metres. It moves in steps, so that a small change of the settings keeps the same samples.
int64_t suitable_samples(double area, double distance, std::span<const Sum> channels);

}  // namespace holosum
