#pragma once

#include "app/viewer/gl/point_sprites.hpp"
#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// The sources in 3D, with the hologram, their cone of light and the plane in focus.
class ScenePanel {
 public:
  void draw(Workbench& workbench, Rect box);

 private:
  enum class Tool { kOrbit, kTurn, kMove, kPan };
  /// What can be taken hold of: a model is turned and moved, and spots behind a lens are moved.
  enum class Grip { kNone, kSpots, kModel };
  struct Drag {
    Tool tool;
    SceneSettings before;
    Triple plane;
    glm::dvec2 pixels{};
  };

  void draw_tools(Grip grip);
  void draw_camera_buttons(Rect canvas);
  [[nodiscard]] Tool tool_for_press(Grip grip) const;
  void follow_mouse(Workbench& workbench, const Projection& projection, Grip grip);

  gl::PointSprites sprites_;
  Orbit orbit_;
  Tool tool_ = Tool::kOrbit;
  bool true_distance_ = false;
  std::optional<Drag> drag_;

  Diorama diorama_;
  std::shared_ptr<const Sketch> staged_;
};

}  // namespace holosum::viewer::ui
