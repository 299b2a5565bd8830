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
  struct Drag {
    Tool tool;
    SceneSettings before;
    glm::dvec2 pixels{};
  };

  void draw_controls(bool is_model);
  [[nodiscard]] Tool tool_for_press(bool is_model) const;
  void follow_mouse(Workbench& workbench, const Projection& projection, bool is_model);

  gl::PointSprites sprites_;
  Orbit orbit_;
  Tool tool_ = Tool::kOrbit;
  bool true_distance_ = false;
  std::optional<Drag> drag_;

  Diorama diorama_;
  std::shared_ptr<const Sketch> staged_;
};

}  // namespace holosum::viewer::ui
