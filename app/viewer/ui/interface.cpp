#include "app/viewer/ui/interface.hpp"

#include "app/viewer/ui/figures_panel.hpp"
#include "app/viewer/ui/menu_bar.hpp"
#include "app/viewer/ui/timeline_panel.hpp"

namespace holosum::viewer::ui {

void Interface::draw(const std::vector<std::string>& slm_warnings) {
  Workbench& workbench = *workbench_;
  landmarks_.clear();
  ImGui::GetIO().UserData = &landmarks_;
  const std::vector<Command> all_commands = commands(workbench, layout_, settings_, fields_, files_);
  follow_shortcuts(all_commands);

  Rect rest{{}, ImGui::GetMainViewport()->Size};
  ImGui::SetNextWindowPos(rest.min);
  ImGui::SetNextWindowSize(rest.size());
  ImGui::Begin("holosum", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoScrollWithMouse);
  const float gap = em(0.3F);
  rest.min.x += gap;
  rest.max.x -= gap;
  draw_menu_bar(workbench, layout_, files_, all_commands, rest.cut_top(em(2.1F)));
  status_.draw(workbench, slm_warnings, rest.cut_bottom(em(1.6F)));

  const float bottom_height = std::max(em(11.5F), 0.2F * rest.size().y);
  Rect sidebar = rest.cut_left(em(19.5F), gap);
  draw_figures_panel(workbench, sidebar.cut_bottom(em(11.5F), gap));
  settings_.draw(workbench, fields_, slm_warnings, sidebar);
  if (layout_.shows_device()) device_.draw(workbench, fields_, rest.cut_bottom(bottom_height, gap));
  if (workbench.timeline().reel()) draw_timeline(workbench.timeline(), rest.cut_bottom(em(2.1F), gap));
  draw_errors(workbench, rest, gap);
  draw_views(rest, gap);

  if (!workbench.question) files_.draw();
  if (draw_question(workbench)) save(workbench, files_, true);
  ImGui::End();
  workbench.dragging = ImGui::IsAnyItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!ImGui::IsAnyItemActive()) workbench.history.commit();
}

void Interface::draw_views(Rect box, float gap) {
  Workbench& workbench = *workbench_;
  const bool all = layout_.views == ShownPanels::kAll;
  workbench.wanted.hologram = all || layout_.views == ShownPanels::kHologram;
  workbench.wanted.reconstruction = (all && layout_.reconstruction) || layout_.views == ShownPanels::kReconstruction;

  Rect scene = box;
  Rect hologram = box;
  if (all && layout_.reconstruction) {
    hologram = box.cut_left(0.4F * box.size().x, gap);
    scene = hologram.cut_top((hologram.size().y - gap) / 2, gap);
  } else if (all) {
    scene = hologram.cut_left(0.4F * box.size().x, gap);
  }
  if (all || layout_.views == ShownPanels::kScene) scene_.draw(workbench, scene);
  if (workbench.wanted.hologram) hologram_.draw(workbench, layout_.tiles, hologram);
  if (workbench.wanted.reconstruction) reconstruction_.draw(workbench, box);
}

}  // namespace holosum::viewer::ui
