// Each command is declared once, for its menu item and its keyboard shortcut.
#pragma once

#include "app/viewer/ui/settings_panel.hpp"

namespace holosum::viewer::ui {

enum class ShownPanels { kAll, kScene, kHologram, kReconstruction };

/// Which panels are showing.
struct Arrangement {
  ShownPanels views = ShownPanels::kAll;
  bool reconstruction = true;  ///< Among all the views.
  std::optional<bool> device;  ///< Until the user chooses, it shows in a window that has room for it.
  bool tiles = false;

  [[nodiscard]] bool shows_device() const { return device.value_or(ImGui::GetMainViewport()->Size.y >= em(46)); }
};

struct Command {
  std::string_view menu;
  const char* label = "";
  ImGuiKeyChord keys = 0;
  std::function<void()> act;
  bool enabled = true, checked = false;
  bool starts_group = false;
};

/// In the order of the menus, and in the state of this frame.
std::vector<Command> commands(Workbench& workbench, Arrangement& layout, SettingsPanel& settings, SettingFields& fields,
                              FileDialog& files);

/// To the open settings file, or else to one that it asks for.
void save(Workbench& workbench, FileDialog& files, bool then_quit);
void ask_to_export(Workbench& workbench, FileDialog& files, Product product);

}  // namespace holosum::viewer::ui
