// What became of a scene on its way to being sources.
#pragma once

#include <cstdint>
#include <string>

#include "core/settings/settings.hpp"

namespace holosum {

/// Lengths are metres, in the receiving plane's own axes.
struct Placement {
  enum class Kind { kModel, kPhysical, kField };
  Kind kind = Kind::kModel;
  Triple min{}, max{};         ///< The sources' bounds, without the points outside.
  double metres_per_unit = 1;  ///< Across; a model's depth may have another scale.
  bool sampled = false;        ///< The points are samples of a mesh's surface.
  int64_t points = 0;
  int64_t outside = 0;  ///< Far outliers, which a model is fitted and lit without.
  int64_t hidden = 0;
  int64_t missing = 0;  ///< Neither of those, but their light misses the hologram at every wavelength.

  [[nodiscard]] int64_t lit() const { return points - outside - hidden - missing; }
  [[nodiscard]] double size(int axis) const { return max[axis] - min[axis]; }
  [[nodiscard]] double centre(int axis) const { return 0.5 * (min[axis] + max[axis]); }
};

/// For the user: model or physical, the size and the depth range, and what was left out.
std::string describe(const Placement& placement);

enum class Fate : uint8_t { kLit, kHidden, kMissing, kOutside };

/// A point as a 3D view draws it.
struct PreviewPoint {
  float x, y, z;    ///< Metres, in the receiving plane's own axes.
  uint8_t r, g, b;  ///< sRGB, shaded.
  Fate fate;
};

}  // namespace holosum
