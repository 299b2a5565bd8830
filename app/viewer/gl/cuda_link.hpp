#pragma once

#include <memory>

#include "app/viewer/gl/objects.hpp"
#include "app/viewer/model/picture_exchange.hpp"

namespace holosum::viewer::gl {

/// Gets pictures from a card's memory into one RGBA8 texture, whose size must not change while this lasts.
class CudaLink {
 public:
  virtual ~CudaLink() = default;

  /// Without leaving the card. False where CUDA and OpenGL cannot share the texture: on hybrid laptops, under WSL,
  /// and with software or remote OpenGL.
  virtual bool copy_to_texture(const DevicePicture& picture) = 0;
  /// False if the card is lost, which the worker is about to find out and report.
  virtual bool copy_to_host(const DevicePicture& picture, Rgba* host) = 0;
};

#ifdef HOLOSUM_WITH_CUDA
std::unique_ptr<CudaLink> link_cuda(int gpu, GLuint texture);
#else
inline std::unique_ptr<CudaLink> link_cuda(int /*gpu*/, GLuint /*texture*/) { return nullptr; }
#endif

}  // namespace holosum::viewer::gl
