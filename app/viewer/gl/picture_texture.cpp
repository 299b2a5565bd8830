#include "app/viewer/gl/picture_texture.hpp"

namespace holosum::viewer::gl {

void PictureTexture::update(PictureExchange& exchange) {
  exchange.take([this](const DevicePicture& picture) { upload(picture); });
}

void PictureTexture::allocate(const DevicePicture& picture) {
  link_.reset();
  texture_ = {};
  bind_unfiltered(GL_TEXTURE_2D, texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, picture.width, picture.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  if (picture.gpu) link_ = link_cuda(*picture.gpu, texture_.get());
}

void PictureTexture::upload(const DevicePicture& picture) {
  if (picture.width != shape_.width || picture.height != shape_.height || picture.gpu != shape_.gpu) allocate(picture);
  shape_ = picture;
  shape_.pixels = nullptr;
  ++taken_;

  used_interop_ = link_ && link_->copy_to_texture(picture);
  if (used_interop_) return;
  const Rgba* pixels = picture.pixels;
  if (link_) {
    host_copy_.resize(picture.width * picture.height);
    if (!link_->copy_to_host(picture, host_copy_.data())) return;
    pixels = host_copy_.data();
  }
  glBindTexture(GL_TEXTURE_2D, texture_.get());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, picture.width, picture.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

// Across first, on only the rows that the view can see, and then down.
GLuint PictureTexture::render(const PanZoom& pan_zoom, Size view) {
  const Rendered wanted{taken_, pan_zoom.to_picture({0, 0}), pan_zoom.zoom(), view, holds_};
  if (std::exchange(rendered_, wanted) == wanted) return view_.texture();

  const double stride = 1 / wanted.zoom;
  const double margin = stride > 1 ? 3 * stride : 1;  // Covers the filter's reach.
  const int height = static_cast<int>(shape_.height);
  const int first_row = std::clamp(static_cast<int>(wanted.corner[1] - margin), 0, height - 1);
  const int rows =
      std::clamp(static_cast<int>(wanted.corner[1] + view[1] * stride + margin) + 1, 1, height) - first_row;

  const auto pass = [&](int axis, GLuint from, double start, int first) {
    glBindTexture(GL_TEXTURE_2D, from);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    resample_.set("axis", axis);
    resample_.set("start", start);
    resample_.set("first", first);
    resample_.set("decode", holds_ != Holds::kLevels && axis == 0);
    resample_.set("encode", holds_ != Holds::kLevels && axis == 1);
    resample_.draw();
  };
  resample_.use();
  resample_.set("stride", stride);
  resample_.set("peaks", holds_ == Holds::kPoints);
  rows_.begin({view[0], std::max(rows, 1)});
  pass(0, texture_.get(), wanted.corner[0], first_row);
  view_.begin(view);
  pass(1, rows_.texture(), wanted.corner[1] - first_row, 0);
  return view_.texture();
}

}  // namespace holosum::viewer::gl
