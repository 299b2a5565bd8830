#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// One row of controls for a film or a sequence. The time line must have a reel.
void draw_timeline(Timeline& timeline, Rect box);

}  // namespace holosum::viewer::ui
