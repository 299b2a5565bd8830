#pragma once

#include "app/viewer/ui/setting_fields.hpp"

namespace holosum::viewer::ui {

/// How the GPU, or the CPU, is doing, beside the settings that change that.
class DevicePanel {
 public:
  void draw(const Workbench& workbench, SettingFields& fields, Rect box);

 private:
  const KernelUse* choose_kernel(const Performance& performance);

  std::string chosen_kernel_;  ///< Empty for the busiest.
};

}  // namespace holosum::viewer::ui
