#include "core/pipeline/aiming.hpp"

#include <algorithm>

#include "core/optics/hop.hpp"
#include "core/optics/wall.hpp"
#include "core/scene/plane.hpp"

namespace holosum {
namespace {

/// At the shortest wavelength, which is turned the least.
Sum narrowest_sum(const Modulation& modulation) {
  const auto shortest = std::ranges::min_element(modulation.channels, {}, &Channel::wavelength);
  return modulation.sum(static_cast<int>(shortest - modulation.channels.begin()));
}

/// Whether rays from the beam's edges can be bent to those of the target. Behind a lens they always can.
bool is_within_reach(const Settings& settings, const Sum& sum, const Cloud& cloud, const Placement& placement) {
  constexpr double kBeamRadii = 1.5, kSpare = 0.9;
  if (sum.fourier_lens) return true;
  const double nearest = std::max({0.0, placement.min[2], -placement.max[2]});
  const Reach reach = free_space().reach(sum);
  return std::ranges::all_of(std::array{0, 1}, [&](int axis) {
    double least = placement.min[axis], most = placement.max[axis];
    if (cloud.drawing.least != cloud.drawing.most) {
      std::tie(least, most) =
          std::minmax({placement.of_pixel(cloud.drawing.least, axis), placement.of_pixel(cloud.drawing.most, axis)});
    }
    const double edge = std::min(reach.half[axis], kBeamRadii * settings.encoding.beam.value_or(HUGE_VAL));
    return std::max(std::abs(least + edge), std::abs(most - edge)) <= kSpare * reach.per_depth[axis] * nearest;
  });
}

/// They are no larger than the spots that they would be, and not crowded.
bool has_dots(const Drawing& drawing, const Placement& placement, const Figures& figures) {
  constexpr double kWidest = 3, kLeastSpacing = 3;
  const double pixel = std::abs(placement.metres_per_unit), spot = std::ranges::max(figures.resolution);
  const double area = (drawing.most[0] - drawing.least[0] + kLeastSpacing * spot / pixel) *
                      (drawing.most[1] - drawing.least[1] + kLeastSpacing * spot / pixel);
  return !drawing.dots.empty() && static_cast<double>(drawing.widest_dot) * pixel <= kWidest * spot &&
         static_cast<double>(drawing.dots.size()) * square(kLeastSpacing * spot / pixel) <= area;
}

}  // namespace

Aiming choose_aim(const Settings& settings, const Modulation& modulation, const Cloud& cloud,
                  const Placement& placement) {
  using enum AimKind;
  constexpr double kMostIntricate = 25;
  constexpr int kFewestLevels = 4, kScatteringLevels = 4;
  const AimKind given = settings.encoding.aim;
  const SourcePhase phases = settings.scene.source_phase;
  const Sum sum = narrowest_sum(modulation);
  const Figures figures = geometry_of(modulation).figures(sum, placement.centre(2));
  const bool has_lens = settings.hologram.fourier_lens.has_value(), is_stack = cloud.planes() > 1;
  const double slope = std::hypot(placement.of_pixels[1][2], placement.of_pixels[2][2]);
  const double depth = is_stack ? slope * static_cast<double>(std::ranges::max(cloud.picture_size)) : placement.size(2);
  const bool is_flat = depth <= figures.depth_of_field / 4;
  // Light that falls on a screen or a sample needs no parallax, and smooth light has none.
  const bool is_projected = has_lens || placement.min[2] > 0 || settings.encoding.beam ||
                            !settings.encoding.beam_image.empty() || !settings.bench.file.empty();
  const bool can_be_smooth = is_flat && modulation.encoding == Encoding::kPhase && !modulation.on_wall &&
                             is_within_reach(settings, sum, cloud, placement);
  const bool suits =
      can_be_smooth && is_projected && count_levels(settings) >= kFewestLevels && settings.hologram.frames == 1;
  const bool is_simple = cloud.drawing.intricacy <= kMostIntricate;

  Aiming aiming{given};
  if (given == kSpots) {
    if (cloud.drawing.dots.empty()) aiming.objection = "spots are the small, separate dots of a flat picture";
  } else if (is_stack || (cloud.dumps && is_flat && given == kAuto)) {
    aiming = {kShape, is_stack ? "Each plane of a stack is a shape." : "A shape can dump its unused light."};
    if (given == kPicture) aiming.objection = "a picture has one depth at each place, and a stack has several";
  } else if (given == kAuto && cloud.field) {
    aiming = (suits || settings.encoding.optimise > 0) && is_flat
                 ? Aiming{kShape, "The frame can then give the field its amplitude as well as its phase."}
                 : Aiming{kPicture, "The field is encoded as it stands."};
  } else if (given == kAuto && has_lens && is_flat && phases == SourcePhase::kAuto &&
             has_dots(cloud.drawing, placement, figures)) {
    aiming = {kSpots, "The picture has only dots, which are no larger than spots."};
  } else if (given == kAuto &&
             (phases == SourcePhase::kSmooth ? can_be_smooth : phases == SourcePhase::kAuto && suits && is_simple)) {
    aiming = {kShape, "The target is flat, and the beam can fill it smoothly."};
  } else if (given == kAuto && has_lens && is_flat && cloud.from_picture && modulation.encoding == Encoding::kPhase &&
             count_levels(settings) <= kScatteringLevels) {
    aiming = {kShape, "Few levels scatter light, and a shape can leave that outside its picture."};
  } else if (given == kAuto) {
    aiming = {kPicture, "The scene is no simple flat shape that the beam can fill."};
  }
  if (aiming.aim != kShape) return aiming;
  if (!is_flat) aiming.objection = "a shape lies in planes that face the modulator, and this scene has depth";
  // Smooth light comes to a bright focus on its way from one plane of a stack to another.
  const bool wants_smooth = !is_stack && (given == kShape ? can_be_smooth || has_lens : suits && is_simple);
  aiming.smooth = phases == SourcePhase::kAuto ? wants_smooth : phases == SourcePhase::kSmooth;
  return aiming;
}

// By default a point of one plane is 16 spots wide in the next, unless the stack would then be out of reach.
std::optional<Pair> depths_of_planes(const Settings& settings, const Cloud& cloud) {
  constexpr double kDepthsOfField = 4;
  if (!cloud.depths.empty()) return Pair{std::ranges::min(cloud.depths), std::ranges::max(cloud.depths)};
  if (cloud.planes() == 1) return std::nullopt;
  const Sum sum{.grid = receiving_plane(settings.hologram).grid,
                .wavelength = std::ranges::min(settings.hologram.wavelengths),
                .fourier_lens = focal_length_of(settings.hologram),
                .objective = settings.hologram.objective};
  const double centre = sum.fourier_lens ? 0 : settings.scene.centre_distance();
  const double one = geometry_of(sum).figures(sum, centre).depth_of_field;
  const double most =
      sum.fourier_lens ? one * static_cast<double>(std::min(sum.grid.width, sum.grid.height)) / 8 : centre / 2;
  const std::optional<Pair>& range = settings.scene.depth_range;
  const double depth = range ? (*range)[1] - (*range)[0] : std::min(kDepthsOfField * one * (cloud.planes() - 1), most);
  return Pair{centre - depth / 2, centre + depth / 2};
}

}  // namespace holosum
