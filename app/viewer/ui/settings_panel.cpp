#include "app/viewer/ui/settings_panel.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>

#include "app/viewer/gl/window.hpp"
#include "app/viewer/model/relevance.hpp"
#include "core/io/read/samples.hpp"
#include "core/settings/text.hpp"

namespace holosum::viewer::ui {
namespace {

struct Group {
  SettingGroup group;
  bool starts_open;
};

constexpr std::array kGroups{Group{SettingGroup::kFile, true},
                             Group{SettingGroup::kHologram, true},
                             Group{SettingGroup::kScene, true},
                             Group{SettingGroup::kEncoding, true},
                             Group{SettingGroup::kCalibration, false},
                             Group{SettingGroup::kBench, false},
                             Group{SettingGroup::kReconstruction, false},
                             Group{SettingGroup::kPlane, false},
                             Group{SettingGroup::kEngine, false}};

/// The settings are a preset's if applying it would change nothing.
bool matches(const Settings& settings, PresetKind kind, const Preset& preset) {
  Settings applied = settings;
  apply_preset(applied, kind, preset.name);
  return applied == settings;
}

void draw_presets(Workbench& workbench, SettingFields& fields, PresetKind kind, const char* label,
                  std::string_view help) {
  const auto all = presets(kind);
  const auto current =
      std::ranges::find_if(all, [&](auto& preset) { return matches(workbench.settings(), kind, preset); });
  if (!dropdown(label, current != all.end() ? current->title : "custom", begin_row(label, help))) return;
  for (const Preset& preset : all) {
    if (!option(preset.title, current != all.end() && &*current == &preset)) continue;
    workbench.edit([&](Settings& settings) { apply_preset(settings, kind, preset.name); });
  }
  ImGui::Separator();
  if (option("From a file…")) fields.browse_presets(kind);
  ImGui::EndCombo();
}

void draw_group(const Workbench& workbench, SettingFields& fields, SettingGroup group) {
  std::vector<const Setting*> rare;
  bool any_common = false;
  for (const Setting& setting : all_settings()) {
    if (setting.group != group) continue;
    if (!is_prominent(setting, workbench.settings())) {
      rare.push_back(&setting);
    } else {
      fields.draw_row(setting);
      any_common = true;
    }
  }
  ImGui::PushID(static_cast<int>(group));
  const bool unfolded = !rare.empty() && (!any_common || section("More", false, true));
  ImGui::PopID();
  if (!unfolded) return;
  for (const Setting* setting : rare) fields.draw_row(*setting);
}

void draw_slm_output(Workbench& workbench, const std::vector<std::string>& warnings) {
  begin_row("Show", "A second window whose pixels are exactly the frame's levels.", "F11");
  ImGui::Checkbox("##slm", &workbench.slm.on);

  constexpr std::string_view kWindow = "In a window";
  std::string& chosen = workbench.preferences.monitor;
  const float width = begin_row("Monitor", "The modulator, as the desktop names it. The frames fill its screen.");
  if (dropdown("Monitor", chosen.empty() ? kWindow : chosen, width)) {
    if (option(kWindow, chosen.empty())) chosen.clear();
    for (const gl::DisplayMonitor& monitor : gl::monitors()) {
      if (option(fmt::format("{}, {} × {}", monitor.name, monitor.size[0], monitor.size[1]), monitor.name == chosen)) {
        chosen = monitor.name;
      }
    }
    ImGui::EndCombo();
  }

  constexpr double kSlowest = 0.1;
  constexpr double kFastest = 240;
  ImGui::SetNextItemWidth(begin_row("Rate",
                                    "How fast several frames or channels follow one another, up to the "
                                    "monitor's refresh rate. Ctrl+click to type."));
  ImGui::SliderScalar("##rate", ImGuiDataType_Double, &workbench.slm.images_per_second, &kSlowest, &kFastest,
                      "%.1f images/s", ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
  for (const std::string& warning : warnings) wrapped(warning, colour::kWarning);
}

}  // namespace

void SettingsPanel::draw(Workbench& workbench, SettingFields& fields, const std::vector<std::string>& slm_warnings,
                         Rect box) {
  const Panel panel("Settings", box);
  if (std::exchange(focus_search_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::InputTextWithHint("##search", "Find a setting", &search_,
                           ImGuiInputTextFlags_EscapeClearsAll | ImGuiInputTextFlags_AutoSelectAll);
  mark("search");

  const Pane list("list", panel.body(), 0, {em(0.6F), em(0.1F)}, true);
  if (!search_.empty()) {
    draw_matches(fields);
    return;
  }
  for (const auto [group, starts_open] : kGroups) {
    ImGui::Separator();
    if (!section(title(group), starts_open)) continue;
    if (group == SettingGroup::kHologram) {
      draw_presets(workbench, fields, PresetKind::kSlm, "Modulator",
                   "Sets the size, the pitch and the bits to a device's.");
      draw_presets(workbench, fields, PresetKind::kLaser, "Laser", "Sets the wavelengths.");
    }
    if (const auto& sketch = workbench.results().sketch; group == SettingGroup::kScene && sketch &&
                                                         sketch->is_physical() &&
                                                         !is_built_in(workbench.settings().file.scene)) {
      const SmallText small;
      wrapped("This scene is in physical units, and is summed as it stands. To place it, set Units to model.",
              colour::kWarning);
    }
    if (group == SettingGroup::kBench) bench_.draw(workbench.settings(), workbench.wanted.reloads);
    draw_group(workbench, fields, group);
  }
  ImGui::Separator();
  if (section("SLM output", false)) draw_slm_output(workbench, slm_warnings);
}

void SettingsPanel::draw_matches(SettingFields& fields) const {
  const std::string wanted = typed::keyword(search_);
  bool any = false;
  for (const Setting& setting : all_settings()) {
    const std::string about = typed::keyword(fmt::format("{} {} {}", setting.name, label_of(setting), setting.help));
    if (setting.group == SettingGroup::kRecorded || about.find(wanted) == std::string::npos) continue;
    fields.draw_row(setting);
    any = true;
  }
  if (!any) text("No setting matches.", colour::kDim);
}

}  // namespace holosum::viewer::ui
