// The directions that a model is looked at from, and the shading that follows them.
#pragma once

#include <span>

#include "core/engine/maths/veil.hpp"
#include "core/scene/lighting.hpp"
#include "core/scene/placement.hpp"

namespace holosum {

/// One lattice serves all channels. Its outermost views are where the widest cone begins to fade, so that nine of them
/// lie one edge of a footprint apart. Behind a Fourier lens, and where nothing hides, there is one view.
ViewLattice view_lattice(const SceneSettings& settings, std::span<const Sum> channels);

/// Some columns and rows of the lattice.
struct ViewBox {
  engine::ViewRange columns, rows;

  /// Those that the light from a source to the hologram depends on.
  HOLOSUM_HD static ViewBox reaching(const vec3& source, const vec2& half_size, const ViewLattice& views) {
    const float per_depth = -1 / copysignf(larger(fabsf(source.z), 1e-9F), source.z);
    const auto along = [&](int a) {
      const float one = views.place(a, (-half_size[a] - source[a]) * per_depth);
      const float other = views.place(a, (half_size[a] - source[a]) * per_depth);
      return engine::ViewRange(smaller(one, other), larger(one, other), views.count);
    };
    return {along(0), along(1)};
  }
};

/// Holds the box of every point of a placement.
ViewBox views_reaching(const Placement& placement, const vec2& half_size, const ViewLattice& views);

/// A lattice in a model's own proportions, where a ray runs along (shear, 1).
struct Shears {
  ViewLattice views;
  vec2 stretch;  ///< The model's scale in depth, over those across.

  [[nodiscard]] HOLOSUM_HD vec2 at(int column, int row) const {
    return stretch * vec2(views.tangent(0, column), views.tangent(1, row));
  }
  [[nodiscard]] HOLOSUM_HD vec2 widest() const { return glm::abs(at(0, 0)); }
};

/// A surface's foreshortening from the side is taken for the middle view's until they differ by this factor. Most
/// sources then look alike from everywhere, which is the cheapest to sum.
inline constexpr float kSameForeshortening = 1.3F;

HOLOSUM_HD inline float foreshortening_near(float middle, float own) {
  return smaller(larger(middle, own / kSameForeshortening), own * kSameForeshortening);
}

}  // namespace holosum
