#include "app/viewer/ui/reconstruction_panel.hpp"

#include <fmt/format.h>

#include "app/viewer/model/focus.hpp"
#include "app/viewer/model/numbers.hpp"
#include "app/viewer/ui/spot_overlay.hpp"

namespace holosum::viewer::ui {
namespace {

constexpr double kMillimetre = 1e-3;

double to_ten_micrometres(double metres) { return snap(metres, 0.01, Quantity::kLength, "mm"); }

void set_focus(Workbench& workbench, double focus) {
  workbench.edit([&](Settings& settings) { settings.reconstruction.focus = {to_ten_micrometres(focus)}; });
}

bool has_eye(const Workbench& workbench) { return workbench.settings().reconstruction.has_eye(); }

/// A line through the values, with `low` at the bottom.
void plot_line(std::span<const float> values, float low, float high, Rect plot) {
  if (low == high) return;
  const Rect inside = plot.inset(em(0.25F));
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->AddRectFilled(plot.min, plot.max, colour::faded(colour::kPanel, 0.85F), em(0.25F));
  for (size_t i = 0; i < values.size(); ++i) {
    const ImVec2 share(static_cast<float>(i) / static_cast<float>(values.size() - 1),
                       (high - values[i]) / (high - low));
    list->PathLineTo(inside.min + inside.size() * share);
  }
  list->PathStroke(colour::kAccent, 0, em(0.08F));
}

/// The latest figures, over a shape's profile or else the PSNR by step.
void draw_score(const Results& results, Rect canvas) {
  const std::vector<float>& steps = results.psnr_by_step;
  if (steps.empty()) return;
  const ImVec2 corner = canvas.inset(em(0.4F)).min + ImVec2(0, results.averaged_frames > 1 ? em(1.6F) : 0);
  const std::optional<PictureScore>& score = results.score;
  draw_badge(corner, {0, 0},
             !score ? fmt::format("{:.1f} dB at step {}", steps.back(), steps.size() - 1)
             : score->ripple
                 ? fmt::format("{:.1f}% of ripple, {:.0f}% of the light", 100 * *score->ripple, 100 * score->light)
                 : fmt::format("{:.1f} dB, {:.0f}% of the light", score->psnr, 100 * score->light));
  const ImVec2 top = corner + ImVec2(0, em(1.6F));
  if (score && !results.profile.empty()) return plot_line(results.profile, 0, 1, {top, top + ImVec2(em(11), em(4))});
  const auto [low, high] = std::ranges::minmax(steps);
  plot_line(steps, low, high, {top, top + ImVec2(em(5), em(2))});
}

void draw_controls(Workbench& workbench) {
  const bool eye = has_eye(workbench);
  const Results& results = workbench.results();
  const bool behind_lens = geometry_of(workbench.settings().hologram).traits().is_far_field;
  ImGui::BeginDisabled(behind_lens && !eye);
  if (toggle("Eye", eye,
             behind_lens ? "An eye does not look behind a Fourier lens"
                         : "Look through a pupil, which can be moved to see parallax")) {
    workbench.edit([&](Settings& settings) {
      settings.reconstruction.pupil = eye ? std::nullopt : std::optional(Pupil{}.diameter);
      settings.reconstruction.eye.reset();
      settings.reconstruction.further_eyes.clear();
      settings.reconstruction.eyepiece.reset();
      settings.reconstruction.field_of_view.reset();
      settings.reconstruction.look_at = {};
    });
  }
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!results.can_average);
  workbench.wanted.average ^=
      toggle("Average", workbench.wanted.average && results.can_average,
             !results.can_average ? "There is only one frame to show. Set Frames for more."
                                  : "While nothing changes, add frames with new random phases, as a modulator that "
                                    "cycles through them would. Turn it off to see one frame's own speckle.");
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!results.has_target);
  workbench.wanted.target ^= toggle("Target", workbench.wanted.target && results.has_target,
                                    results.has_target ? "Show the picture that the optimiser aims for, beside this one"
                                                       : "Only a model that is optimised has a target");
  ImGui::EndDisabled();
  const float width = std::min(em(8), room_on_line());
  if (width < em(4)) return;
  constexpr double kDarkest = -4;
  constexpr double kBrightest = 6;
  align_right(width);
  ImGui::SetNextItemWidth(width);
  ImGui::SliderScalar("##exposure", ImGuiDataType_Double, &workbench.wanted.exposure, &kDarkest, &kBrightest,
                      "%+.1f EV", ImGuiSliderFlags_AlwaysClamp);
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) workbench.wanted.exposure = 0;
  tooltip("The exposure of this view, in stops. Right-click to reset it.");
}

void draw_focus_slider(Workbench& workbench, Rect box) {
  const Pane region("focus", box, 0, {em(0.6F), em(0.3F)});
  const Settings& settings = workbench.settings();
  const Sketch* sketch = workbench.results().sketch.get();
  const auto [least, most] = focus_range(settings, sketch);
  const Pair range{least / kMillimetre, most / kMillimetre};
  double focus = flip_to_side(settings, z_in_focus(settings, sketch).value_or(0)) / kMillimetre;

  ImGui::AlignTextToFramePadding();
  text("Focus", colour::kDim);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-button_width("Centre") - ImGui::GetStyle().ItemSpacing.x);
  if (ImGui::SliderScalar("##focus", ImGuiDataType_Double, &focus, range.data(), &range[1], "%.2f mm") &&
      std::isfinite(focus)) {
    set_focus(workbench, focus * kMillimetre);
  }
  mark("focus slider");
  tooltip(fmt::format("The distance in focus, from the {}. Click the picture to focus on what is there.",
                      geometry_of(settings.hologram).traits().origin),
          "Ctrl+click to type.");
  ImGui::SameLine();
  if (toggle("Centre", settings.reconstruction.focus.empty(), "Keep the middle of what is seen in focus")) {
    workbench.edit([](Settings& changed) { changed.reconstruction.focus.clear(); });
  }
}

/// The hologram as the eye faces it, or an eyepiece's eye box, with the pupil to drag about.
void draw_pupil_pad(Workbench& workbench, Rect canvas, Pair hologram) {
  const ImVec2 size(em(7.5F), em(5));
  ImGui::SetCursorScreenPos({canvas.max.x - size.x - em(0.4F), canvas.min.y + em(0.4F)});
  ImGui::InvisibleButton("pupil", size);
  mark("pupil pad");
  tooltip("The pupil in front of the hologram. Drag to move it, and scroll to change its size.");
  const Rect pad = last_item();
  const double scale = 0.8 * std::min(size.x / hologram[0], size.y / hologram[1]);

  const ReconstructionSettings before = workbench.settings().reconstruction;
  Pupil pupil{before.pupil.value_or(Pupil{}.diameter), before.eye.value_or(Triple{})};
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActive()) {
    const ImVec2 mouse = io.MousePos - pad.centre();
    pupil.centre[0] = to_ten_micrometres(std::clamp(mouse.x, -size.x / 2, size.x / 2) / scale);
    pupil.centre[1] = to_ten_micrometres(-std::clamp(mouse.y, -size.y / 2, size.y / 2) / scale);
    workbench.edit([&](Settings& settings) { settings.reconstruction.eye = pupil.centre; });
  } else if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    pupil.diameter = to_ten_micrometres(std::clamp(pupil.diameter * std::exp2(io.MouseWheel / 4), 1e-4, 1.0));
    workbench.edit([&](Settings& settings) { settings.reconstruction.pupil = pupil.diameter; });
  }

  const auto place = [&](double x, double y) { return pad.centre() + ImVec2(x * scale, -y * scale); };
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->PushClipRect(pad.min, pad.max, true);
  list->AddRectFilled(pad.min, pad.max, colour::faded(colour::kPanel, 0.85F), em(0.25F));
  list->AddRect(place(-hologram[0] / 2, hologram[1] / 2), place(hologram[0] / 2, -hologram[1] / 2), colour::kDim);
  const ImVec2 centre = place(pupil.centre[0], pupil.centre[1]);
  const float radius = std::clamp(static_cast<float>(pupil.diameter / 2 * scale), em(0.15F), 2 * size.x);
  list->AddCircleFilled(centre, radius, colour::faded(colour::kWarning, 0.25F));
  list->AddCircle(centre, radius, colour::kWarning, 0, em(0.08F));
  list->PopClipRect();
  draw_badge({pad.max.x, pad.max.y + em(0.2F)}, {1, 0}, readable(pupil.diameter, Quantity::kLength) + " pupil",
             colour::kDim);
}

}  // namespace

void ReconstructionPanel::draw(Workbench& workbench, Rect box) {
  const Panel panel("Reconstruction", box);
  draw_controls(workbench);
  Rect canvas = panel.body();
  const Rect footer = canvas.cut_bottom(ImGui::GetFrameHeight() + 2 * em(0.3F));
  if (workbench.wanted.target && workbench.results().has_target) {
    const ImVec2 size = canvas.size();
    draw_target(workbench,
                size.x > 2 * size.y ? canvas.cut_left(size.x / 2, em(0.2F)) : canvas.cut_top(size.y / 2, em(0.2F)));
  }
  draw_picture(workbench, canvas);
  draw_focus_slider(workbench, footer);
}

void ReconstructionPanel::draw_target(Workbench& workbench, Rect canvas) {
  const Pane region("target canvas", canvas);
  target_.draw("target", workbench.board().target, canvas, false);
  draw_badge(canvas.inset(em(0.4F)).min, {0, 0}, "Target", colour::kDim);
}

void ReconstructionPanel::draw_picture(Workbench& workbench, Rect canvas) {
  const Pane region("canvas", canvas);
  const Results& results = workbench.results();
  const std::string& error = results.reconstruction_error;
  const bool stale = !results.error.empty() || !error.empty() || results.activity == Activity::kStopped;
  using Holds = gl::PictureTexture::Holds;
  const std::optional<PictureView::Framing> framing = framing_of(workbench.settings(), canvas);
  view_.set_holds((results.sketch ? results.sketch->is_sparse() : framing.has_value()) ? Holds::kPoints
                                                                                       : Holds::kLight);
  const auto pointer = view_.draw("reconstruction", workbench.board().reconstruction, canvas, stale, framing);
  const gl::PictureTexture& texture = view_.texture();
  if (!error.empty()) {
    draw_message(canvas, error);
  } else if (texture.empty()) {
    draw_message(canvas, workbench.is_answered() ? "No reconstruction" : "Waiting for the first hologram…");
  }
  if (texture.empty()) return;

  if (pointer.clicked) focus_on(workbench, *pointer.over);
  if (results.averaged_frames > 1) {
    draw_badge(canvas.inset(em(0.4F)).min, {0, 0}, fmt::format("Mean of {} frames", results.averaged_frames),
               colour::kDim);
  }
  draw_score(results, canvas);
  view_.draw_scale_bar(texture.pitch()[0], Quantity::kLength);
  draw_spots(workbench, view_, pointer, canvas);
  if (framing) return follow_framing(workbench, view_, pointer, canvas);
  view_.draw_zoom_buttons();
  if (has_eye(workbench)) {
    Pair box{texture.size()[0] * texture.pitch()[0], texture.size()[1] * texture.pitch()[1]};
    if (const Settings& settings = workbench.settings(); settings.reconstruction.eyepiece) {
      const double scale = *settings.reconstruction.eyepiece * settings.hologram.wavelengths.front();
      box = {scale / settings.hologram.pitch[0], scale / settings.hologram.pitch[1]};
    }
    draw_pupil_pad(workbench, canvas, box);
  }
}

void ReconstructionPanel::focus_on(Workbench& workbench, Pair pixel) const {
  const Sketch* sketch = workbench.results().sketch.get();
  if (sketch == nullptr) return;
  const Pair at = view_.to_metres(pixel);
  const double reach =
      std::max(view_.texture().pitch()[0] * std::max(16.0, em(2) / view_.zoom()), 2 * sketch->figures.resolution[0]);
  if (const std::optional<double> focus = focus_at(workbench.settings(), *sketch, at, reach)) {
    set_focus(workbench, *focus);
  } else {
    workbench.notice = "There is nothing to focus on there";
  }
}

}  // namespace holosum::viewer::ui
