// A model: fitted to the hologram, and made to look solid.
//
// Placing takes three passes over the points (their bounds, their discs, their states), and each channel takes one.
#pragma once

#include <optional>
#include <utility>

#include "core/base/complex.hpp"
#include "core/scene/batches.hpp"
#include "core/scene/onlooker.hpp"
#include "core/scene/outline.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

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
    Box<float> bounds = outline_bounds(executor_, shape_.outline(), settings);
    double pixel = 0;  // In local units. A picture reaches beyond the centres of its pixels.
    bool by_columns = settings.source_phase == SourcePhase::kSmooth;
    if constexpr (!Shape::kSampled) {
      const bool resampled = shape_.cloud().from_picture && settings.resample;
      if (resampled || shape_.cloud().picture_depth > 0) bounds = framed(bounds, space, shape_.cloud(), settings);
      if (resampled) {
        pixel = 1 / space.unit;
        by_columns = true;
      }
    }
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
    columns_.reset();
    const double margin = 0.5 * pixel * std::max(std::abs(fit.scale.x), std::abs(fit.scale.y));
    if (by_columns && placement.lit() > 0) columns_ = columns_over(placement, margin, staging);
    placement.columns = columns_ ? columns_->texels() : 0;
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
    if (columns_) {
      const Grid grid = *columns_;
      sight_.resize(grid.texels());
      look_at(grid, channel, sight_.span(), {});
      const Seen* const sight = sight_.data();
      const bool smooth = staging_.scene.source_phase == SourcePhase::kSmooth;
      const double per_wavelength = 1 / staging_.channels[channel].wavelength;
      executor_.for_each("emit columns", grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const int64_t i = row * grid.width + column;
        const dvec3 position(grid.x(column), grid.y(row),
                             sight[i].is_something() ? sight[i].z : model.pose.centre_depth);
        const vec3 at(position);
        float amplitude = aperture.is_lit_by(at) ? sqrtf(sight[i].light) : 0;
        // Smooth sources send their light straight on, so none of it misses.
        if (amplitude > 0 && compensate && !smooth) amplitude *= aperture.compensation(at, power);
        const float turns = smooth ? fraction_of_turn(position.z * per_wavelength) : random_unit(seed, i);
        sources[i] = {position.x, position.y, position.z, amplitude, static_cast<float>(kTwoPi) * turns};
      });
      return;
    }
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

  void look(int channel, DeviceSpan<Seen> sight, const std::stop_token& stop) override {
    look_at(staging_.channels[channel].grid, channel, sight, stop);
  }

 private:
  static constexpr int64_t kDiscsPerLaunch = 1 << 21;

  void look_at(const Grid& grid, int channel, DeviceSpan<Seen> sight, const std::stop_token& stop) {
    const Look look{model_, Screen(model_.pose, grid), tint_of(staging_.channels, channel), sight.data()};
    if constexpr (Shape::kSampled) {
      onlooker_.see_mesh(look, shape_.faces(), stop);
    } else if (shape_.cloud().from_picture && staging_.scene.resample && look.screen.faces_picture()) {
      onlooker_.see_picture(look, shape_.cloud().picture_size, shape_.space());
    } else {
      const Sum& light = staging_.channels[channel];
      onlooker_.see_points(look, discs_for(model_, look.screen, shape_.cloud(), shape_.space(), light, staging_.scene),
                           stop);
    }
  }

  Executor executor_;
  Shape shape_;
  Buffer<uint32_t> depths_{executor_.memory()};
  Buffer<float> lights_{executor_.memory()};
  Onlooker<Executor> onlooker_{executor_};
  std::optional<Grid> columns_;
  Buffer<Seen> sight_{executor_.memory()};
  Staging staging_;
  PlacedModel model_{};
};

}  // namespace holosum
