// Where light that the picture cannot use would pass unseen.
//
// A column is looked at in its own plane alone. So a steep ray can slip through a step in depth: it passes just outside
// a model's edge in that edge's plane, and inside it in the plane of the dark ground. It can also leave the outline
// between the nearest plane and the ground's. Out of focus, either shows as a bright line. So a dark column near such a
// gap is looked at in a second plane, which closes it.
#pragma once

#include <algorithm>
#include <array>

#include "core/data/seen.hpp"

namespace holosum::picture {

struct Guard {
  const Seen* sight;
  int width, height;
  float back, front;            ///< The z of the ends. Empty columns lie at the back.
  std::array<float, 2> travel;  ///< Of the steepest light along the rows and the columns, in texels for each metre.

  /// The z of a column's second plane, or its own.
  [[nodiscard]] HOLOSUM_HD float z_for(int column, int row) const {
    constexpr float kDiffraction = 2;  // Texels.
    constexpr float kSlant = 2;        // Along a row, a slanting edge is up to so many times as far as along a ray.
    const Seen* const own = sight + int64_t{row} * width + column;
    const float z = std::max(own->z, back), nearest = std::clamp(0.0F, back, front);
    if (own->light > 0) return z;
    float found = z;
    int closest = width + height;
    for (int way = 0; way < 4; ++way) {
      const int axis = way / 2, at = axis == 0 ? column : row, last = (axis == 0 ? width : height) - 1;
      const int room = way % 2 == 0 ? at : last - at, stride = (axis == 0 ? 1 : width) * (way % 2 == 0 ? -1 : 1);
      const auto reach = [&](float other) { return travel[axis] * fabsf(other - z) + kDiffraction; };
      const auto most = static_cast<int>(std::min<float>(room, kSlant * std::max(reach(back), reach(front))));
      const int lit = first_lit(own, stride, most);
      const int gap = lit > 0 ? lit : room + 1;
      const float edge = lit > 0 ? own[int64_t{lit} * stride].z : nearest;
      if (gap >= closest || gap > (lit > 0 ? kSlant : 1) * reach(edge)) continue;
      closest = gap;
      found = edge;
    }
    return found;
  }

  /// How many strides away a lit part begins, or 0. The probes spread out, and so may pass over a thin one.
  HOLOSUM_HD static int first_lit(const Seen* from, int64_t stride, int most) {
    for (int dark = 0; dark < most;) {
      int lit = std::min(most, dark + dark / 2 + 1);
      if (from[lit * stride].light > 0) {
        while (lit - dark > 1) (from[(lit + dark) / 2 * stride].light > 0 ? lit : dark) = (lit + dark) / 2;
        return lit;
      }
      dark = lit;
    }
    return 0;
  }
};

}  // namespace holosum::picture
