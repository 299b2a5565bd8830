#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/picture_view.hpp"

namespace holosum::viewer::ui {

/// The frame, or the field's phase, magnitude or spectrum, down to single texels.
class HologramPanel {
 public:
  void draw(Workbench& workbench, bool& show_tiles, Rect box);
  [[nodiscard]] const PictureView& view() const { return view_; }

 private:
  void draw_tiles(const Workbench& workbench) const;
  void draw_readout(Workbench& workbench, Pair at, Rect canvas) const;

  PictureView view_{gl::PictureTexture::Holds::kLevels};
};

}  // namespace holosum::viewer::ui
