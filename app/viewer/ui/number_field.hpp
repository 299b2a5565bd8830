#pragma once

#include <optional>

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "core/settings/table.hpp"

namespace holosum::viewer::ui {

/// Fields for one number with its unit: drag sideways to change it, or click and type. It holds the one drag that can
/// be under way, so a single object serves them all.
class NumberField {
 public:
  /// Returns a new value. What cannot be read becomes the workbench's error.
  std::optional<double> draw(Workbench& workbench, const Setting& setting, double value, float width);

 private:
  std::optional<double> drag(const Setting& setting, double value);

  ImGuiID pressed_ = 0;
  bool dragging_ = false, fine_ = false;
  double start_ = 0, pixels_ = 0;
};

}  // namespace holosum::viewer::ui
