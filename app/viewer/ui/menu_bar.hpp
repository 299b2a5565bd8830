#pragma once

#include "app/viewer/ui/commands.hpp"

namespace holosum::viewer::ui {

/// The menus, the choice of views, and the buttons for the SLM and for export.
void draw_menu_bar(Workbench& workbench, Arrangement& layout, FileDialog& files, std::span<const Command> commands,
                   Rect box);

/// Runs the command whose keys were pressed, unless a text box or a dialog has the keyboard.
void follow_shortcuts(std::span<const Command> commands);

}  // namespace holosum::viewer::ui
