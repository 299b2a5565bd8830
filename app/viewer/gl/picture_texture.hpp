#pragma once

#include <vector>

#include "app/viewer/gl/cuda_link.hpp"
#include "app/viewer/model/pan_zoom.hpp"

namespace holosum::viewer::gl {

/// One of the worker's pictures in OpenGL, and the part of it that a view shows.
class PictureTexture {
 public:
  /// Light is averaged in linear terms when it is shrunk; a frame's levels as they are. Points of light keep their
  /// peaks.
  enum class Holds { kLevels, kLight, kPoints };
  explicit PictureTexture(Holds holds) : holds_(holds) {}
  void set_holds(Holds holds) { holds_ = holds; }

  /// Takes a new picture, if there is one.
  void update(PictureExchange& exchange);

  [[nodiscard]] bool empty() const { return shape_.width == 0; }
  [[nodiscard]] Pair size() const { return {static_cast<double>(shape_.width), static_cast<double>(shape_.height)}; }
  [[nodiscard]] Pair pitch() const { return shape_.pitch; }
  [[nodiscard]] Pair centre() const { return shape_.centre; }
  /// Whether the latest picture arrived through CUDA-OpenGL interop.
  [[nodiscard]] bool used_interop() const { return used_interop_; }
  [[nodiscard]] int64_t pictures_taken() const { return taken_; }

  /// A texture of `view` pixels, of which only those on the picture mean anything. It is drawn again only after a
  /// change.
  GLuint render(const PanZoom& pan_zoom, Size view);

 private:
  struct Rendered {
    int64_t picture = 0;
    Pair corner{};
    double zoom = 0;
    Size view{};
    Holds holds = Holds::kLevels;
    bool operator==(const Rendered&) const = default;
  };

  void upload(const DevicePicture& picture);
  void allocate(const DevicePicture& picture);

  Holds holds_;
  DevicePicture shape_;  ///< Without its pixels.
  TextureName texture_;
  std::unique_ptr<CudaLink> link_;
  std::vector<Rgba> host_copy_;
  bool used_interop_ = false;
  int64_t taken_ = 0;

  Pass resample_{"resample.frag"};
  Target rows_{GL_RGBA16}, view_;
  Rendered rendered_;
};

}  // namespace holosum::viewer::gl
