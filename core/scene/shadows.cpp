#include "core/scene/shadows.hpp"

namespace holosum {

ViewBuffers::ViewBuffers(const Crowd& crowd)
    : back_(crowd.bounds.min.z), middle_(crowd.bounds.centre().z), levels_(crowd.spacings_differ ? 6 : 1) {
  constexpr float kMostSide = 4096, kMargin = 4.5F;
  const vec3 size = crowd.bounds.size();
  const vec2 slide = 0.5F * size.z * crowd.shears.widest();
  vec2 pixel = crowd.pitch;
  // Columns that slide further than their own width are lost beyond that, which keeps a lattice's buffer in bounds.
  vec2 beyond = glm::min(slide, vec2(size));
  if (pixel.x == 0) {
    // A flat sheet of n points needs a side of 1.6 sqrt(n). A small clump in a wide halo would ask for any number.
    const float root = std::sqrt(static_cast<float>(crowd.count));
    const float side = std::min({kMostSide, 4 * root, 512 + 1.6F * root});
    const vec2 whole = vec2(size) + 2.0F * slide;
    // The last term keeps the bias above the rounding of z, in a model that is seen end on.
    pixel = vec2(std::max({kRadius * crowd.usual_spacing / kSpread, whole.x / side, whole.y / side, size.z * 1e-6F}));
    least_spacing_ = pixel.x * kSpread / kRadius;
    beyond = slide;
  }
  per_unit_ = 1.0F / pixel;
  const vec2 margin = glm::ceil(beyond * per_unit_) + kMargin;
  corner_ = vec2(crowd.bounds.min) - margin * pixel;
  const auto pixels = [&](int a) {
    return ceil_div(static_cast<int>(size[a] * per_unit_[a] + 2 * margin[a]), 1 << levels_) << levels_;
  };
  width_ = pixels(0);
  height_ = pixels(1);
}

}  // namespace holosum
