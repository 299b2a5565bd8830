// Each command is declared once, for its menu item and its keyboard shortcut.
#pragma once

#include "app/viewer/ui/settings_panel.hpp"

namespace holosum::viewer::ui {

enum class ShownPanels { kAll, kScene, kHologram, kReconstruction };

/// Which panels are showing.
struct Arrangement {
  ShownPanels views = ShownPanels::kAll;
  bool reconstruction = true;  ///< Among all the views.
  bool device = true;
  bool tiles = false;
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

void ask_to_export(Workbench& workbench, FileDialog& files, Product product);

}  // namespace holosum::viewer::ui
