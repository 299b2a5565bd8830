#pragma once

#include "app/viewer/ui/commands.hpp"
#include "app/viewer/ui/device_panel.hpp"
#include "app/viewer/ui/hologram_panel.hpp"
#include "app/viewer/ui/reconstruction_panel.hpp"
#include "app/viewer/ui/scene_panel.hpp"
#include "app/viewer/ui/status_bar.hpp"

namespace holosum::viewer::ui {

/// The panels, and where they go.
class Interface {
 public:
  explicit Interface(Workbench& workbench) : workbench_(&workbench), fields_(workbench, files_) {}

  /// Between ImGui::NewFrame() and ImGui::Render().
  void draw(const std::vector<std::string>& slm_warnings);

  [[nodiscard]] const Landmarks& landmarks() const { return landmarks_; }
  [[nodiscard]] const PictureView& hologram() const { return hologram_.view(); }
  [[nodiscard]] const PictureView& reconstruction() const { return reconstruction_.view(); }

 private:
  void draw_views(Rect box, float gap);

  Workbench* workbench_;
  Arrangement layout_;
  Landmarks landmarks_;
  FileDialog files_;
  SettingFields fields_;

  SettingsPanel settings_;
  ScenePanel scene_;
  HologramPanel hologram_;
  ReconstructionPanel reconstruction_;
  DevicePanel device_;
  StatusBar status_;
};

}  // namespace holosum::viewer::ui
