#include "app/viewer/ui/number_field.hpp"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "app/viewer/model/numbers.hpp"
#include "core/base/error.hpp"

namespace holosum::viewer::ui {
namespace {

std::string_view unit_sign(const Setting& setting) {
  if (setting.name == "size") return "px";
  if (setting.unit == "um") return "µm";
  return setting.unit == "deg" ? "°" : setting.unit;
}

void draw_unit(std::string_view unit, float number_width) {
  const SmallText small;
  Rect box = last_item();
  const float number_end = box.min.x + ImGui::GetStyle().FramePadding.x + number_width;
  box.min.x = std::max(number_end + 1, box.max.x - width_of(unit) - em(0.3F));
  if (width_of(unit) <= box.size().x) draw_text(box, unit, colour::kDim);
}

}  // namespace

std::optional<double> NumberField::draw(Workbench& workbench, const Setting& setting, double value, float width) {
  const std::string shown = show_number(setting, value);
  std::string typed = shown;
  ImGui::SetNextItemWidth(width);
  ImGui::InputText("##number", &typed, ImGuiInputTextFlags_AutoSelectAll);
  if (!ImGui::IsItemActive()) {
    draw_unit(unit_sign(setting), width_of(shown));
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  }
  if (const std::optional<double> dragged = drag(setting, value)) return dragged;
  if (!ImGui::IsItemDeactivatedAfterEdit() || typed == shown) return std::nullopt;
  try {
    return read_number(setting, typed);
  } catch (const InputError& failure) {
    workbench.error = failure.what();
    return std::nullopt;
  }
}

// A press starts typing. If the mouse then moves before it is released, the drag takes the active item away from the
// text box, so that nothing else reacts to the mouse and the whole drag is one step to undo.
std::optional<double> NumberField::drag(const Setting& setting, double value) {
  const ImGuiID id = ImGui::GetItemID();
  if (ImGui::IsItemActivated() && ImGui::IsItemClicked()) {
    *this = {};
    pressed_ = id;
    start_ = value;
  }
  if (pressed_ != id) return std::nullopt;
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
    if (dragging_) ImGui::ClearActiveID();
    *this = {};
    return std::nullopt;
  }
  const ImGuiID drag_id = ImGui::GetID("drag");
  const ImGuiIO& io = ImGui::GetIO();
  pixels_ += io.MouseDelta.x / ImGui::GetStyle().FontScaleDpi;
  if (!dragging_) {
    if (!ImGui::IsMouseDragging(ImGuiMouseButton_Left)) return std::nullopt;
    dragging_ = true;
    ImGui::SetActiveID(drag_id, ImGui::GetCurrentWindow());
  }
  ImGui::KeepAliveID(drag_id);
  ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (io.KeyShift != fine_) {
    fine_ = io.KeyShift;
    start_ = value;
    pixels_ = 0;
  }
  return drag_number(setting, start_, pixels_, fine_);
}

}  // namespace holosum::viewer::ui
