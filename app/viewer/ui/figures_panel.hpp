#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// What follows from the settings, and how right the field is.
void draw_figures_panel(const Workbench& workbench, Rect box);

}  // namespace holosum::viewer::ui
