#pragma once

#include "core/scene/batches.hpp"
#include "core/scene/census.hpp"
#include "core/scene/hiding.hpp"
#include "core/scene/model_points.hpp"

namespace holosum {

/// A model's points where they stand, and how they are lit.
struct PlacedModel {
  ModelPoints points;
  Pose pose;
  Box<float> fence;
  bool drop_outliers, shade;
  DepthPyramid pyramid;
  Aperture aperture;
  Tint any_channel;
  float* lights;  ///< Per point: the shading's factor on its amplitude, or 0 if it is not lit.

  HOLOSUM_HD void draw(int64_t i) const {
    if (fence.holds(points.positions[i])) pyramid.draw(pose.view * points.positions[i], points.spacing(i));
  }

  [[nodiscard]] HOLOSUM_HD PointState state(const vec3& local, const dvec3& position) const {
    if (drop_outliers && !fence.holds(local)) return PointState::kOutside;
    if (pyramid.covers(pose.view * local)) return PointState::kHidden;
    return aperture.is_lit_by(vec3(position)) ? PointState::kLit : PointState::kMissing;
  }

  [[nodiscard]] HOLOSUM_HD Shading shading_of(const vec3& face, const vec3& normal) const {
    return shade ? shading(pose.view * face, pose.view * normal) : Shading{};
  }
  [[nodiscard]] HOLOSUM_HD Shading shading_of(int64_t i) const {
    return points.faces.empty() ? Shading{} : shading_of(points.faces[i], points.normals[i]);
  }

  /// The intensity that a point sends to the middle view, in all channels together.
  [[nodiscard]] HOLOSUM_HD float light(int64_t i) const {
    return square(lights[i] * points.paint.amplitude(i, any_channel));
  }

  /// Also keeps the point's light.
  HOLOSUM_HD PlacedPoint operator()(int64_t i) const {
    const vec3 local = points.positions[i];
    const dvec3 position = pose.position(local);
    const PointState outcome = state(local, position);
    const Shading light = shading_of(i);
    lights[i] = outcome == PointState::kLit ? sqrtf(light.foreshortening * light.brightness) : 0;
    return {position, points.paint.colour(i) * light.brightness, outcome, points.paint.amplitude(i, any_channel) == 0};
  }
};

/// The model with its points covering each other, by a pyramid in `storage`.
template <class Executor>
PlacedModel with_hiding(const Executor& executor, PlacedModel model, Buffer<uint32_t>& storage,
                        const std::stop_token& stop) {
  constexpr int64_t kDiscsPerLaunch = 1 << 21;
  if (model.points.usual_spacing == 0) return model;
  const int64_t count = std::ssize(model.points.positions);
  model.pyramid = DepthPyramid(model.pose.view_bounds, model.points.usual_spacing, count, storage);
  for_each_in_batches(executor, "draw discs", count, kDiscsPerLaunch, stop,
                      [=] HOLOSUM_HD(int64_t i) { model.draw(i); });
  return model;
}

}  // namespace holosum
