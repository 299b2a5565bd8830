#pragma once

#include "app/viewer/gl/picture_texture.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// A dark area that takes the mouse, as the last item. Returns its size in the framebuffer's pixels.
gl::Size begin_canvas(const char* name, Rect box);
float pixels_per_point();
Pair in_pixels(ImVec2 points);
/// Puts the cursor where a row of small buttons, this wide, ends in the box's lower right corner.
ImVec2 place_in_corner(Rect box, float width);

/// A picture that can be panned and zoomed.
class PictureView {
 public:
  explicit PictureView(gl::PictureTexture::Holds holds) : texture_(holds) {}

  struct Pointer {
    std::optional<Pair> over;  ///< The point of the picture that is under the mouse.
    Pair at{};                 ///< The same, even beyond its edge.
    bool clicked = false;      ///< And released, without a drag.
    Pair dragged{};            ///< In pixels.
    double zoomed = 1;         ///< The factor that the wheel asks for.
    bool fit = false;
  };

  /// A view that the caller pans and zooms itself. A picture of some other part is shown where it lies.
  struct Framing {
    Pair centre{};
    double metres_per_pixel = 1;
  };

  /// A picture that no longer shows the settings is `stale`, and is dimmed.
  Pointer draw(const char* name, PictureExchange& exchange, Rect box, bool stale,
               const std::optional<Framing>& framing = {});
  void set_holds(gl::PictureTexture::Holds holds) { texture_.set_holds(holds); }

  // For after draw(), unless the texture is empty.
  void draw_zoom_buttons();
  void draw_scale_bar(double per_texel, Quantity quantity) const;
  [[nodiscard]] ImVec2 to_screen(Pair texel) const;
  /// Between points of the picture and their x and y.
  [[nodiscard]] Pair to_metres(Pair texel) const;
  [[nodiscard]] Pair to_texel(Pair metres) const;
  [[nodiscard]] double zoom() const { return pan_zoom_.zoom(); }

  [[nodiscard]] const gl::PictureTexture& texture() const { return texture_; }

 private:
  [[nodiscard]] Pointer read_mouse() const;

  gl::PictureTexture texture_;
  PanZoom pan_zoom_;
  Rect box_;
};

}  // namespace holosum::viewer::ui
