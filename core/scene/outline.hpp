// The bounds that a model is fitted by.
#pragma once

#include "core/device/memory.hpp"
#include "core/scene/fit.hpp"

namespace holosum {

/// A model's vertices, which do not change from frame to frame as its samples do.
struct Outline {
  DeviceSpan<const vec3> vertices;
  DeviceSpan<const Cloud::Triangle> triangles;  ///< If there are any, only their corners count.
  Box<float> fence;
};

/// The box around map(vertex), without the outliers.
template <class Executor, class Map>
Box<float> bound(const Executor& executor, const Outline& outline, Map map) {
  const bool mesh = !outline.triangles.empty();
  const auto around = [=] HOLOSUM_HD(int64_t i) {
    const vec3 vertex = outline.vertices[mesh ? outline.triangles[i / 3][i % 3] : i];
    const vec3 mapped = map(vertex);
    return outline.fence.holds(vertex) ? Box<float>{mapped, mapped} : Box<float>::empty();
  };
  const int64_t count = mesh ? 3 * std::ssize(outline.triangles) : std::ssize(outline.vertices);
  return executor.reduce("bound model", count, Box<float>::empty(), around, Add{});
}

struct Turned {
  mat3 turn;
  HOLOSUM_HD vec3 operator()(const vec3& vertex) const { return turn * vertex; }
};

struct DistanceFrom {
  vec3 centre;
  HOLOSUM_HD vec3 operator()(const vec3& vertex) const { return vec3(glm::distance(vertex, centre)); }
};

/// Of the oriented model or, if it is to be steady, of the sphere that holds it whichever way it turns.
template <class Executor>
Box<float> outline_bounds(const Executor& executor, const Outline& outline, const SceneSettings& settings) {
  const mat3 turn(orientation(settings));
  if (!settings.steady) return bound(executor, outline, Turned{turn});
  const vec3 centre = bound(executor, outline, Turned{mat3(1)}).centre();
  const vec3 radius = bound(executor, outline, DistanceFrom{centre}).max;
  return {turn * centre - radius, turn * centre + radius};
}

}  // namespace holosum
