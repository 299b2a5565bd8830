#pragma once

#include <algorithm>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

/// Which part of a picture a view shows. Points of the view are framebuffer pixels from its top left corner; points
/// of the picture are texels from its own. Texels are square on the screen, whatever their pitch.
class PanZoom {
 public:
  /// Call it before the others in each frame. Until the user pans or zooms, the whole picture stays in view.
  void lay_out(Pair view, Pair picture) {
    fitted_ = fitted_ || picture != picture_;
    view_ = view;
    picture_ = picture;
    if (!fitted_) return;
    zoom_ = fitting_zoom();
    centre_ = {picture[0] / 2, picture[1] / 2};
  }

  /// Pixels per texel.
  [[nodiscard]] double zoom() const { return zoom_; }
  [[nodiscard]] Pair to_view(Pair texel) const { return {corner(0) + texel[0] * zoom_, corner(1) + texel[1] * zoom_}; }
  [[nodiscard]] Pair to_picture(Pair pixel) const {
    return {(pixel[0] - corner(0)) / zoom_, (pixel[1] - corner(1)) / zoom_};
  }

  void fit() { fitted_ = true; }

  /// In place of the user's panning and zooming, for this frame.
  void show(Pair centre, double zoom) {
    fitted_ = true;
    centre_ = centre;
    zoom_ = zoom;
  }

  void pan(Pair pixels) {
    fitted_ = false;
    for (const int axis : {0, 1}) centre_[axis] = std::clamp(centre_[axis] - pixels[axis] / zoom_, 0.0, picture_[axis]);
  }

  /// What lies under `pixel` stays there.
  void zoom_about(Pair pixel, double zoom) {
    constexpr double kClosest = 128;
    const Pair anchor = to_picture(pixel);
    zoom_ = std::clamp(zoom, std::min(1.0, fitting_zoom() / 2), std::max(kClosest, fitting_zoom()));
    const Pair moved = to_view(anchor);
    pan({pixel[0] - moved[0], pixel[1] - moved[1]});
  }

  void show_actual_size() { zoom_about({view_[0] / 2, view_[1] / 2}, 1); }

 private:
  [[nodiscard]] double fitting_zoom() const { return std::min(view_[0] / picture_[0], view_[1] / picture_[1]); }

  /// On a whole pixel, so that at a whole zoom every pixel shows exactly one texel.
  [[nodiscard]] double corner(int axis) const { return std::round(view_[axis] / 2 - centre_[axis] * zoom_); }

  Pair view_{1, 1}, picture_{1, 1}, centre_{};
  double zoom_ = 1;
  bool fitted_ = true;
};

}  // namespace holosum::viewer
