// The pieces that panels are made of. Whatever may hold a user's text takes it as text, never as a format or as a
// Dear ImGui label, in which "%" and "##" mean something.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "app/viewer/ui/theme.hpp"
#include "core/settings/quantity.hpp"

namespace holosum::viewer::ui {

struct Rect {
  ImVec2 min, max;

  [[nodiscard]] ImVec2 size() const { return max - min; }
  [[nodiscard]] ImVec2 centre() const { return (min + max) / 2; }
  [[nodiscard]] Rect inset(float margin) const { return {min + ImVec2(margin, margin), max - ImVec2(margin, margin)}; }

  /// Each takes a strip off this box, and `gap` after it.
  Rect cut_left(float width, float gap = 0);
  Rect cut_top(float height, float gap = 0);
  Rect cut_bottom(float height, float gap = 0);
};

/// Where the named controls were in the latest frame, so that a test can aim real mouse events at them.
using Landmarks = std::map<std::string, Rect, std::less<>>;
/// Records the last item in the Landmarks that ImGuiIO::UserData points to.
void mark(std::string_view name);

Rect last_item();

/// A region of the window, with its own clipping and scrolling, until the end of the scope.
class Pane {
 public:
  Pane(const char* id, Rect box, ImU32 background = 0, ImVec2 padding = {}, bool scrolls = false);
  Pane(const Pane&) = delete;
  Pane& operator=(const Pane&) = delete;
  ~Pane() { ImGui::EndChild(); }
};

/// A card with a title. The cursor is left beside the title, for a row of controls.
class Panel : Pane {
 public:
  Panel(const char* title, Rect box);
  /// What is below that row.
  [[nodiscard]] Rect body() const { return body_; }

 private:
  Rect body_;
};

/// Smaller text until the end of the scope.
class SmallText {
 public:
  SmallText() { ImGui::PushFont(nullptr, 0.88F * kTextHeight); }
  SmallText(const SmallText&) = delete;
  SmallText& operator=(const SmallText&) = delete;
  ~SmallText() { ImGui::PopFont(); }
};

/// describe_quantity(), with the signs that a window has and a terminal may not.
std::string readable(double value, Quantity quantity);

void text(std::string_view words, ImU32 ink = colour::kText);
void bold(std::string_view words, ImU32 ink = colour::kText);
void wrapped(std::string_view words, ImU32 ink = colour::kText);
float width_of(std::string_view words);
/// For the last item.
void tooltip(std::string_view words, std::string_view footnote = {});
/// A name on the left and its value on the right.
void fact(std::string_view name, std::string_view value, std::string_view help = {}, ImU32 ink = colour::kText);
/// What is left after the last item.
float room_on_line();
/// Moves along the line, so that `width` more ends at the right edge.
void align_right(float width);

// These draw over whatever is there, and are no items.
/// One line, cut short with an ellipsis if it does not fit.
void draw_text(Rect box, std::string_view words, ImU32 ink, ImDrawList* list = ImGui::GetWindowDrawList());
/// Text on a dark plate. `anchor` is the point of the plate that lies `at`, from (0, 0) to (1, 1).
void draw_badge(ImVec2 at, ImVec2 anchor, std::string_view words, ImU32 ink = colour::kText);
void draw_message(Rect box, std::string_view words);

// A button's label is the program's own text, and its landmark.
bool button(const char* label, std::string_view help = {});
bool primary_button(const char* label);
bool toggle(const char* label, bool on, std::string_view help);
float button_width(std::string_view label);
/// Returns whether `chosen` changed.
bool segmented(std::span<const char* const> labels, int& chosen);
template <class Enum>
bool segmented(std::span<const char* const> labels, Enum& chosen) {
  int index = static_cast<int>(chosen);
  const bool changed = segmented(labels, index);
  chosen = static_cast<Enum>(index);
  return changed;
}

/// If it returns true, add option()s and call ImGui::EndCombo().
bool dropdown(const std::string& name, std::string_view shown, float width);
bool option(std::string_view words, bool selected = false, ImGuiSelectableFlags flags = 0);
/// A heading that folds. Returns whether it is open.
bool section(std::string_view title, bool starts_open, bool minor = false);

/// A dialog in the middle of the window, for as long as it is called. If it returns true, call end_dialog().
bool begin_dialog(std::string_view title, ImVec2 size);
void end_dialog(bool close);

}  // namespace holosum::viewer::ui
