#pragma once

#include <set>

#include "app/viewer/ui/file_dialog.hpp"
#include "app/viewer/ui/number_field.hpp"
#include "core/io/settings/presets.hpp"

namespace holosum::viewer::ui {

/// "Band limit" for band-limit.
std::string label_of(const Setting& setting);

/// Starts a row of the settings panel, and returns the width that is left for its control.
float begin_row(std::string_view label, std::string_view help, std::string_view footnote = {},
                ImU32 ink = colour::kDim);

/// Editors made from the table of settings, so that a new setting needs no code here.
class SettingFields {
 public:
  SettingFields(Workbench& workbench, FileDialog& files) : workbench_(&workbench), files_(&files) {}

  /// The label and the editor.
  void draw_row(const Setting& setting);
  /// Only the editor, which may take several lines. `unused` is why it changes nothing, if that is so.
  void draw(const Setting& setting, float width, std::string_view unused = {});

  /// Has the user pick a scene or a settings file.
  void browse_scenes();
  /// Has the user pick a preset of their own, and applies it.
  void browse_presets(PresetKind kind);

 private:
  void browse_for(const Setting& setting);
  void draw_switch(const Setting& setting);
  void draw_words(const Setting& setting, float width);
  void draw_numbers(const Setting& setting, float width);
  void draw_count_buttons(const Setting& setting, std::vector<double> numbers);
  void draw_text_field(const Setting& setting, float width);
  void draw_path(const Setting& setting, float width);
  [[nodiscard]] std::vector<double> shown_numbers(const Setting& setting) const;
  void set(const Setting& setting, const SettingValue& value);

  Workbench* workbench_;
  FileDialog* files_;
  NumberField number_;
  std::set<std::string_view> split_;  ///< Settings whose equal numbers the user wants a field each for.
};

}  // namespace holosum::viewer::ui
