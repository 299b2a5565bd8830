// Where the receiving plane lies among the sources.
#pragma once

#include "core/engine/geometry.hpp"
#include "core/scene/space.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Right-handed turns about x, then y, then z. Quarter turns are exact, so that a flat scene stays flat.
dmat3 rotation(const Triple& angles);

/// The sum is always evaluated in z = 0, so the sources are moved into the plane's own axes.
struct ReceivingPlane {
  Grid grid;
  dvec3 origin{0};
  dmat3 to_own{1};  ///< Its rows are the plane's right, up and normal.

  [[nodiscard]] HOLOSUM_HD dvec3 own(const dvec3& point) const { return to_own * (point - origin); }
};

/// Corners are those of the plane's outline, half a pitch beyond its outermost texels. Throws InputError unless they
/// form a rectangle.
ReceivingPlane receiving_plane(const HologramSettings& hologram);

}  // namespace holosum
