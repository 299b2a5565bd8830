#pragma once

#include "app/viewer/gl/picture_texture.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// A dark area that takes the mouse, as the last item. Returns its size in the framebuffer's pixels.
gl::Size begin_canvas(const char* name, Rect box);
float pixels_per_point();

/// A picture that can be panned and zoomed.
class PictureView {
 public:
  explicit PictureView(gl::PictureTexture::Holds holds) : texture_(holds) {}

  struct Pointer {
    std::optional<Pair> over;  ///< The point of the picture that is under the mouse.
    bool clicked = false;      ///< And released, without a drag.
  };

  /// A picture that no longer shows the settings is `stale`, and is dimmed.
  Pointer draw(const char* name, PictureExchange& exchange, Rect box, bool stale);

  // For after draw(), unless the texture is empty.
  void draw_zoom_buttons();
  void draw_scale_bar(double per_texel, Quantity quantity) const;
  [[nodiscard]] ImVec2 to_screen(Pair texel) const;
  [[nodiscard]] double zoom() const { return pan_zoom_.zoom(); }

  [[nodiscard]] const gl::PictureTexture& texture() const { return texture_; }

 private:
  Pointer follow_mouse();

  gl::PictureTexture texture_;
  PanZoom pan_zoom_;
  Rect box_;
};

}  // namespace holosum::viewer::ui
