#include "app/viewer/ui/menu_bar.hpp"

#include <imgui_internal.h>

namespace holosum::viewer::ui {
namespace {

void draw_recent_files(Workbench& workbench) {
  if (!ImGui::BeginMenu("Open recent", !workbench.preferences.recent.empty())) {
    mark("Open recent");
    return;
  }
  std::filesystem::path chosen;
  for (const std::filesystem::path& file : workbench.preferences.recent) {
    if (option(file.string())) chosen = file;
  }
  ImGui::EndMenu();
  if (!chosen.empty()) workbench.open(chosen);
}

void draw_items(Workbench& workbench, std::string_view menu, std::span<const Command> commands) {
  for (const Command& command : commands) {
    if (command.menu != menu) continue;
    if (command.starts_group) ImGui::Separator();
    std::string keys = command.keys != 0 ? ImGui::GetKeyChordName(command.keys) : "";
    if (ImGui::MenuItem(command.label, keys.c_str(), command.checked, command.enabled)) command.act();
    mark(command.label);
    if (&command == &commands.front()) draw_recent_files(workbench);
  }
}

/// Opens on a click, or on being pointed at while another of the menus is open.
void draw_menu(Workbench& workbench, const char* title, bool another_is_open, std::span<const Command> commands) {
  const bool open = ImGui::IsPopupOpen(title);
  ImGui::PushStyleColor(ImGuiCol_Button, open ? colour::kField : 0);
  const bool pressed = button(title);
  ImGui::PopStyleColor();
  const bool pointed_at = ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup);
  if (pressed || (another_is_open && pointed_at && !open)) ImGui::OpenPopup(title);

  ImGui::SetNextWindowPos({last_item().min.x, last_item().max.y + em(0.2F)});
  if (!ImGui::BeginPopup(title)) return;
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.45F));
  draw_items(workbench, title, commands);
  ImGui::PopStyleVar();
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace

void draw_menu_bar(Workbench& workbench, Arrangement& layout, FileDialog& files, std::span<const Command> commands,
                   Rect box) {
  const Pane region("menus", box, 0, {em(0.6F), (box.size().y - ImGui::GetFrameHeight()) / 2});
  ImGui::AlignTextToFramePadding();
  bold("holosum", colour::kAccent);
  ImGui::SameLine(0, em());

  constexpr std::array kMenus{"File", "Edit", "View", "Examples"};
  const bool any_open = std::ranges::any_of(kMenus, [](const char* title) { return ImGui::IsPopupOpen(title); });
  for (const char* title : kMenus) {
    draw_menu(workbench, title, any_open, commands);
    ImGui::SameLine(0, 0);
  }
  ImGui::SameLine(std::max(ImGui::GetCursorPosX() + em(), box.size().x / 2 - em(8)));
  segmented(std::array{"All", "Scene", "Hologram", "Reconstruction"}, layout.views);

  align_right(button_width("Show on SLM") + ImGui::GetStyle().ItemSpacing.x + button_width("Export…"));
  workbench.slm.on ^=
      toggle("Show on SLM", workbench.slm.on,
             "A second window with the frame, pixel for pixel (F11). Choose its monitor under SLM output.");
  ImGui::SameLine();
  ImGui::BeginDisabled(workbench.running_export() != nullptr);
  if (primary_button("Export…")) ask_to_export(workbench, files, Product::kHologram);
  ImGui::EndDisabled();
}

void follow_shortcuts(std::span<const Command> commands) {
  const bool in_popup = ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
  if (in_popup || ImGui::IsAnyItemActive()) return;
  for (const Command& command : commands) {
    if (command.keys != 0 && command.enabled && ImGui::IsKeyChordPressed(command.keys)) command.act();
  }
}

}  // namespace holosum::viewer::ui
