#include "app/viewer/ui/commands.hpp"

#include "core/io/read/samples.hpp"

namespace holosum::viewer::ui {
namespace {

constexpr ImGuiKeyChord kCtrl = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord kCtrlShift = ImGuiMod_Ctrl | ImGuiMod_Shift;

std::string scene_stem(const Workbench& workbench) {
  const std::filesystem::path& scene = workbench.settings().file.scene;
  if (scene.empty() || scene == kSampleScene) return "sample";
  return is_built_in(scene) ? scene.string().substr(scene.string().find(':') + 1) : scene.stem().string();
}

void ask_to_save(Workbench& workbench, FileDialog& files, bool then_quit = false) {
  files.open({"Save the settings",
              "Save",
              true,
              {".toml"},
              scene_stem(workbench) + ".toml",
              [&workbench, then_quit](const auto& file) { workbench.save_settings(file, then_quit); }});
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

void save(Workbench& workbench, FileDialog& files, bool then_quit) {
  // The settings file beside an export says how that was made, and is not to be changed in passing.
  const std::filesystem::path file = workbench.settings_file();
  std::error_code unreadable;
  if (file.empty() || std::filesystem::is_regular_file(std::filesystem::path(file).replace_extension(), unreadable)) {
    ask_to_save(workbench, files, then_quit);
  } else {
    workbench.save_settings(file, then_quit);
  }
}

void ask_to_export(Workbench& workbench, FileDialog& files, Product product) {
  workbench.timeline().pause();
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
  Timeline& timeline = workbench.timeline();
  const bool has_reel = timeline.reel() != nullptr;
  const auto step = [&timeline](int64_t by) {
    timeline.pause();
    timeline.seek(timeline.state().frame.value_or(0) + by);
  };
  const std::shared_ptr<const Sketch>& sketch = workbench.results().sketch;
  std::vector<Command> all{
      {"File", "Open…", kCtrl | ImGuiKey_O, [&] { fields.browse_scenes(); }},
      {"File", "Reload", ImGuiKey_F5, [&] { workbench.reload(); }},
      {"File", "Save settings", kCtrl | ImGuiKey_S, [&] { save(workbench, files, false); }, true, false, true},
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
       !workbench.is_answered() || timeline.is_playing() || workbench.results().activity == Activity::kOptimising},

      show_views(layout, "All views", ImGuiKey_1, ShownPanels::kAll),
      show_views(layout, "Scene only", ImGuiKey_2, ShownPanels::kScene),
      show_views(layout, "Hologram only", ImGuiKey_3, ShownPanels::kHologram),
      show_views(layout, "Reconstruction only", ImGuiKey_4, ShownPanels::kReconstruction),
      flip("Reconstruction among all views", ImGuiKey_R, layout.reconstruction, true),
      {"View", "Device panel", ImGuiKey_G, [&] { layout.device = !layout.shows_device(); }, true,
       layout.shows_device()},
      flip("Tiles on the hologram", ImGuiKey_T, layout.tiles),
      flip("SLM output", ImGuiKey_F11, workbench.slm.on),
      {"View", "Play or pause", ImGuiKey_Space, [&] { timeline.is_playing() ? timeline.pause() : timeline.play(); },
       has_reel, false, true},
      {"", "", ImGuiKey_LeftArrow, [step] { step(-1); }, has_reel},
      {"", "", ImGuiKey_RightArrow, [step] { step(1); }, has_reel},
      {"View", "Turntable", 0, [&] { timeline.set_turntable(!timeline.is_turntable()); },
       timeline.is_turntable() || (sketch && !sketch->is_physical()), timeline.is_turntable()},
      {"View", "Larger interface", kCtrl | ImGuiKey_Equal, [&] { zoom_interface(workbench, 0.125); }, true, false,
       true},
      {"View", "Smaller interface", kCtrl | ImGuiKey_Minus, [&] { zoom_interface(workbench, -0.125); }},
  };
  for (const Example& example : examples()) {
    all.push_back({"Examples", example.title, 0, [&] { workbench.open(example); }});
  }
  return all;
}

}  // namespace holosum::viewer::ui
