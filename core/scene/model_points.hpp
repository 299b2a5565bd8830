// A model's points in a back end's memory: a raw cloud's own, or samples of a mesh's surface.
#pragma once

#include "core/scene/fit.hpp"
#include "core/scene/paint.hpp"

namespace holosum {

enum class Form { kPoints, kMesh, kSplats };

/// In local coordinates.
struct ModelPoints {
  DeviceSpan<const vec3> positions;
  /// Of unit length, or zero. Either both are empty or neither is. `normals` lie on the side of the `faces`.
  DeviceSpan<const vec3> faces, normals;
  DeviceSpan<const float> spacings;  ///< Empty where all are `usual_spacing`.
  float usual_spacing = 0;           ///< 0 where no point can cover another.
  Paint paint;

  [[nodiscard]] HOLOSUM_HD float spacing(int64_t i) const { return spacings.empty() ? usual_spacing : spacings[i]; }
};

HOLOSUM_HD inline vec3 unit_or_zero(const vec3& v) {
  const float length = glm::length(v);
  return length > 0 && length <= std::numeric_limits<float>::max() ? v / length : vec3(0);
}

/// The vertices that both kinds of model start from.
template <class Executor>
struct Vertices {
  Vertices(const Executor& executor, const Cloud& cloud, const LocalSpace& space)
      : positions(executor.memory(), cloud.size()), normals(executor.memory()), paint(executor.memory()) {
    upload(executor, cloud, space);
  }

  void upload(const Executor& executor, const Cloud& cloud, const LocalSpace& space) {
    Buffer<Cloud::Position> stored(executor.memory());
    stored.assign(cloud.positions);
    const Cloud::Position* const from = stored.data();
    vec3* const to = positions.data();
    executor.for_each("localise points", cloud.size(), [=] HOLOSUM_HD(int64_t i) { to[i] = space.local(from[i]); });
    upload_vectors(cloud.normals, executor.memory(), normals);
    vec3* const normal = normals.data();
    executor.for_each("normalise normals", std::ssize(cloud.normals),
                      [=] HOLOSUM_HD(int64_t i) { normal[i] = unit_or_zero(normal[i]); });
    paint.upload(executor, cloud);
    executor.memory().finish();
  }

  Buffer<vec3> positions, normals;
  PaintBuffers paint;
};

}  // namespace holosum
