#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/picture_view.hpp"

namespace holosum::viewer::ui {

/// What the frame shows when it is lit, with its focus and the eye that looks at it.
class ReconstructionPanel {
 public:
  void draw(Workbench& workbench, Rect box);
  [[nodiscard]] const PictureView& view() const { return view_; }

 private:
  void draw_picture(Workbench& workbench, Rect canvas);
  void draw_target(Workbench& workbench, Rect canvas);
  void focus_on(Workbench& workbench, Pair pixel) const;

  PictureView view_{gl::PictureTexture::Holds::kLight};
  PictureView target_{gl::PictureTexture::Holds::kLight};
};

}  // namespace holosum::viewer::ui
