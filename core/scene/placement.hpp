// What became of a scene on its way to being sources.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/engine/geometry.hpp"
#include "core/scene/scene.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Lengths are metres, in the receiving plane's own axes.
struct Placement {
  enum class Kind { kModel, kPhysical, kField };
  Kind kind = Kind::kModel;
  Triple min{}, max{};         ///< The sources' bounds, without the points outside.
  double focus = 0;            ///< The z of the middle of what is seen, which is the same in every frame.
  double metres_per_unit = 1;  ///< Across; a model's depth may have another scale.
  bool sampled = false;        ///< The points are samples of a mesh's surface.
  int64_t points = 0;
  int64_t outside = 0;  ///< Far outliers, which a model is fitted and lit without.
  int64_t hidden = 0;   ///< From the middle view.
  int64_t missing = 0;  ///< Neither of those, but their light misses the hologram at every wavelength.
  int64_t black = 0;    ///< Of the rest, those with no amplitude at any wavelength.
  /// If not 0, the sources are not the points but this many: one to a texel's column, or samples of splats.
  int64_t stand_ins = 0;
  double squash = 1;  ///< Under 1 where a model was too deep, and its depth was scaled by this.

  std::array<Triple, 3> of_pixels{};  ///< Of a picture: where its centre lies, and what a pixel right and one up add.

  bool about_focus = false;  ///< Lengths are from a Fourier lens's back focus.

  [[nodiscard]] int64_t sources() const { return stand_ins > 0 ? stand_ins : points; }
  [[nodiscard]] int64_t lit() const { return points - outside - hidden - missing; }
  [[nodiscard]] double of_pixel(const Pair& place, int axis) const {
    return of_pixels[0][axis] + place[0] * of_pixels[1][axis] + place[1] * of_pixels[2][axis];
  }
  [[nodiscard]] double size(int axis) const { return max[axis] - min[axis]; }
  [[nodiscard]] double centre(int axis) const { return 0.5 * (min[axis] + max[axis]); }
};

/// For the user: model or physical, the size and the depth range, and what was left out.
std::string describe(const Placement& placement);

/// Sentences on what the user may not expect.
std::vector<std::string> placement_notes(const Placement& placement, const Cloud& cloud);

/// A sentence if more of a scene has left the hologram than had in the `first` placement of its sequence. Else empty.
std::string describe_loss(const Placement& placement, const Placement& first, const Grid& grid);

/// Throws InputError, with the reason, if nothing would light the hologram.
void require_light(const Placement& placement, const std::string& name, const Grid& grid);

/// The length of a unit that is `own` unless the setting says otherwise. None for a model.
std::optional<double> metres_per_unit(std::optional<double> own, Units units);

/// What a scene is taken for.
struct Reading {
  Placement::Kind kind = Placement::Kind::kModel;
  double metres_per_unit = 1;  ///< Of a physical scene.
  bool surface = false;        ///< Of a model: it has faces, and they are to be sampled.
  bool splats = false;         ///< Of a model: it has Gaussians, and they are to be drawn.
  bool operator==(const Reading&) const = default;
};

/// Throws InputError for a list of sources that has no unit.
Reading read_as(const Scene& scene, const SceneSettings& settings);

enum class PointState : uint8_t { kLit, kHidden, kMissing, kOutside };

/// A point as a 3D view draws it.
struct PreviewPoint {
  float x, y, z;    ///< Metres, in the receiving plane's own axes.
  uint8_t r, g, b;  ///< sRGB, shaded.
  PointState state;
};

}  // namespace holosum
