// Points spread over a mesh's faces, or over splats as if they were a surface.
#pragma once

#include <optional>
#include <utility>

#include "core/scene/gaussians.hpp"
#include "core/scene/model_points.hpp"
#include "core/scene/neighbours.hpp"

namespace holosum {

struct SurfaceSample {
  vec3 position, face, normal, colour;
};

/// The fainter a splat is, the fewer samples it gets, and so the less they cover.
struct GaussianSurface {
  const Gaussian* shapes;
  const vec3* centres;
  Paint paint;

  [[nodiscard]] HOLOSUM_HD SurfaceSample sample(const SurfacePoint& point, int64_t index) const {
    const int64_t splat = point.triangle;
    return {centres[splat] + shapes[splat].offset(point, 0, index), vec3(0), vec3(0), paint.colour(splat)};
  }
};

template <class Executor>
class SurfaceSamples {
 public:
  explicit SurfaceSamples(const Executor& executor) : executor_(executor) {}

  /// `parts` are a Mesh or a GaussianSurface. `areas` is the running sum of theirs, and `area` the total in local
  /// units.
  template <class Parts>
  ModelPoints take(const Parts& parts, DeviceSpan<const double> areas, double area, int64_t count, uint64_t seed) {
    if (taken_ != std::pair(count, seed)) {
      taken_.reset();
      for (Buffer<vec3>* buffer : {&positions_, &faces_, &normals_, &colours_}) buffer->resize(count);
      vec3 *const positions = positions_.data(), *const faces = faces_.data();
      vec3 *const normals = normals_.data(), *const colours = colours_.data();
      executor_.for_each("sample surface", count, [=] HOLOSUM_HD(int64_t i) {
        const SurfaceSample sample = parts.sample(surface_point(areas, i, count, seed), i);
        positions[i] = sample.position;
        faces[i] = sample.face;
        normals[i] = sample.normal;
        colours[i] = sample.colour;
      });
      taken_ = {count, seed};
    }
    return {positions_.span(),           faces_.span(), normals_.span(), {}, spacing_on(area, count),
            {.colours = colours_.span()}};
  }

 private:
  Executor executor_;
  std::optional<std::pair<int64_t, uint64_t>> taken_;  ///< The count and the seed of the samples below.
  Buffer<vec3> positions_{executor_.memory()}, faces_{executor_.memory()};
  Buffer<vec3> normals_{executor_.memory()}, colours_{executor_.memory()};
};

}  // namespace holosum
