#include "app/viewer/ui/commands.hpp"

#include "core/io/read/samples.hpp"

namespace holosum::viewer::ui {
namespace {

constexpr ImGuiKeyChord kCtrl = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord kCtrlShift = ImGuiMod_Ctrl | ImGuiMod_Shift;

std::string scene_stem(const Workbench& workbench) {
  const std::filesystem::path& scene = workbench.settings().file.scene;
  return scene.empty() || scene == kSampleScene ? "sample" : scene.stem().string();
}

void ask_to_save(Workbench& workbench, FileDialog& files) {
  files.open(
      {"Save the settings", "Save", true, {".toml"}, scene_stem(workbench) + ".toml", [&workbench](const auto& file) {
         workbench.save_settings(file);
       }});
}

void save(Workbench& workbench, FileDialog& files) {
  // The settings file beside an export says how that was made, and is not to be changed in passing.
  const std::filesystem::path file = workbench.settings_file();
  std::error_code unreadable;
  if (file.empty() || std::filesystem::is_regular_file(std::filesystem::path(file).replace_extension(), unreadable)) {
    ask_to_save(workbench, files);
  } else {
    workbench.save_settings(file);
  }
}

void copy_command_line(Workbench& workbench) {
  ImGui::SetClipboardText(workbench.command_line().c_str());
  workbench.notice = "Copied: " + workbench.command_line();
}

void zoom_interface(Workbench& workbench, double step) {
  workbench.preferences.zoom = std::clamp(workbench.preferences.zoom + step, kLeastZoom, kMostZoom);
}

Command show_views(Arrangement& layout, const char* label, ImGuiKey key, ShownPanels views) {
  return {"View", label, key, [&layout, views] { layout.views = views; }, true, layout.views == views};
}

Command flip(const char* label, ImGuiKey key, bool& on, bool starts_group = false) {
  return {"View", label, key, [&on] { on = !on; }, true, on, starts_group};
}

}  // namespace

void ask_to_export(Workbench& workbench, FileDialog& files, Product product) {
  const bool hologram = product == Product::kHologram;
  std::vector<std::string> formats{".png", ".bmp", ".tif", ".npy", ".mat"};
  if (hologram) formats.emplace_back(".csv");
  files.open({hologram ? "Export the hologram" : "Export the reconstruction", "Export", true, std::move(formats),
              scene_stem(workbench) + (hologram ? "-hologram.png" : "-reconstruction.png"),
              [&workbench, product](const auto& file) { workbench.export_to(product, file); }});
}

std::vector<Command> commands(Workbench& workbench, Arrangement& layout, SettingsPanel& settings, SettingFields& fields,
                              FileDialog& files) {
  History& history = workbench.history;
  const bool can_export = workbench.running_export() == nullptr;
  return {
      {"File", "Open…", kCtrl | ImGuiKey_O, [&] { fields.browse_scenes(); }},
      {"File", "Open the sample", 0, [&] { workbench.open(kSampleScene); }},
      {"File", "Reload", ImGuiKey_F5, [&] { workbench.reload(); }},
      {"File", "Save settings", kCtrl | ImGuiKey_S, [&] { save(workbench, files); }, true, false, true},
      {"File", "Save settings as…", kCtrlShift | ImGuiKey_S, [&] { ask_to_save(workbench, files); }},
      {"File", "Export hologram…", kCtrl | ImGuiKey_E, [&] { ask_to_export(workbench, files, Product::kHologram); },
       can_export, false, true},
      {"File", "Export reconstruction…", kCtrlShift | ImGuiKey_E,
       [&] { ask_to_export(workbench, files, Product::kReconstruction); }, can_export},
      {"File", "Quit", kCtrl | ImGuiKey_Q, [&] { workbench.quit(); }, true, false, true},

      {"Edit", "Undo", kCtrl | ImGuiKey_Z, [&] { history.undo(); }, history.can_undo()},
      {"Edit", "Redo", kCtrlShift | ImGuiKey_Z, [&] { history.redo(); }, history.can_redo()},
      {"", "", kCtrl | ImGuiKey_Y, [&] { history.redo(); }, history.can_redo()},
      {"Edit", "Find a setting", kCtrl | ImGuiKey_F, [&] { settings.focus_search(); }, true, false, true},
      {"Edit", "Copy as command line", kCtrlShift | ImGuiKey_C, [&] { copy_command_line(workbench); }},
      {"Edit", "Stop summing", ImGuiKey_Escape, [&] { workbench.stop(); },
       !workbench.is_answered() || workbench.results().activity == Activity::kOptimising},

      show_views(layout, "All views", ImGuiKey_1, ShownPanels::kAll),
      show_views(layout, "Scene only", ImGuiKey_2, ShownPanels::kScene),
      show_views(layout, "Hologram only", ImGuiKey_3, ShownPanels::kHologram),
      show_views(layout, "Reconstruction only", ImGuiKey_4, ShownPanels::kReconstruction),
      flip("Reconstruction among all views", ImGuiKey_R, layout.reconstruction, true),
      flip("Device panel", ImGuiKey_G, layout.device),
      flip("Tiles on the hologram", ImGuiKey_T, layout.tiles),
      flip("SLM output", ImGuiKey_F11, workbench.slm.on),
      {"View", "Larger interface", kCtrl | ImGuiKey_Equal, [&] { zoom_interface(workbench, 0.125); }, true, false,
       true},
      {"View", "Smaller interface", kCtrl | ImGuiKey_Minus, [&] { zoom_interface(workbench, -0.125); }},
  };
}

}  // namespace holosum::viewer::ui
