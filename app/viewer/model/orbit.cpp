#include "app/viewer/model/orbit.hpp"

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/gtx/euler_angles.hpp>

#include "app/viewer/model/numbers.hpp"

namespace holosum::viewer {
namespace {

constexpr double kRadiansPerPixel = 0.008;

glm::dvec3 vector(const Triple& triple) { return {triple[0], triple[1], triple[2]}; }

std::pair<glm::dvec3, glm::dvec3> bounds(const Sketch& sketch) {
  if (sketch.placement) return {vector(sketch.placement->min), vector(sketch.placement->max)};
  if (sketch.points.empty()) return {};
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const PreviewPoint& point : sketch.points) {
    low = glm::min(low, {point.x, point.y, point.z});
    high = glm::max(high, {point.x, point.y, point.z});
  }
  return {low, high};
}

}  // namespace

glm::dvec3 scene_centre(const Sketch& sketch) {
  const auto [low, high] = bounds(sketch);
  return (low + high) / 2.0;
}

Diorama fit_diorama(const Sketch& sketch, bool true_distance) {
  auto [low, high] = bounds(sketch);
  const glm::dvec3 half_plane(sketch.figures.hologram_size[0] / 2, sketch.figures.hologram_size[1] / 2, 0);
  const double widest_gap = 1.5 * std::max(half_plane.x, half_plane.y);

  Diorama diorama;
  if (sketch.lens) {
    const glm::dvec3 half_field(sketch.lens->half[0], sketch.lens->half[1], 0);
    low = glm::min(low, -half_field);
    high = glm::max(high, half_field);
    const double gap = std::max(widest_gap, 1.5 * std::max(half_field.x, half_field.y));
    diorama.squeeze = true_distance ? 1 : gap / std::max(gap, high.z - low.z);
    diorama.shift = true_distance ? 2 * sketch.lens->focal_length : 2 * gap;
  } else if (!true_distance) {
    const double deepest = std::max({3 * widest_gap, high.x - low.x, high.y - low.y});
    diorama.squeeze = deepest / std::max(deepest, high.z - low.z);
    diorama.shift =
        std::max(0.0, -diorama.drawn(high.z) - widest_gap) - std::max(0.0, diorama.drawn(low.z) - widest_gap);
  }
  low = glm::min(glm::dvec3(low.x, low.y, diorama.drawn(low.z)), -half_plane);
  high = glm::max(glm::dvec3(high.x, high.y, diorama.drawn(high.z)), half_plane);
  diorama.centre = (low + high) / 2.0;
  diorama.half_size = (high - low) / 2.0;
  return diorama;
}

void Orbit::turn(glm::dvec2 pixels) {
  yaw += kRadiansPerPixel * pixels.x;
  pitch = std::clamp(pitch + kRadiansPerPixel * pixels.y, -kPi / 2, kPi / 2);
}

glm::dmat3 Orbit::rotation() const { return glm::eulerAngleXY(pitch, yaw); }

// The diorama's box fits the view from the camera's first direction. Fitting it from each would make it pulse.
Projection::Projection(const Orbit& orbit, const Diorama& diorama, glm::dvec2 view) {
  const glm::dmat3 first = Orbit{}.rotation();
  glm::dvec3 extent(0);
  for (const int axis : {0, 1, 2}) extent += 2.0 * glm::abs(first[axis]) * diorama.half_size[axis];
  scale_ = 0.94 * orbit.zoom * std::min(view.x / extent.x, view.y / extent.y);
  linear_ = glm::dmat3(scale_, 0, 0, 0, -scale_, 0, 0, 0, scale_) * orbit.rotation();
  offset_ = glm::dvec3(view / 2.0 + orbit.pan, 0) - linear_ * diorama.centre;
}

Triple turn_model(const Triple& rotate, const Orbit& orbit, glm::dvec2 pixels) {
  const glm::dmat4 camera(orbit.rotation());
  const glm::dmat4 drag = glm::eulerAngleXY(kRadiansPerPixel * pixels.y, kRadiansPerPixel * pixels.x);
  const glm::dmat4 turned =
      glm::transpose(camera) * drag * camera * glm::eulerAngleZYX(rotate[2], rotate[1], rotate[0]);
  Triple angles{};
  glm::extractEulerAngleZYX(turned, angles[2], angles[1], angles[0]);
  for (double& angle : angles) angle = snap(angle, 0.1, Quantity::kAngle, "deg");
  return angles;
}

// Least squares, damped so that an axis which points at the eye does not send the model off to infinity.
Pair move_model(const Pair& offset, const Projection& projection, glm::dvec2 pixels) {
  const glm::dmat2 plane(projection.linear());
  const glm::dmat2 damping(square(0.1 * projection.pixels_per_metre()));
  const glm::dvec2 moved = glm::inverse(glm::transpose(plane) * plane + damping) * glm::transpose(plane) * pixels;
  return {snap(offset[0] + moved.x, 0.001, Quantity::kLength, "mm"),
          snap(offset[1] + moved.y, 0.001, Quantity::kLength, "mm")};
}

}  // namespace holosum::viewer
