// A grid of texels as a screen that a model is drawn on, along -z.
#pragma once

#include <bit>
#include <optional>

#include "core/device/atomics.hpp"
#include "core/scene/placed_model.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

struct Screen {
  Screen(const Pose& pose, const Grid& grid);

  /// The column, the row and z of a point in local coordinates.
  [[nodiscard]] HOLOSUM_HD vec3 project(const vec3& local) const { return origin + linear * local; }
  /// Whether a point's local z leaves its place on the screen as it is.
  [[nodiscard]] bool faces_picture() const;

  /// The whole numbers from `low` to `high` that lie in [0, count), as a first and an end.
  HOLOSUM_HD static glm::ivec2 between(float low, float high, int count) {
    const auto limit = static_cast<float>(count);
    return {static_cast<int>(smaller(larger(ceilf(low), 0), limit)),
            static_cast<int>(smaller(larger(floorf(high) + 1, 0), limit))};
  }

  int width, height;
  mat3 linear;
  vec3 origin;
  float texels_per_unit;
};

/// For each texel, the number of the nearest thing that was offered to it.
struct Nearest {
  uint64_t* keys;  ///< Zero at first.

  HOLOSUM_HD void offer(int64_t texel, float z, int64_t number) const {
    const auto bits = std::bit_cast<uint32_t>(z);
    const uint32_t ordered = (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
    raise_shared(keys[texel], uint64_t{ordered} << 32 | static_cast<uint64_t>(number + 1));
  }
  /// -1 for none.
  HOLOSUM_HD int64_t operator[](int64_t texel) const { return static_cast<int64_t>(keys[texel] & 0xFFFFFFFFU) - 1; }
};

/// How a cloud's points are drawn. Radii are in texels.
struct Discs {
  float least, most;
  float per_spacing;
  /// A disc has its point's brightness, and covers others. If not, it shares out its point's light, which adds up.
  bool opaque;

  [[nodiscard]] HOLOSUM_HD float radius(float spacing) const {
    return smaller(larger(per_spacing * spacing, least), most);
  }
};

/// For points of this usual spacing on a surface.
Discs closing_discs(float spacing, const Screen& screen);

/// The same for discs whose light adds up, with a radius of `least` texels or more.
Discs blending_discs(float spacing, const Screen& screen, float least);

/// A cloud that is dense enough to be a surface gets discs that close it. A sparse one gets the smallest spots.
Discs discs_for(const PlacedModel& model, const Screen& screen, const Cloud& cloud, const LocalSpace& space,
                const Sum& channel, const SceneSettings& settings);

/// The columns that hold a model, on the hologram's lattice and within reach of it. None if they are too many, as on a
/// print; smooth sources, which cannot do without them, throw InputError then.
std::optional<Grid> columns_over(const Placement& placement, double margin, const Staging& staging);

}  // namespace holosum
