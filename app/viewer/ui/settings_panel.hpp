#pragma once

#include "app/viewer/ui/bench_picture.hpp"
#include "app/viewer/ui/setting_fields.hpp"

namespace holosum::viewer::ui {

/// Every setting, by group, with the rarely used ones folded away; the presets; and the SLM's window.
class SettingsPanel {
 public:
  void draw(Workbench& workbench, SettingFields& fields, const std::vector<std::string>& slm_warnings, Rect box);
  void focus_search() { focus_search_ = true; }

 private:
  void draw_matches(SettingFields& fields) const;

  BenchPicture bench_;
  std::string search_;
  bool focus_search_ = false;
};

}  // namespace holosum::viewer::ui
