#include "app/viewer/ui/scene_panel.hpp"

#include <glm/geometric.hpp>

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

/// The lens lies halfway to its back focal plane, where the light's reach is outlined and its zero order marked.
void draw_lens(const Overlay& overlay, const FocalField& field, glm::dvec2 half_hologram, const Diorama& diorama) {
  constexpr int kCorners = 48;
  const double radius = glm::length(half_hologram);
  const auto on_rim = [&](int corner) {
    const double angle = kTwoPi * corner / kCorners;
    return glm::dvec3(radius * std::cos(angle), radius * std::sin(angle), diorama.shift / 2);
  };
  for (int i = 0; i < kCorners; ++i) overlay.line(on_rim(i), on_rim(i + 1), colour::faded(colour::kText, 0.5F));
  const glm::dvec2 half(field.half[0], field.half[1]);
  overlay.plane(rectangle(-half, half, diorama.shift), colour::kAccent, 0.6F, 0.05F);
  const glm::dvec3 zero(field.zero_order[0], field.zero_order[1], diorama.shift);
  for (const glm::dvec3& corner : rectangle(-half_hologram, half_hologram, 0)) {
    const glm::dvec3 at_lens(corner.x, corner.y, diorama.shift / 2);
    overlay.line(corner, at_lens, colour::faded(colour::kAccent, 0.25F));
    overlay.line(at_lens, zero, colour::faded(colour::kAccent, 0.25F));
  }
}

void draw_bench(const Overlay& overlay, const Workbench& workbench, const Sketch& sketch, const Diorama& diorama) {
  const glm::dvec2 half(sketch.figures.hologram_size[0] / 2, sketch.figures.hologram_size[1] / 2);
  const double depth = scene_centre(sketch).z;
  const std::optional<double> focus = z_in_focus(workbench.settings(), &sketch);
  if (sketch.lens) {
    const glm::dvec2 field(sketch.lens->half[0], sketch.lens->half[1]);
    overlay.plane(rectangle(-half, half, 0), colour::kSecond, 0.9F, 0.06F);
    if (focus.value_or(0) != 0)
      overlay.plane(rectangle(-field, field, diorama.drawn(*focus)), colour::kWarning, 0.35F, 0);
    draw_lens(overlay, *sketch.lens, half, diorama);
    return;
  }
  // A plane of focus in the part of the gap that is left out has no place here.
  if (focus && (diorama.shift == 0 || diorama.drawn(*focus) * depth > 0)) {
    overlay.plane(rectangle(-half, half, diorama.drawn(*focus)), colour::kWarning, 0.35F, 0);
  }
  draw_cone(overlay, sketch, half, diorama);
  overlay.plane(rectangle(-half, half, 0), colour::kSecond, 0.9F, 0.06F);
}

void draw_legend(Rect canvas, const Sketch& sketch, bool to_scale) {
  const SmallText small;
  ImVec2 at = canvas.inset(em(0.4F)).min;
  for (const auto& [name, ink] :
       {std::pair{"hologram", colour::kSecond}, {"light", colour::kAccent}, {"focus", colour::kWarning}}) {
    draw_badge(at, {0, 0}, name, ink);
    at.x += width_of(name) + em(0.9F);
  }
  const std::string gap = sketch.lens ? readable(sketch.lens->focal_length, Quantity::kLength) + " lens"
                                      : readable(std::abs(scene_centre(sketch).z), Quantity::kLength) + " away";
  const Rect inside = canvas.inset(em(0.4F));
  const bool has_room = inside.size().x > em(22);
  draw_badge({inside.min.x, inside.max.y}, {0, 1}, to_scale || !has_room ? gap : gap + ", not to scale", colour::kDim);
}

}  // namespace

void ScenePanel::draw(Workbench& workbench, Rect box) {
  const Panel panel("Scene", box);
  const std::shared_ptr<const Sketch> sketch = workbench.results().sketch;
  const Grip grip = !sketch                  ? Grip::kNone
                    : !sketch->is_physical() ? Grip::kModel
                    : sketch->lens           ? Grip::kSpots
                                             : Grip::kNone;
  draw_tools(grip);

  const Rect canvas = panel.body();
  const Pane region("canvas", canvas);
  const gl::Size view = begin_canvas("scene view", canvas);
  if (!sketch) {
    const bool pattern = is_pattern(workbench.settings());
    draw_message(
        canvas,
        pattern ? "A test pattern takes the place of the scene"
        : workbench.shows_exported()
            ? "These frames are read from their files. Change a setting that made them to render their scene again."
        : workbench.is_answered() ? "Drop a scene here, or press Ctrl+O"
                                  : "Reading the scene…");
    return;
  }
  // The diorama stands still during a drag, or the model would slide out from under the mouse.
  if (!drag_ && std::exchange(staged_, sketch) != sketch) diorama_ = fit_diorama(*sketch, true_distance_);
  const glm::dvec2 pixels(view[0], view[1]);
  follow_mouse(workbench, Projection(orbit_, diorama_, pixels), grip);

  const Projection projection(orbit_, diorama_, pixels);
  ImGui::GetWindowDrawList()->AddImage(sprites_.render(sketch, diorama_, projection, view), canvas.min, canvas.max);
  draw_bench(Overlay(projection, canvas), workbench, *sketch, diorama_);
  draw_legend(canvas, *sketch, diorama_.is_to_scale(*sketch));
  draw_camera_buttons(canvas);
}

void ScenePanel::draw_tools(Grip grip) {
  if (grip == Grip::kNone) return;
  ImGui::BeginGroup();
  if (grip == Grip::kModel) {
    segmented(std::array{"Orbit", "Turn", "Move"}, tool_);
  } else if (int moves = tool_ == Tool::kMove ? 1 : 0; segmented(std::array{"Orbit", "Move"}, moves)) {
    tool_ = moves == 1 ? Tool::kMove : Tool::kOrbit;
  }
  ImGui::EndGroup();
  tooltip("What dragging does: orbit the camera, turn a model, or move the scene sideways.",
          "Ctrl+drag turns and Shift+drag moves. The right button orbits, the middle one pans, and the wheel zooms.");
}

void ScenePanel::draw_camera_buttons(Rect canvas) {
  const SmallText small;
  const float gap = em(0.2F);
  place_in_corner(canvas, button_width("To scale") + gap + button_width("Reset"));
  if (toggle("To scale", true_distance_, "Draw distances along the axis at their true length")) {
    true_distance_ = !true_distance_;
    staged_.reset();
  }
  ImGui::SameLine(0, gap);
  if (button("Reset", "Put the camera back (F)")) orbit_ = {};
}

ScenePanel::Tool ScenePanel::tool_for_press(Grip grip) const {
  if (ImGui::IsMouseDown(ImGuiMouseButton_Middle)) return Tool::kPan;
  if (ImGui::IsMouseDown(ImGuiMouseButton_Right) || grip == Grip::kNone) return Tool::kOrbit;
  const Tool tool = ImGui::GetIO().KeyCtrl ? Tool::kTurn : ImGui::GetIO().KeyShift ? Tool::kMove : tool_;
  return tool == Tool::kTurn && grip != Grip::kModel ? Tool::kOrbit : tool;
}

void ScenePanel::follow_mouse(Workbench& workbench, const Projection& projection, Grip grip) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemHovered()) {
    const double zoom = std::clamp(orbit_.zoom * std::exp2(io.MouseWheel / 4), 0.05, 500.0);
    orbit_.pan *= zoom / std::exchange(orbit_.zoom, zoom);
    if (ImGui::IsKeyPressed(ImGuiKey_F) && !io.WantTextInput && io.KeyMods == 0) orbit_ = {};
  }
  if (!ImGui::IsItemActive()) drag_.reset();
  if (ImGui::IsItemActivated()) {
    drag_ = {tool_for_press(grip), workbench.settings().scene, workbench.settings().hologram.plane.position};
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
  // A list stays as its file has it, so the plane that it is measured from moves the other way.
  if (drag_->tool == Tool::kMove && grip == Grip::kSpots) {
    const auto [x, y] = move_model({drag_->plane[0], drag_->plane[1]}, projection, -drag_->pixels * density);
    workbench.edit([&](Settings& settings) { settings.hologram.plane.position = {x, y, drag_->plane[2]}; });
  } else if (drag_->tool == Tool::kMove) {
    const Pair offset = move_model(drag_->before.offset, projection, drag_->pixels * density);
    workbench.edit([&](Settings& settings) { settings.scene.offset = offset; });
  }
}

}  // namespace holosum::viewer::ui
