#include "app/viewer/ui/widgets.hpp"

#include <algorithm>
#include <cmath>

namespace holosum::viewer::ui {
namespace {

using namespace colour;

ImVec2 size_of(std::string_view words, float wrap = -1) {
  return words.empty() ? ImVec2() : ImGui::CalcTextSize(words.data(), words.data() + words.size(), false, wrap);
}

ImVec2 whole(ImVec2 point) { return {std::round(point.x), std::round(point.y)}; }

void draw_chevron(ImDrawList* list, ImVec2 centre, bool down) {
  const float arm = em(0.22F);
  const ImVec2 tip = down ? ImVec2(0, arm / 2) : ImVec2(arm / 2, 0);
  const ImVec2 across = down ? ImVec2(arm, 0) : ImVec2(0, arm);
  for (const ImVec2 point : {centre - tip - across, centre + tip, centre - tip + across}) list->PathLineTo(point);
  list->PathStroke(kDim, 0, em() / 12);
}

bool tinted_button(const char* label, ImU32 face, ImU32 hovered, ImU32 ink) {
  ImGui::PushStyleColor(ImGuiCol_Button, face);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, hovered);
  ImGui::PushStyleColor(ImGuiCol_ButtonActive, hovered);
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  const bool pressed = button(label);
  ImGui::PopStyleColor(4);
  return pressed;
}

}  // namespace

Rect Rect::cut_left(float width, float gap) {
  const Rect strip{min, {min.x + std::round(width), max.y}};
  min.x = strip.max.x + gap;
  return strip;
}

Rect Rect::cut_top(float height, float gap) {
  const Rect strip{min, {max.x, min.y + std::round(height)}};
  min.y = strip.max.y + gap;
  return strip;
}

Rect Rect::cut_bottom(float height, float gap) {
  const Rect strip{{min.x, max.y - std::round(height)}, max};
  max.y = strip.min.y - gap;
  return strip;
}

Rect last_item() { return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}; }

void mark(std::string_view name) {
  if (ImGui::IsItemVisible()) static_cast<Landmarks*>(ImGui::GetIO().UserData)->emplace(name, last_item());
}

Pane::Pane(const char* id, Rect box, ImU32 background, ImVec2 padding, bool scrolls) {
  ImGui::SetCursorScreenPos(box.min);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, background);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::BeginChild(id, {std::max(1.0F, box.size().x), std::max(1.0F, box.size().y)},
                    ImGuiChildFlags_AlwaysUseWindowPadding,
                    scrolls ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

Panel::Panel(const char* title, Rect box) : Pane(title, box, kPanel, {em(0.6F), em(0.3F)}), body_(box) {
  body_.cut_top(ImGui::GetFrameHeight() + 2 * em(0.3F));
  ImGui::AlignTextToFramePadding();
  bold(title);
  ImGui::SameLine(0, em(0.8F));
}

std::string readable(double value, Quantity quantity) {
  std::string words = describe_quantity(value, quantity);
  if (const size_t micro = words.find(" u"); micro != std::string::npos) words.replace(micro, 2, " µ");
  if (const size_t degrees = words.find(" deg"); degrees != std::string::npos) words.replace(degrees, 4, "°");
  return words;
}

void text(std::string_view words, ImU32 ink) {
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  ImGui::TextUnformatted(words.data(), words.data() + words.size());
  ImGui::PopStyleColor();
}

void bold(std::string_view words, ImU32 ink) {
  ImGui::PushFont(bold_font(), 0);
  text(words, ink);
  ImGui::PopFont();
}

void wrapped(std::string_view words, ImU32 ink) {
  ImGui::PushTextWrapPos();
  text(words, ink);
  ImGui::PopTextWrapPos();
}

float width_of(std::string_view words) { return size_of(words).x; }

void tooltip(std::string_view words, std::string_view footnote) {
  if (words.empty() || ImGui::IsAnyItemActive() || !ImGui::BeginItemTooltip()) return;
  ImGui::PushTextWrapPos(em(22));
  text(words);
  if (!footnote.empty()) text(footnote, kDim);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void fact(std::string_view name, std::string_view value, std::string_view help, ImU32 ink) {
  ImGui::BeginGroup();
  text(name, kDim);
  align_right(width_of(value));
  text(value, ink);
  ImGui::EndGroup();
  tooltip(help);
}

float room_on_line() {
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  return right - last_item().max.x - ImGui::GetStyle().ItemSpacing.x;
}

void align_right(float width) {
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(0.0F, ImGui::GetContentRegionAvail().x - width));
}

void draw_text(Rect box, std::string_view words, ImU32 ink, ImDrawList* list) {
  if (words.empty() || box.size().x < em(0.2F)) return;
  std::string line(words);
  if (width_of(words) > box.size().x + 1) {
    const char* end = nullptr;
    ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), box.size().x - width_of("…"), 0, line.c_str(), nullptr, &end);
    line = line.substr(0, end - line.c_str()) + "…";
  }
  list->AddText(whole({box.min.x, box.centre().y - ImGui::GetFontSize() / 2}), ImGui::GetColorU32(ink), line.c_str());
}

void draw_badge(ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 ink) {
  const SmallText small;
  const ImVec2 padding(em(0.4F), em(0.15F));
  const ImVec2 size = size_of(words) + padding * 2;
  const ImVec2 corner = whole(at - size * anchor);
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, faded(kCanvas, 0.8F), em(0.25F));
  draw_text({corner + padding, corner + size - ImVec2(0, padding.y)}, words, ink);
}

void draw_message(Rect box, std::string_view words) {
  const float wrap = std::min(0.8F * box.size().x, em(24));
  ImGui::GetWindowDrawList()->AddText(nullptr, 0, whole(box.centre() - size_of(words, wrap) / 2), kDim, words.data(),
                                      words.data() + words.size(), wrap);
}

bool button(const char* label, std::string_view help) {
  const bool pressed = ImGui::Button(label);
  mark(label);
  tooltip(help);
  return pressed;
}

bool primary_button(const char* label) { return tinted_button(label, kAccent, IM_COL32(112, 232, 186, 255), kCanvas); }

bool toggle(const char* label, bool on, std::string_view help) {
  const bool pressed = on ? tinted_button(label, faded(kAccent, 0.18F), faded(kAccent, 0.28F), kAccent)
                          : tinted_button(label, kField, kHovered, kDim);
  tooltip(help);
  return pressed;
}

float button_width(std::string_view label) { return width_of(label) + 2 * ImGui::GetStyle().FramePadding.x; }

bool segmented(std::span<const char* const> labels, int& chosen) {
  float width = 0;
  for (const char* label : labels) width += button_width(label);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(width, ImGui::GetFrameHeight()),
                                            ImGui::GetColorU32(kField), ImGui::GetStyle().FrameRounding);
  const int before = chosen;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (i > 0) ImGui::SameLine(0, 0);
    const bool on = i == before;
    if (tinted_button(labels[i], on ? kPressed : 0, on ? kPressed : kHovered, on ? kText : kDim)) chosen = i;
  }
  return chosen != before;
}

bool dropdown(const std::string& name, std::string_view shown, float width) {
  ImDrawList* list = ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const Rect box{corner, corner + ImVec2(width, ImGui::GetFrameHeight())};
  ImGui::SetNextItemWidth(width);
  const bool open =
      ImGui::BeginCombo(("##" + name).c_str(), nullptr, ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
  if (!open) mark(name);
  if (open && ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  draw_text({corner + ImVec2(ImGui::GetStyle().FramePadding.x, 0), box.max - ImVec2(em(1.2F), 0)}, shown, kText, list);
  draw_chevron(list, {box.max.x - em(0.7F), box.centre().y}, true);
  return open;
}

bool option(std::string_view words, bool selected, ImGuiSelectableFlags flags) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(std::max(width_of(words), ImGui::GetContentRegionAvail().x), em(1.15F));
  ImGui::PushID(words.data(), words.data() + words.size());
  const bool pressed = ImGui::Selectable("", selected, flags, size);
  ImGui::PopID();
  mark(words);
  draw_text({corner, corner + size}, words, kText);
  return pressed;
}

bool section(std::string_view title, bool starts_open, bool minor) {
  const std::string name(title);
  ImGuiStorage* storage = ImGui::GetStateStorage();
  const ImGuiID id = ImGui::GetID(name.c_str());
  const ImVec2 size(std::max(1.0F, ImGui::GetContentRegionAvail().x), em(minor ? 1.1F : 1.5F));
  if (ImGui::InvisibleButton(name.c_str(), size)) storage->SetBool(id, !storage->GetBool(id, starts_open));
  mark(name + " section");
  const bool open = storage->GetBool(id, starts_open);

  Rect box = last_item();
  draw_chevron(ImGui::GetWindowDrawList(), box.cut_left(em(0.6F), em(0.3F)).centre(), open);
  ImGui::PushFont(minor ? nullptr : bold_font(), 0);
  draw_text(box, title, ImGui::IsItemHovered() ? kAccent : minor ? kDim : kText);
  ImGui::PopFont();
  return open;
}

bool begin_dialog(std::string_view title, ImVec2 size) {
  const std::string name(title);
  if (!ImGui::IsPopupOpen(name.c_str())) ImGui::OpenPopup(name.c_str());
  const ImVec2 room = ImGui::GetMainViewport()->Size;
  ImGui::SetNextWindowPos(room / 2, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(size.x, 0.95F * room.x), std::min(size.y, 0.95F * room.y)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(), em(0.8F)});
  const bool open =
      ImGui::BeginPopupModal(name.c_str(), nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (open) {
    bold(title);
    ImGui::Spacing();
  }
  return open;
}

void end_dialog(bool close) {
  if (close) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace holosum::viewer::ui
