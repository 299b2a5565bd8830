// A model whose points are samples of a mesh's surface.
#pragma once

#include "core/scene/outline.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/plane.hpp"
#include "core/scene/preparer.hpp"
#include "core/scene/surface_samples.hpp"

namespace holosum {

struct Mesh {
  DeviceSpan<const vec3> positions, normals, colours;
  DeviceSpan<const Cloud::Uv> uvs;
  DeviceSpan<const Cloud::Triangle> triangles;
  DeviceSpan<const uint32_t> triangle_coatings;
  DeviceSpan<const Coating> coatings;
  const uint16_t* texture_samples;

  [[nodiscard]] HOLOSUM_HD SurfaceSample sample(const SurfacePoint& point, int64_t /*index*/) const {
    const uint32_t a = triangles[point.triangle][0], b = triangles[point.triangle][1], c = triangles[point.triangle][2];
    return at(point.triangle, point.weights(positions[a], positions[b], positions[c]));
  }

  /// `weights` are those of the corners.
  [[nodiscard]] HOLOSUM_HD vec3 position(int64_t triangle, const vec3& weights) const {
    const Cloud::Triangle& corners = triangles[triangle];
    return mat3(positions[corners[0]], positions[corners[1]], positions[corners[2]]) * weights;
  }

  [[nodiscard]] HOLOSUM_HD SurfaceSample at(int64_t triangle, const vec3& weights) const {
    const uint32_t a = triangles[triangle][0], b = triangles[triangle][1], c = triangles[triangle][2];
    const auto blend = [&](const auto& value) {
      return value(a) + weights.y * (value(b) - value(a)) + weights.z * (value(c) - value(a));
    };
    const vec3 face = unit_or_zero(glm::cross(positions[b] - positions[a], positions[c] - positions[a]));
    SurfaceSample sample{blend([&](uint32_t i) { return positions[i]; }), face, face, vec3(1)};
    if (!normals.empty()) {
      const vec3 smooth = unit_or_zero(blend([&](uint32_t i) { return normals[i]; }));
      if (const float agreement = glm::dot(smooth, face); agreement != 0)
        sample.normal = agreement > 0 ? smooth : -smooth;
    }
    if (!colours.empty()) sample.colour = blend([&](uint32_t i) { return colours[i]; });
    if (!triangle_coatings.empty()) {
      const vec2 uv = uvs.empty() ? vec2(0) : blend([&](uint32_t i) { return vec2(uvs[i][0], uvs[i][1]); });
      sample.colour *= coatings[triangle_coatings[triangle]].at(texture_samples, uv);
    }
    return sample;
  }
};

template <class Executor>
class SampledMesh {
 public:
  static constexpr Form kForm = Form::kMesh;

  SampledMesh(const Executor& executor, const Cloud& cloud, const Surface& surface)
      : executor_(executor),
        space_(surface.space),
        local_area_(surface.local_area),
        vertices_(executor, cloud, space_) {
    areas_.assign(surface.areas);
    coatings_.assign(surface.coatings);
    triangles_.assign(cloud.triangles);
    triangle_coatings_.assign(cloud.triangle_materials);
    uvs_.assign(cloud.uvs);
    texture_samples_.resize(surface.texture_starts.back());
    for (size_t i = 0; i < cloud.textures.size(); ++i) {
      const std::span samples(cloud.textures[i].samples);
      executor.memory().upload(texture_samples_.data() + surface.texture_starts[i], samples.data(),
                               samples.size_bytes());
    }
  }

  [[nodiscard]] const LocalSpace& space() const { return space_; }
  [[nodiscard]] Outline outline() const { return {vertices_.positions.span(), triangles_.span(), space_.fence}; }
  [[nodiscard]] Mesh faces() const {
    return {vertices_.positions.span(),
            vertices_.normals.span(),
            vertices_.paint.colours.span(),
            uvs_.span(),
            triangles_.span(),
            triangle_coatings_.span(),
            coatings_.span(),
            texture_samples_.data()};
  }

  ModelPoints points(const Staging& staging, const Fit& fit, int64_t frame, const std::stop_token& /*stop*/) {
    const double area = local_area_ * std::abs(fit.scale.x * fit.scale.y);
    const double distance = receiving_plane(staging.hologram).own({0, 0, centre_depth(staging.scene)}).z;
    const int64_t count = staging.scene.samples.value_or(suitable_samples(area, distance, staging.channels));
    return spread(samples_, count, surface_seed(staging.scene.seed, frame));
  }

  ModelPoints spread(SurfaceSamples<Executor>& samples, int64_t count, uint64_t seed) const {
    return samples.take(faces(), areas_.span(), local_area_, count, seed);
  }

 private:
  Executor executor_;
  LocalSpace space_;
  double local_area_;
  Vertices<Executor> vertices_;
  Buffer<double> areas_{executor_.memory()};
  Buffer<Coating> coatings_{executor_.memory()};
  Buffer<Cloud::Triangle> triangles_{executor_.memory()};
  Buffer<uint32_t> triangle_coatings_{executor_.memory()};
  Buffer<Cloud::Uv> uvs_{executor_.memory()};
  Buffer<uint16_t> texture_samples_{executor_.memory()};
  SurfaceSamples<Executor> samples_{executor_};
};

}  // namespace holosum
