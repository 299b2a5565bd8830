#include "app/viewer/ui/scene_panel.hpp"

#include "app/viewer/model/focus.hpp"
#include "app/viewer/ui/picture_view.hpp"

namespace holosum::viewer::ui {
namespace {

using Corners = std::array<glm::dvec3, 4>;

Corners rectangle(glm::dvec2 low, glm::dvec2 high, double z) {
  return {{{low.x, high.y, z}, {high.x, high.y, z}, {high.x, low.y, z}, {low.x, low.y, z}}};
}

/// Lines and labels over the points.
class Overlay {
 public:
  Overlay(const Projection& projection, Rect canvas) : projection_(projection), corner_(canvas.min) {}

  [[nodiscard]] ImVec2 place(const glm::dvec3& point) const {
    constexpr double kFarOff = 1e5;  // Keeps the triangles within what a rasteriser handles.
    const glm::dvec2 pixel = glm::clamp(glm::dvec2(projection_(point)), -kFarOff, kFarOff);
    return corner_ + ImVec2(static_cast<float>(pixel.x), static_cast<float>(pixel.y)) / pixels_per_point();
  }

  void line(const glm::dvec3& from, const glm::dvec3& to, ImU32 ink) const {
    ImGui::GetWindowDrawList()->AddLine(place(from), place(to), ink, em() / 16);
  }

  void plane(const Corners& corners, ImU32 ink, float outline, float fill) const {
    ImDrawList* list = ImGui::GetWindowDrawList();
    std::array<ImVec2, 4> points;
    std::ranges::transform(corners, points.begin(), [this](const glm::dvec3& corner) { return place(corner); });
    list->AddConvexPolyFilled(points.data(), points.size(), colour::faded(ink, fill));
    list->AddPolyline(points.data(), points.size(), colour::faded(ink, outline), ImDrawFlags_Closed, em() / 14);
  }

 private:
  Projection projection_;
  ImVec2 corner_;
};

/// From the scene's centre to the part of the hologram that a source there lights.
void draw_cone(const Overlay& overlay, const Sketch& sketch, glm::dvec2 half_hologram, const Diorama& diorama) {
  const glm::dvec3 centre = scene_centre(sketch);
  const Pair& angle = sketch.figures.viewing_angle;
  const glm::dvec2 reach = std::abs(centre.z) * glm::dvec2(std::tan(angle[0] / 2), std::tan(angle[1] / 2));
  const Corners footprint =
      rectangle(glm::clamp(glm::dvec2(centre) - glm::abs(reach), -half_hologram, half_hologram),
                glm::clamp(glm::dvec2(centre) + glm::abs(reach), -half_hologram, half_hologram), 0);
  for (const glm::dvec3& corner : footprint) {
    overlay.line({centre.x, centre.y, diorama.drawn(centre.z)}, corner, colour::faded(colour::kAccent, 0.45F));
  }
  overlay.plane(footprint, colour::kAccent, 0.6F, 0.07F);
}

void draw_bench(const Overlay& overlay, const Workbench& workbench, const Sketch& sketch, const Diorama& diorama) {
  const glm::dvec2 half(sketch.figures.hologram_size[0] / 2, sketch.figures.hologram_size[1] / 2);
  const double depth = scene_centre(sketch).z;
  const std::optional<double> focus = z_in_focus(workbench.settings(), &sketch);
  // A plane of focus in the part of the gap that is left out has no place here.
  if (focus && (diorama.shift == 0 || diorama.drawn(*focus) * depth > 0)) {
    overlay.plane(rectangle(-half, half, diorama.drawn(*focus)), colour::kWarning, 0.35F, 0);
  }
  draw_cone(overlay, sketch, half, diorama);
  overlay.plane(rectangle(-half, half, 0), colour::kSecond, 0.9F, 0.06F);
}

void draw_legend(Rect canvas, double distance, bool to_scale) {
  const SmallText small;
  ImVec2 at = canvas.inset(em(0.4F)).min;
  for (const auto& [name, ink] :
       {std::pair{"hologram", colour::kSecond}, {"light", colour::kAccent}, {"focus", colour::kWarning}}) {
    draw_badge(at, {0, 0}, name, ink);
    at.x += width_of(name) + em(0.9F);
  }
  const std::string gap = readable(distance, Quantity::kLength) + (to_scale ? " away" : " away, not to scale");
  draw_badge(canvas.inset(em(0.4F)).max, {1, 1}, gap, colour::kDim);
}

}  // namespace

void ScenePanel::draw(Workbench& workbench, Rect box) {
  const Panel panel("Scene", box);
  const std::shared_ptr<const Sketch> sketch = workbench.results().sketch;
  const bool is_model = sketch && !sketch->is_physical();
  draw_controls(is_model);

  const Rect canvas = panel.body();
  const Pane region("canvas", canvas);
  const gl::Size view = begin_canvas("scene view", canvas);
  if (!sketch) {
    const bool pattern = !frame_source(workbench.settings()).has_scene;
    draw_message(canvas, pattern                   ? "A test pattern takes the place of the scene"
                         : workbench.is_answered() ? "Drop a scene here, or press Ctrl+O"
                                                   : "Reading the scene…");
    return;
  }
  // The diorama stands still during a drag, or the model would slide out from under the mouse.
  if (!drag_ && std::exchange(staged_, sketch) != sketch) diorama_ = fit_diorama(*sketch, true_distance_);
  const glm::dvec2 pixels(view[0], view[1]);
  follow_mouse(workbench, Projection(orbit_, diorama_, pixels), is_model);

  const Projection projection(orbit_, diorama_, pixels);
  ImGui::GetWindowDrawList()->AddImage(sprites_.render(sketch, diorama_, projection, view), canvas.min, canvas.max);
  draw_bench(Overlay(projection, canvas), workbench, *sketch, diorama_);
  draw_legend(canvas, std::abs(scene_centre(*sketch).z), diorama_.is_to_scale());
}

void ScenePanel::draw_controls(bool is_model) {
  ImGui::BeginDisabled(!is_model);
  ImGui::BeginGroup();
  segmented(std::array{"Orbit", "Turn", "Move"}, tool_);
  ImGui::EndGroup();
  ImGui::EndDisabled();
  tooltip(is_model ? "What dragging does: orbit the camera, turn the model, or move it across the hologram."
                   : "A scene in physical units is summed as it stands, so it cannot be turned or moved.",
          "Ctrl+drag turns and Shift+drag moves. The right button orbits, the middle one pans, and the wheel zooms.");

  align_right(button_width("To scale") + ImGui::GetStyle().ItemSpacing.x + button_width("Reset"));
  if (toggle("To scale", true_distance_, "Draw distances along the axis at their true length")) {
    true_distance_ = !true_distance_;
    staged_.reset();
  }
  ImGui::SameLine();
  if (button("Reset", "Put the camera back (F)")) orbit_ = {};
}

ScenePanel::Tool ScenePanel::tool_for_press(bool is_model) const {
  if (ImGui::IsMouseDown(ImGuiMouseButton_Middle)) return Tool::kPan;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right) || !is_model) return Tool::kOrbit;
  if (ImGui::GetIO().KeyCtrl) return Tool::kTurn;
  return ImGui::GetIO().KeyShift ? Tool::kMove : tool_;
}

void ScenePanel::follow_mouse(Workbench& workbench, const Projection& projection, bool is_model) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemHovered()) {
    const double zoom = std::clamp(orbit_.zoom * std::exp2(io.MouseWheel / 4), 0.05, 500.0);
    orbit_.pan *= zoom / std::exchange(orbit_.zoom, zoom);
    if (ImGui::IsKeyPressed(ImGuiKey_F) && !io.WantTextInput && io.KeyMods == 0) orbit_ = {};
  }
  if (!ImGui::IsItemActive()) drag_.reset();
  if (ImGui::IsItemActivated()) {
    drag_ = {tool_for_press(is_model), workbench.settings().scene};
    return;
  }
  const glm::dvec2 moved(io.MouseDelta.x, io.MouseDelta.y);
  if (!drag_ || moved == glm::dvec2(0)) return;

  drag_->pixels += moved;
  const double scale = ImGui::GetStyle().FontScaleDpi;
  const double density = pixels_per_point();
  if (drag_->tool == Tool::kOrbit) orbit_.turn(moved / scale);
  if (drag_->tool == Tool::kPan) orbit_.pan += moved * density;
  if (drag_->tool == Tool::kTurn) {
    const Triple rotate = turn_model(drag_->before.rotate, orbit_, drag_->pixels / scale);
    workbench.edit([&](Settings& settings) { settings.scene.rotate = rotate; });
  }
  if (drag_->tool == Tool::kMove) {
    const Pair offset = move_model(drag_->before.offset, projection, drag_->pixels * density);
    workbench.edit([&](Settings& settings) { settings.scene.offset = offset; });
  }
}

}  // namespace holosum::viewer::ui
