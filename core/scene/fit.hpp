// How a model is turned, scaled and moved into the hologram's view.
#pragma once

#include <span>

#include "core/data/cloud.hpp"
#include "core/engine/geometry.hpp"
#include "core/scene/plane.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// Where the bulk of a model lies in its file. Measured from there, in units of its size, any model fits in floats:
/// these are its *local* coordinates.
struct LocalSpace {
  dvec3 centre{0};
  double unit = 1;
  Box<float> fence{};  ///< Local. Points beyond it are far outliers.

  [[nodiscard]] HOLOSUM_HD vec3 local(const Cloud::Position& position) const {
    constexpr float kFarthest = 1e12F;
    const vec3 offset((to_vector(position) - centre) / unit);
    const auto bounded = [](float value) { return smaller(larger(value, -kFarthest), kFarthest); };
    return {bounded(offset.x), bounded(offset.y), bounded(offset.z)};
  }
};

/// How many points, picked evenly, it is found from.
inline constexpr int64_t kLocalSpacePicks = 16384;

/// `picks` stand for the cloud: some of its points, or samples of its surface.
LocalSpace local_space_of(const Cloud& cloud, std::span<const Cloud::Position> picks);
LocalSpace local_space_of_points(const Cloud& cloud);

/// The settings with what they leave to the cloud filled in: the up axis, and a scale and an origin in its own unit.
SceneSettings settled_for(const Cloud& cloud, SceneSettings settings);

/// The up axis, then the rotation.
dmat3 orientation(const SceneSettings& settings);

/// The z of a model's centre.
inline double centre_depth(const SceneSettings& settings) {
  return settings.side == Side::kFront ? settings.centre_distance() : -settings.centre_distance();
}

/// Widens the oriented bounds of a picture's pixels to the picture's own edges, and the ends of its depth.
Box<float> framed(const Box<float>& bounds, const LocalSpace& space, const Cloud& picture,
                  const SceneSettings& settings);

/// A point in metres is origin + scale * (orientation * local).
struct Fit {
  dvec3 origin{0}, scale{1};
  double squash = 1;  ///< What the depth was scaled by, to keep a very deep model clear of the hologram.
};

/// `bounds` are local, oriented, and without the outliers.
Fit fit_model(const LocalSpace& space, const Box<float>& bounds, const SceneSettings& settings, const Grid& grid);

/// From local coordinates to the receiving plane's own axes.
struct Pose {
  mat3 linear;
  dvec3 origin;
  mat3 view;  ///< `linear` without its scales: a model is hidden and shaded in its own proportions.
  Box<float> view_bounds;
  double centre_depth;

  [[nodiscard]] HOLOSUM_HD dvec3 position(const vec3& local) const { return origin + dvec3(linear * local); }
};

Pose pose_model(const Fit& fit, const Box<float>& bounds, const SceneSettings& settings, const ReceivingPlane& plane);

}  // namespace holosum
