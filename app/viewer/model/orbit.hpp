// The 3D view's camera, and what dragging in it does to a model.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "app/viewer/model/results.hpp"

namespace holosum::viewer {

/// Where things stand in the 3D view. A scene is usually tens of times further from the hologram than it is wide, and
/// both would be specks, so most of the gap between them is left out, and a very deep scene is squeezed. Behind
/// a Fourier lens, `shift` is where its back focus is drawn.
struct Diorama {
  double squeeze = 1, shift = 0;
  glm::dvec3 centre{};  ///< Of the hologram and the sources together, as they are drawn.
  glm::dvec3 half_size{1};

  /// Where a source at `z` is drawn.
  [[nodiscard]] double drawn(double z) const { return squeeze * z + shift; }
  [[nodiscard]] bool is_to_scale(const Sketch& sketch) const {
    return squeeze == 1 && shift == (sketch.lens ? 2 * sketch.lens->focal_length : 0);
  }
  bool operator==(const Diorama&) const = default;
};

Diorama fit_diorama(const Sketch& sketch, bool true_distance);

/// The middle of the sources, where it really is.
glm::dvec3 scene_centre(const Sketch& sketch);

/// An orthographic camera, which looks along -z at a yaw and a pitch of 0, as the hologram's viewer does.
struct Orbit {
  double yaw = -0.8, pitch = 0.22;
  double zoom = 1;
  glm::dvec2 pan{};  ///< Pixels.

  void turn(glm::dvec2 pixels);

  /// Takes the hologram's axes to the camera's: right, up, and towards the eye.
  [[nodiscard]] glm::dmat3 rotation() const;
};

/// Metres on the diorama -> pixels of a view from its top left corner, and depth towards the eye in the same unit.
class Projection {
 public:
  Projection(const Orbit& orbit, const Diorama& diorama, glm::dvec2 view);

  [[nodiscard]] glm::dvec3 operator()(const glm::dvec3& point) const { return linear_ * point + offset_; }
  [[nodiscard]] const glm::dmat3& linear() const { return linear_; }
  [[nodiscard]] double pixels_per_metre() const { return scale_; }
  bool operator==(const Projection&) const = default;

 private:
  double scale_;
  glm::dmat3 linear_;
  glm::dvec3 offset_;
};

/// The `rotate` setting after the model's near side has been dragged by `pixels`, to a tenth of a degree.
Triple turn_model(const Triple& rotate, const Orbit& orbit, glm::dvec2 pixels);

/// The `offset` setting after the model has been dragged by `pixels` in its own plane, to a micrometre.
Pair move_model(const Pair& offset, const Projection& projection, glm::dvec2 pixels);

}  // namespace holosum::viewer
