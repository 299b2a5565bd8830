// What the reconstruction shows and does for spots, and behind a Fourier lens.
#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/picture_view.hpp"

namespace holosum::viewer::ui {

/// Each spot's share as a plot, and the figures of the one that is under the mouse.
void draw_spots(const Workbench& workbench, const PictureView& view, const PictureView::Pointer& pointer, Rect canvas);

/// None in free space, where the picture itself is panned and zoomed.
std::optional<PictureView::Framing> framing_of(const Settings& settings, Rect canvas);

/// Behind a lens: has the mouse and a row of buttons choose the part that is reconstructed.
void follow_framing(Workbench& workbench, const PictureView& view, const PictureView::Pointer& pointer, Rect canvas);

}  // namespace holosum::viewer::ui
