#include "app/viewer/model/focus.hpp"

#include "core/base/error.hpp"

namespace holosum::viewer {
namespace {

/// The z at which a source at `z` comes to a focus, through the digital lens if there is one.
std::optional<double> image_of(Settings settings, std::optional<double> z) {
  settings.reconstruction = {};
  settings.recorded.scene_centre = z;
  try {
    return plan_views(settings, settings.encoding.lens).focus.front();
  } catch (const InputError&) {
    return std::nullopt;  // At infinity.
  }
}

const Placement* placement_of(const Sketch* sketch) {
  return sketch != nullptr && sketch->placement ? &*sketch->placement : nullptr;
}

}  // namespace

std::optional<double> z_in_focus(const Settings& settings, const Sketch* sketch) {
  if (!settings.reconstruction.focus.empty()) return flip_to_side(settings, settings.reconstruction.focus.front());
  const Placement* placement = placement_of(sketch);
  return image_of(settings, placement != nullptr ? std::optional(placement->focus) : settings.recorded.scene_centre);
}

Pair focus_range(const Settings& settings, const Sketch* sketch) {
  const Placement* placement = placement_of(sketch);
  if (placement == nullptr) {
    constexpr double kLeastMargin = 0.02;
    const std::optional<double> centre = settings.recorded.scene_centre;
    if (!centre) return {-1, 1};
    const double focus = flip_to_side(settings, image_of(settings, centre).value_or(0));
    const double margin = std::max(kLeastMargin, std::abs(focus) / 4);
    return {focus - margin, focus + margin};
  }
  const double margin = std::max(placement->size(2) / 2, 12 * sketch->figures.depth_of_field);
  const double one = flip_to_side(settings, image_of(settings, placement->min[2] - margin).value_or(-1));
  const double other = flip_to_side(settings, image_of(settings, placement->max[2] + margin).value_or(1));
  // The light of a few sources is worth following all the way from the hologram.
  if (sketch->is_sparse() && sketch->is_physical() && !sketch->lens)
    return {std::min({one, other, 0.0}), std::max({one, other, 0.0})};
  return {std::min(one, other), std::max(one, other)};
}

// A point appears where the ray from the pupil's centre through it meets the plane in focus; without a pupil, the
// rays are parallel to z. A lens magnifies as it moves the image.
std::optional<double> focus_at(const Settings& settings, const Sketch& sketch, Pair at, double reach) {
  const std::optional<double> plane = z_in_focus(settings, &sketch);
  if (!plane || !sketch.placement) return std::nullopt;
  const double centre = sketch.placement->focus;
  const double magnification = centre == 0 || sketch.lens ? 1 : image_of(settings, centre).value_or(centre) / centre;
  const bool through_pupil = settings.reconstruction.has_eye();
  Triple eye = settings.reconstruction.eye.value_or(Triple{});
  if (const std::optional<double> eyepiece = settings.reconstruction.eyepiece) {
    constexpr double kAfar = 1e4;  // An eyepiece images the pupil at infinity.
    eye = {kAfar * eye[0] / *eyepiece, kAfar * eye[1] / *eyepiece, kAfar};
  }

  const PreviewPoint* nearest = nullptr;
  for (const PreviewPoint& point : sketch.points) {
    if (point.state != PointState::kLit) continue;
    const double along = through_pupil ? (*plane - eye[2]) / (magnification * point.z - eye[2]) : 1;
    const double distance = std::hypot(eye[0] + along * (magnification * point.x - eye[0]) - at[0],
                                       eye[1] + along * (magnification * point.y - eye[1]) - at[1]);
    if (distance < reach) {
      reach = distance;
      nearest = &point;
    }
  }
  const std::optional<double> image = nearest != nullptr ? image_of(settings, nearest->z) : std::nullopt;
  return image ? std::optional(flip_to_side(settings, *image)) : std::nullopt;
}

}  // namespace holosum::viewer
