#pragma once

#include "app/viewer/gl/objects.hpp"
#include "app/viewer/model/orbit.hpp"

namespace holosum::viewer::gl {

/// Draws a sketch's points.
class PointSprites {
 public:
  /// A texture of `view` pixels, transparent between the points. It is drawn again only after a change.
  GLuint render(const std::shared_ptr<const Sketch>& sketch, const Diorama& diorama, const Projection& projection,
                Size view);

 private:
  void upload(const Sketch& sketch);

  Program program_{"points.vert", "points.frag"};
  VertexArrayName layout_;
  BufferName points_;
  Target target_{GL_RGBA8, Target::Depth::kWith};

  std::shared_ptr<const Sketch> uploaded_;
  std::optional<std::tuple<Projection, Diorama, Size>> rendered_;
};

}  // namespace holosum::viewer::gl
