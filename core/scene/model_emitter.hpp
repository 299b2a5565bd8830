// A model: fitted to the hologram, and made to look solid.
//
// Placing takes three passes over the points (their bounds, their discs, their states), and each channel takes one.
#pragma once

#include <utility>

#include "core/scene/batches.hpp"
#include "core/scene/census.hpp"
#include "core/scene/hiding.hpp"
#include "core/scene/model_points.hpp"
#include "core/scene/outline.hpp"
#include "core/scene/preparer.hpp"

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

  /// Also keeps the point's light.
  HOLOSUM_HD PlacedPoint operator()(int64_t i) const {
    const vec3 local = points.positions[i];
    const dvec3 position = pose.position(local);
    const PointState outcome = state(local, position);
    const bool shaded = shade && !points.faces.empty();
    const Shading light = shaded ? shading(pose.view * points.faces[i], pose.view * points.normals[i]) : Shading{};
    lights[i] = outcome == PointState::kLit ? sqrtf(light.foreshortening * light.brightness) : 0;
    return {position, points.paint.colour(i) * light.brightness, outcome, points.paint.amplitude(i, any_channel) == 0};
  }
};

/// `Shape` is a RawCloud or a SampledMesh.
template <class Executor, class Shape>
class ModelEmitter final : public Emitter {
 public:
  template <class... Arguments>
  explicit ModelEmitter(const Executor& executor, Arguments&&... arguments)
      : executor_(executor), shape_(executor, std::forward<Arguments>(arguments)...) {}

  Placement place(const Staging& staging, int64_t frame, const std::stop_token& stop) override {
    const SceneSettings& settings = staging.scene;
    const ReceivingPlane plane = receiving_plane(staging.hologram);
    const LocalSpace& space = shape_.space();
    const Box<float> bounds = outline_bounds(executor_, shape_.outline(), settings);
    const Fit fit = fit_model(space, bounds, settings, plane.grid);
    const Pose pose = pose_model(fit, bounds, settings, plane);
    const ModelPoints points = shape_.points(staging, fit, frame, stop);
    const int64_t count = std::ssize(points.positions);

    lights_.resize(count);
    staging_ = staging;
    model_ = {.points = points,
              .pose = pose,
              .fence = space.fence,
              .drop_outliers = !settings.scale,
              .shade = settings.shade,
              .aperture = widest_aperture(staging.channels),
              .any_channel = tint_of_all(staging.channels),
              .lights = lights_.data()};
    if (settings.hide && points.usual_spacing > 0) {
      model_.pyramid = DepthPyramid(pose.view_bounds, points.usual_spacing, count, depths_);
      const PlacedModel model = model_;
      for_each_in_batches(executor_, "draw discs", count, kDiscsPerLaunch, stop,
                          [=] HOLOSUM_HD(int64_t i) { model.draw(i); });
    }

    Placement placement = take_census(executor_, count, model_);
    placement.metres_per_unit = fit.scale.x / space.unit;
    placement.sampled = Shape::kSampled;
    placement.squash = fit.squash;
    placement.focus = pose.centre_depth;
    return placement;
  }

  void emit(int channel, int64_t frame, DeviceSpan<Source> sources) override {
    const PlacedModel model = model_;
    const Aperture aperture = aperture_of(staging_.channels[channel]);
    const Tint tint = tint_of(staging_.channels, channel);
    const uint64_t seed = phase_seed(staging_.scene.seed, frame);
    const bool compensate = staging_.scene.compensate;
    // One power for all channels, or the wider cone of red light would tint the picture.
    const float power = model.aperture.coverage({0, 0, static_cast<float>(model.pose.centre_depth)});
    executor_.for_each("emit model", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const dvec3 position = model.pose.position(model.points.positions[i]);
      const vec3 at(position);
      float amplitude = 0;
      if (model.lights[i] > 0 && aperture.is_lit_by(at)) {
        amplitude = model.lights[i] * model.points.paint.amplitude(i, tint);
        if (compensate) amplitude *= aperture.compensation(at, power);
      }
      sources[i] = {position.x, position.y, position.z, amplitude, model.points.paint.phase(i, seed)};
    });
  }

  void preview(DeviceSpan<PreviewPoint> points) override {
    gather_preview(executor_, std::ssize(model_.points.positions), model_, points);
  }

 private:
  static constexpr int64_t kDiscsPerLaunch = 1 << 21;

  Executor executor_;
  Shape shape_;
  Buffer<uint32_t> depths_{executor_.memory()};
  Buffer<float> lights_{executor_.memory()};
  Staging staging_;
  PlacedModel model_{};
};

}  // namespace holosum
