// A model of Gaussian splats. It is placed and counted by their centres, and its sources are samples of them.
#pragma once

#include <optional>

#include "core/scene/neighbours.hpp"
#include "core/scene/outline.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/splat_blend.hpp"
#include "core/scene/splat_haze.hpp"
#include "core/scene/surface_samples.hpp"
#include "core/scene/view_table.hpp"

namespace holosum {

/// One sample, for a ViewTable.
struct SplatOutlook {
  Shears shears;
  mat3 outlines;          ///< For rays in the view's axes, over the area that the sample stands for.
  const uint8_t* passed;  ///< Null where nothing hides.
  float middle;           ///< Its light, which is a parabola along each axis of the lattice.
  vec2 slope, bend;

  [[nodiscard]] HOLOSUM_HD static float even_intensity(const ViewBox& /*box*/) { return -1; }

  [[nodiscard]] HOLOSUM_HD float intensity(int column, int row) const {
    constexpr float kUnseen = 0.04F;
    const ViewLattice& views = shears.views;
    const float through = passed != nullptr ? passed[row * views.count + column] * (1.0F / 255) : 1;
    if (through < kUnseen) return 0;
    const vec2 place = (vec2(column, row) - views.middle()) / larger(views.middle(), 1);
    const float area =
        foreshortening_near(glm::length(outlines[2]), glm::length(outlines * vec3(shears.at(column, row), 1)));
    return square(through) * area * larger(middle + glm::dot(place, slope + place * bend), 0);
  }
};

template <class Executor>
class SplatCloud {
 public:
  static constexpr Form kForm = Form::kSplats;

  SplatCloud(const Executor& executor, const Cloud& cloud, const Gaussians& gaussians)
      : executor_(executor),
        space_(gaussians.space),
        area_(gaussians.areas.back()),
        vertices_(executor, cloud, space_),
        harmonics_each_(cloud.harmonics.empty() ? 0 : cloud.harmonic_count()) {
    shapes_.assign(gaussians.shapes);
    areas_.assign(gaussians.areas);
    outline_.assign(gaussians.outline);
    upload_vectors(unclamped_colours(cloud), executor.memory(), colours_);
    harmonics_.assign({reinterpret_cast<const vec3*>(cloud.harmonics.data()), cloud.harmonics.size() / 3});
  }

  [[nodiscard]] const LocalSpace& space() const { return space_; }
  [[nodiscard]] Outline outline() const { return {outline_.span(), {}, space_.fence}; }

  [[nodiscard]] ModelPoints points(const Staging& /*staging*/, const Fit& /*fit*/, int64_t /*frame*/,
                                   const std::stop_token& /*stop*/) const {
    return {.positions = vertices_.positions.span(), .paint = {.colours = vertices_.paint.colours.span()}};
  }

  ModelPoints spread(SurfaceSamples<Executor>& samples, int64_t count, uint64_t seed) const {
    const GaussianSurface all{shapes_.data(), vertices_.positions.data(), {.colours = vertices_.paint.colours.span()}};
    return samples.take(all, areas_.span(), area_, count, seed);
  }

  /// Sorts the splats, and gives the placement the bounds of what can be seen and the number of samples.
  void stand(const Pose& pose, const Fit& fit, const Staging& staging, Placement& placement) {
    pose_ = pose;
    const Box<float> own = bound(executor_, outline(), Turned{pose.linear});
    bounds_ = {pose.origin + dvec3(own.min), pose.origin + dvec3(own.max)};
    placement.min = {bounds_.min.x, bounds_.min.y, bounds_.min.z};
    placement.max = {bounds_.max.x, bounds_.max.y, bounds_.max.z};
    const double area = area_ * std::abs(fit.scale.x * fit.scale.y);
    placement.stand_ins = staging.scene.samples.value_or(suitable_samples(area, pose.centre_depth, staging.channels));

    // Depth is ordered in the model's own proportions, which a flattened one still has.
    const Box<float> seen = bound(executor_, outline(), Turned{pose.view});
    bins_ = {shapes_.data(), vertices_.positions.data(), glm::transpose(pose.view)[2], seen.max.z,
             kDepthBins / larger(seen.size().z, 1e-6F)};
    splat_order_.sort(std::ssize(shapes_), bins_);
    layers_ = cut_layers(splat_order_.starts(), bounds_.max.z, bounds_.min.z);
    blended_.reset();
    sampled_.reset();
  }

  void see(const Grid& grid, const Tint& tint, DeviceSpan<Seen> sight, const std::stop_token& stop) {
    if (blended_ != grid) {
      blended_.reset();
      const Screen screen(pose_, grid);
      blend_.draw(project(screen), splat_order_.in_bins(0, kDepthBins), screen, stop);
      blended_ = grid;
    }
    blend_.see(tint.response, sight);
  }

  /// Draws a frame's samples, and finds what hides them. Returns their local positions.
  DeviceSpan<const vec3> sample(int64_t count, uint64_t seed, const ViewLattice& views, bool hide,
                                const std::stop_token& stop) {
    if (sampled_ == seed) return positions_.span();
    sampled_.reset();
    positions_.resize(count);
    owners_.resize(count);
    const Bins bins = bins_;
    const DeviceSpan<const double> areas = areas_.span();
    vec3* const positions = positions_.data();
    uint32_t* const owners = owners_.data();
    executor_.for_each("sample splats", count, [=] HOLOSUM_HD(int64_t i) {
      const SurfacePoint place = surface_point(areas, i, count, seed);
      owners[i] = static_cast<uint32_t>(place.triangle);
      positions[i] = bins.centres[place.triangle] + bins.shapes[place.triangle].offset(place, seed, i);
    });
    passed_ = nullptr;
    if (hide) {
      sample_order_.sort(count, [=] HOLOSUM_HD(int64_t i) { return bins(owners[i]); });
      const Grid grid = SplatHaze<Executor>::grid_for(bounds_, views);
      const Screen screen(pose_, grid);
      passed_ = haze_.pass(project(screen), splat_order_, layers_, positions_.span(), sample_order_, screen,
                           grid.pitch_x, views, stop);
    }
    sampled_ = seed;
    return positions_.span();
  }

  /// For sources at sample()'s positions, which have neither colour nor opacity yet.
  Visibility veil(const Shears& shears, const Tint& tint, DeviceSpan<Source> sources, const Sum& sum,
                  const std::stop_token& stop) {
    const SplatColours colours = this->colours();
    const mat3 to_local = glm::transpose(pose_.view);
    const Gaussian* const shapes = shapes_.data();
    const double* const areas = areas_.data();
    const uint32_t* const owners = owners_.data();
    const uint8_t* const passed = passed_;
    const auto outlook = [=] HOLOSUM_HD(int64_t i) {
      const uint32_t splat = owners[i];
      const auto light = [&](float x, float y) {
        const vec3 ray = -glm::normalize(to_local * vec3(x, y, 1));
        return larger(glm::dot(linear_light(colours.along(splat, ray)), tint.response), 0);
      };
      const auto share = static_cast<float>(areas[splat] - (splat > 0 ? areas[splat - 1] : 0));
      SplatOutlook own{
          shears,
          shapes[splat].outlines() * to_local * (static_cast<float>(kTwoPi) * shapes[splat].opacity / share),
          passed != nullptr ? passed + i * shears.views.nodes() : nullptr,
          light(0, 0),
          vec2(0),
          vec2(0)};
      if (colours.each == 0) return own;
      const vec2 first = shears.at(0, 0);
      const vec2 before(light(first.x, 0), light(0, first.y)), after(light(-first.x, 0), light(0, -first.y));
      own.slope = 0.5F * (after - before);
      own.bend = 0.5F * (after + before) - own.middle;
      return own;
    };
    table_.fill(sources, shears.views, aperture_of(sum).half_size, outlook, stop);
    return table_.veil(sources, sum);
  }

  /// sample()'s as points with colours, without those of faint splats.
  ModelPoints solid_samples() {
    constexpr float kSolid = 0.3F;
    sample_colours_.resize(positions_.size());
    vec3* const to = sample_colours_.data();
    const SplatColours colours = this->colours();
    const Bins bins = bins_;
    const uint32_t* const owners = owners_.data();
    executor_.for_each("colour samples", std::ssize(positions_), [=] HOLOSUM_HD(int64_t i) {
      to[i] = bins.shapes[owners[i]].opacity < kSolid ? vec3(0)
                                                      : linear_light(colours.along(owners[i], -bins.toward_viewer));
    });
    return {.positions = positions_.span(),
            .usual_spacing = spacing_on(area_, std::ssize(positions_)),
            .paint = {.colours = sample_colours_.span()}};
  }

  // These two are public only because CUDA allows no device lambda in a private function, nor a private type in one.

  /// Each splat's depth, in bins from the front.
  struct Bins {
    const Gaussian* shapes;
    const vec3* centres;
    vec3 toward_viewer;
    float front, per_depth;

    HOLOSUM_HD float operator()(int64_t i) const {
      const float bin = (front - glm::dot(toward_viewer, centres[i])) * per_depth;
      return shapes[i].opacity > 0 ? smaller(larger(bin, 0), kDepthBins - 0.001F) : kDepthBins;
    }
  };

  const Footprint* project(const Screen& screen) {
    footprints_.resize(shapes_.size());
    Footprint* const footprints = footprints_.data();
    const Bins bins = bins_;
    const SplatColours colours = this->colours();
    executor_.for_each("project splats", std::ssize(shapes_), [=] HOLOSUM_HD(int64_t i) {
      footprints[i] = Footprint::of(bins.shapes[i], bins.centres[i], screen, colours.along(i, -bins.toward_viewer));
    });
    return footprints;
  }

 private:
  [[nodiscard]] SplatColours colours() const { return {colours_.span(), harmonics_.span(), harmonics_each_}; }

  Executor executor_;
  LocalSpace space_;
  double area_;
  Vertices<Executor> vertices_;
  int harmonics_each_;
  Buffer<Gaussian> shapes_{executor_.memory()};
  Buffer<double> areas_{executor_.memory()};
  Buffer<vec3> outline_{executor_.memory()}, colours_{executor_.memory()}, harmonics_{executor_.memory()};

  Pose pose_{};
  Box<double> bounds_{};
  Bins bins_{};
  DepthOrder<Executor> splat_order_{executor_}, sample_order_{executor_};
  std::vector<SplatLayer> layers_;
  Buffer<Footprint> footprints_{executor_.memory()};
  std::optional<Grid> blended_;
  SplatBlend<Executor> blend_{executor_};

  std::optional<uint64_t> sampled_;  ///< The seed of the samples below.
  Buffer<vec3> positions_{executor_.memory()}, sample_colours_{executor_.memory()};
  Buffer<uint32_t> owners_{executor_.memory()};
  SplatHaze<Executor> haze_{executor_};
  const uint8_t* passed_ = nullptr;
  ViewTable<Executor> table_{executor_};
};

}  // namespace holosum
