// A model: fitted to the hologram, and made to look solid.
//
// Placing takes three passes over the points (their bounds, their discs, their states), and each channel takes one.
// That is all from the middle view: the other views are left until sources are wanted.
#pragma once

#include <optional>
#include <utility>

#include "core/base/complex.hpp"
#include "core/scene/focus.hpp"
#include "core/scene/onlooker.hpp"
#include "core/scene/outline.hpp"
#include "core/scene/preparer.hpp"
#include "core/scene/side_views.hpp"

namespace holosum {

/// `Shape` is a RawCloud, a SampledMesh or a SplatCloud.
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
    if constexpr (Shape::kForm == Form::kPoints) {
      const bool resampled = shape_.cloud().from_picture && settings.resample;
      if (resampled || shape_.cloud().picture_depth > 0) bounds = framed(bounds, space, shape_.cloud(), settings);
      if (resampled) {
        pixel = 1 / space.unit;
        by_columns = shape_.cloud().planes() == 1;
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
    if (settings.hide) model_ = with_hiding(executor_, model_, depths_, stop);

    Placement placement = take_census(executor_, count, model_);
    placement.metres_per_unit = fit.scale.x / space.unit;
    placement.sampled = Shape::kForm == Form::kMesh;
    placement.squash = fit.squash;
    const dmat3 per_unit = dmat3(pose.linear) / space.unit;
    for (int i = 0; i < 3; ++i) {
      const dvec3 own = i == 0 ? pose.origin - per_unit * space.centre : per_unit[i - 1];
      placement.of_pixels[i] = {own.x, own.y, own.z};
    }
    sketch_ = model_;
    if constexpr (Shape::kForm != Form::kPoints) sample_sketch(stop);
    placement.focus = find_focus(executor_, sketch_, picks_);
    if constexpr (Shape::kForm == Form::kSplats) shape_.stand(pose, fit, staging, placement);
    columns_.reset();
    const double margin = 0.5 * pixel * std::max(std::abs(fit.scale.x), std::abs(fit.scale.y));
    if (by_columns && placement.lit() > 0) columns_ = columns_over(placement, margin, staging);
    if (columns_) placement.stand_ins = columns_->texels();

    const dvec3 scale = glm::abs(fit.scale);
    shears_ = {view_lattice(settings, staging.channels),
               vec2(scale.z / glm::max(dvec2(scale), 1e-6 * largest(scale) + 1e-30))};
    side_views_.start(shears_, views_reaching(placement, model_.aperture.half_size, shears_.views));
    depths_seen_ = {placement.min[2], placement.max[2]};
    // A picture's pixels do not cover each other from the front, and do from the side.
    side_spacing_ = points.usual_spacing;
    if constexpr (Shape::kForm == Form::kPoints) {
      if (shape_.cloud().from_picture && bounds.size().z > 0)
        side_spacing_ = static_cast<float>(std::sqrt(2) / space.unit);
    }
    return placement;
  }

  Visibility emit(int channel, int64_t frame, DeviceSpan<Source> sources, const std::stop_token& stop) override {
    const Sum& sum = staging_.channels[channel];
    const Tint tint = tint_of(staging_.channels, channel);
    const uint64_t seed = phase_seed(staging_.scene.seed, frame);
    const bool smooth = staging_.scene.source_phase == SourcePhase::kSmooth;
    // Smooth sources send their light straight on, so none of it misses, and no other view sees it.
    const bool by_direction = shears_.views.count > 1 && !smooth;
    const PlacedModel model = model_;
    // One power for all channels, or the wider cone of red light would tint the picture.
    const Lamp lamp{aperture_of(sum), staging_.scene.compensate && !(smooth && columns_),
                    model.aperture.coverage({0, 0, static_cast<float>(model.pose.centre_depth)})};
    if (columns_) {
      const Grid grid = *columns_;
      sight_.resize(grid.texels());
      look_at(grid, channel, 0, sight_.span(), stop);
      const Seen* const sight = sight_.data();
      const double per_wavelength = 1 / sum.wavelength;
      executor_.for_each("emit columns", grid.width, grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const int64_t i = row * grid.width + column;
        const dvec3 position(grid.x(column), grid.y(row),
                             sight[i].is_something() ? sight[i].z : model.pose.centre_depth);
        const float turns = smooth ? fraction_of_turn(position.z * per_wavelength) : random_unit(seed, i);
        sources[i] = lamp.source(position, sqrtf(sight[i].light), static_cast<float>(kTwoPi) * turns);
      });
      return by_direction ? side_views_.veil_columns(grid, sight, depths_seen_, sources, sum, stop) : Visibility{};
    }

    DeviceSpan<const vec3> positions = model.points.positions;
    if constexpr (Shape::kForm == Form::kSplats) {
      positions = shape_.sample(std::ssize(sources), surface_seed(staging_.scene.seed, frame), shears_.views,
                                staging_.scene.hide, stop);
    }
    const bool own_paint = Shape::kForm != Form::kSplats, from_side = by_direction && side_spacing_ > 0;
    executor_.for_each("emit model", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      float amplitude = own_paint && !from_side ? model.lights[i] : 1;
      if (own_paint && amplitude > 0) amplitude *= model.points.paint.amplitude(i, tint);
      sources[i] = lamp.source(model.pose.position(positions[i]), amplitude, model.points.paint.phase(i, seed));
    });
    if constexpr (Shape::kForm == Form::kSplats) {
      return shape_.veil(shears_, tint, sources, sum, stop);
    } else {
      return from_side ? side_views_.veil_points(model, side_spacing_, sources, sum, stop) : Visibility{};
    }
  }

  void preview(DeviceSpan<PreviewPoint> points) override {
    gather_preview(executor_, std::ssize(model_.points.positions), model_, points);
  }

  void look(int channel, int plane, DeviceSpan<Seen> sight, const std::stop_token& stop) override {
    look_at(staging_.channels[channel].grid, channel, plane, sight, stop);
  }

  void look_behind(int channel, DeviceSpan<const Source> sources, const Visibility& visibility,
                   DeviceSpan<const Seen> sight, DeviceSpan<Seen> behind, const std::stop_token& stop) override {
    constexpr float kLeastSlide = 2;  // Texels. Anything closer behind is the same surface's rim.
    const Sum& sum = staging_.channels[channel];
    const Tint tint = tint_of(staging_.channels, channel);
    PlacedModel model = model_;
    if constexpr (Shape::kForm == Form::kSplats) model.points = shape_.solid_samples();
    side_lights_.resize(sources.size());
    model.lights = side_lights_.data();
    executor_.for_each("find side lights", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const int middle = visibility.views.count / 2 * (visibility.views.count + 1);
      const bool aside = visibility.veils(i) && visibility.weights_of(i)[middle] < Visibility::kFull / 3;
      model.lights[i] = aside && sources[i].amplitude != 0 && model.points.paint.amplitude(i, tint) > 0 ? 1 : 0;
    });
    const Look look{model, Screen(model.pose, sum.grid), tint, behind.data(), -1};
    Discs discs = closing_discs(model.points.usual_spacing, look.screen);
    if constexpr (Shape::kForm == Form::kPoints)
      discs = discs_for(model, look.screen, shape_.cloud(), shape_.space(), sum, staging_.scene);
    onlooker_.see_points(look, discs, stop);
    const auto least_gap =
        static_cast<float>(kLeastSlide * sum.grid.pitch_x / visibility.views.tangent(0, visibility.views.count - 1));
    executor_.for_each("keep what is behind", std::ssize(behind), [=] HOLOSUM_HD(int64_t i) {
      if (!sight[i].is_something() || sight[i].z - behind[i].z < least_gap) behind[i] = {};
    });
  }

  void repaint(const Repainting& with) override {
    if constexpr (Shape::kForm == Form::kPoints) model_.points.paint = shape_.repaint(with);
  }

  /// Public only because CUDA allows no device lambda in a private function.
  void sample_sketch(const std::stop_token& stop) {
    constexpr int64_t kSketchSamples = 1 << 14;
    sketch_.points = shape_.spread(sketch_samples_, kSketchSamples, 0);
    sketch_lights_.resize(kSketchSamples);
    sketch_.lights = sketch_lights_.data();
    if (staging_.scene.hide) sketch_ = with_hiding(executor_, sketch_, sketch_depths_, stop);
    const PlacedModel sketch = sketch_;
    executor_.for_each("light sketch", kSketchSamples, [=] HOLOSUM_HD(int64_t i) { sketch(i); });
  }

 private:
  void look_at(const Grid& grid, int channel, int plane, DeviceSpan<Seen> sight, const std::stop_token& stop) {
    Look look{Shape::kForm == Form::kSplats ? sketch_ : model_, Screen(model_.pose, grid),
              tint_of(staging_.channels, channel), sight.data()};
    if constexpr (Shape::kForm == Form::kSplats) {
      shape_.see(grid, look.tint, sight, stop);
    } else if constexpr (Shape::kForm == Form::kMesh) {
      onlooker_.see_mesh(look, shape_.faces(), stop);
    } else if (shape_.cloud().from_picture && staging_.scene.resample && look.screen.faces_picture()) {
      onlooker_.see_picture(look, shape_.cloud(), plane, shape_.space());
      if (shape_.cloud().planes() > 1) return;
      look.model.points.usual_spacing = static_cast<float>(1 / shape_.space().unit);
    } else {
      const Sum& light = staging_.channels[channel];
      return onlooker_.see_points(
          look, discs_for(model_, look.screen, shape_.cloud(), shape_.space(), light, staging_.scene), stop);
    }
    if (onlooker_.is_too_thin(look)) {
      onlooker_.see_points(look, blending_discs(look.model.points.usual_spacing, look.screen, 1), stop);
    }
  }

  Executor executor_;
  Shape shape_;
  Buffer<uint32_t> depths_{executor_.memory()};
  Buffer<float> lights_{executor_.memory()}, side_lights_{executor_.memory()};
  Onlooker<Executor> onlooker_{executor_};
  std::optional<Grid> columns_;
  Buffer<Seen> sight_{executor_.memory()};
  Staging staging_;
  PlacedModel model_{};
  /// The model as points that are the same in every frame: a cloud's own, or a few samples.
  PlacedModel sketch_{};
  SurfaceSamples<Executor> sketch_samples_{executor_};
  Buffer<uint32_t> sketch_depths_{executor_.memory()};
  Buffer<float> sketch_lights_{executor_.memory()};
  Buffer<Seen> picks_{executor_.memory()};
  Shears shears_{};
  SideViews<Executor> side_views_{executor_};
  Pair depths_seen_{};
  float side_spacing_ = 0;
};

}  // namespace holosum
