#include "app/viewer/gl/point_sprites.hpp"

#include <glm/geometric.hpp>

namespace holosum::viewer::gl {
namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer.
const void* field_at(size_t offset) { return reinterpret_cast<const void*>(offset); }

/// In pixels: wide enough for the points to close up into a surface, if they lie on one.
double point_diameter(const Sketch& sketch, const Projection& projection) {
  if (!sketch.placement) return 2;
  const double area = sketch.placement->size(0) * sketch.placement->size(1);
  const double spacing = std::sqrt(area / static_cast<double>(std::max<size_t>(sketch.points.size(), 1)));
  return area > 0 ? std::clamp(2.8 * spacing * projection.pixels_per_metre(), 1.5, 9.0) : 5;
}

}  // namespace

void PointSprites::upload(const Sketch& sketch) {
  constexpr GLsizei kStride = sizeof(PreviewPoint);
  glBindBuffer(GL_ARRAY_BUFFER, points_.get());
  glBufferData(GL_ARRAY_BUFFER, std::ssize(sketch.points) * kStride, sketch.points.data(), GL_STREAM_DRAW);
  glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, kStride, field_at(offsetof(PreviewPoint, x)));
  glVertexAttribPointer(1, 3, GL_UNSIGNED_BYTE, GL_TRUE, kStride, field_at(offsetof(PreviewPoint, r)));
  glVertexAttribIPointer(2, 1, GL_UNSIGNED_BYTE, kStride, field_at(offsetof(PreviewPoint, state)));
  for (const GLuint attribute : {0, 1, 2}) glEnableVertexAttribArray(attribute);
}

GLuint PointSprites::render(const std::shared_ptr<const Sketch>& sketch, const Diorama& diorama,
                            const Projection& projection, Size view) {
  const std::tuple wanted(projection, diorama, view);
  if (sketch == uploaded_ && rendered_ == wanted) return target_.texture();
  rendered_ = wanted;
  glBindVertexArray(layout_.get());
  if (std::exchange(uploaded_, sketch) != sketch) upload(*sketch);

  // From the view's pixels to clip space, with room in depth for a model that is dragged off its diorama.
  const double depth = 4 * glm::length(diorama.half_size) * projection.pixels_per_metre();
  const glm::dmat3 to_clip(2.0 / view[0], 0, 0, 0, 2.0 / view[1], 0, 0, 0, -1 / depth);
  glm::mat3 linear(to_clip * projection.linear());
  linear[2] *= diorama.squeeze;
  const glm::vec3 offset(to_clip * projection({0, 0, diorama.shift}) - glm::dvec3(1, 1, 0));

  target_.begin(view);
  program_.use();
  glUniformMatrix3fv(program_.uniform("linear"), 1, GL_FALSE, &linear[0][0]);
  glUniform3f(program_.uniform("offset"), offset.x, offset.y, offset.z);
  program_.set("diameter", point_diameter(*sketch, projection));
  glEnable(GL_PROGRAM_POINT_SIZE);
  glEnable(GL_DEPTH_TEST);
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(sketch->points.size()));
  glDisable(GL_DEPTH_TEST);
  return target_.texture();
}

}  // namespace holosum::viewer::gl
