#include "core/scene/fit.hpp"

#include <algorithm>
#include <vector>

#include "core/scene/picking.hpp"

namespace holosum {
namespace {

/// The bulk of a model is what is left without this share of its points at either end of each axis.
constexpr double kTrimmedShare = 0.02;
/// With fewer points than this, none can be told for an outlier.
constexpr int64_t kFewestToTrim = 16;
/// A model with less width than this share of its depth is a line seen end on: the width is rounding.
constexpr double kEndOn = 1e-6;

Box<double> bulk_of(std::span<const Cloud::Position> picks) {
  const int64_t count = std::ssize(picks);
  const auto trimmed = static_cast<int64_t>(std::ceil(kTrimmedShare * count));
  std::vector<double> values(count);
  Box<double> bulk{};
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(picks, values.begin(), [&](const Cloud::Position& p) { return p[axis]; });
    const auto ranked = [&](int64_t rank) {
      std::ranges::nth_element(values, values.begin() + rank);
      return values[rank];
    };
    bulk.min[axis] = ranked(trimmed);
    bulk.max[axis] = ranked(count - 1 - trimmed);
  }
  return bulk;
}

/// The fence stands the box's longest side away from it. A normal distribution has one point in 1e9 out there.
LocalSpace space_around(const Box<double>& box) {
  const dvec3 half = 0.5 * box.max - 0.5 * box.min;
  const double unit = largest(half) > 0 ? largest(half) : 1;
  const vec3 reach(half / unit + 2.0);
  return {box.centre(), unit, {-reach, reach}};
}

dmat3 upright(UpAxis up) {
  constexpr double kQuarter = kPi / 2;
  switch (up) {
    case UpAxis::kZ:
      return rotation({-kQuarter, 0, 0});
    case UpAxis::kMinusZ:
      return rotation({kQuarter, 0, 0});
    case UpAxis::kX:
      return rotation({0, 0, kQuarter});
    case UpAxis::kMinusX:
      return rotation({0, 0, -kQuarter});
    case UpAxis::kMinusY:  // A camera's axes, with z pointing away: this shows what the camera saw.
      return rotation({kPi, 0, 0});
    case UpAxis::kAuto:
    case UpAxis::kY:
      break;
  }
  return dmat3(1);
}

}  // namespace

LocalSpace local_space_of(const Cloud& cloud, std::span<const Cloud::Position> picks) {
  if (std::ssize(picks) >= kFewestToTrim && !cloud.from_picture) {
    if (const Box<double> bulk = bulk_of(picks); bulk.min != bulk.max) return space_around(bulk);
  }
  auto all = Box<double>::empty();
  for (const Cloud::Position& position : cloud.positions)
    all = all + Box<double>{to_vector(position), to_vector(position)};
  return space_around(all);
}

LocalSpace local_space_of_points(const Cloud& cloud) {
  std::vector<Cloud::Position> picks(std::min(cloud.size(), kLocalSpacePicks));
  for (int64_t i = 0; i < std::ssize(picks); ++i) picks[i] = cloud.positions[pick(i, std::ssize(picks), cloud.size())];
  return local_space_of(cloud, picks);
}

SceneSettings settled_for(const Cloud& cloud, SceneSettings settings) {
  if (settings.up == UpAxis::kAuto) settings.up = cloud.up;
  if (!settings.scale || settings.scale_of == ScaleOf::kUnit) return settings;

  const CloudSummary summary = summarise(cloud);
  Box<double> box{to_vector(summary.min), to_vector(summary.max)};
  if (cloud.from_picture) {
    const dvec3 half = 0.5 * dvec3(cloud.picture_size[0], cloud.picture_size[1], cloud.picture_depth);
    box = box + Box<double>{-half, half};
  }
  const dvec3 centre = box.centre(), sides = glm::abs(upright(settings.up) * box.size());
  for (int axis = 0; axis < 3; ++axis) {
    const bool own = settings.scale_of == ScaleOf::kEachSide && sides[axis] > kEndOn * largest(sides);
    if (const double side = own ? sides[axis] : largest(sides); side > 0) (*settings.scale)[axis] /= side;
  }
  settings.origin = {centre.x, centre.y, centre.z};
  settings.scale_of = ScaleOf::kUnit;
  return settings;
}

dmat3 orientation(const SceneSettings& settings) { return rotation(settings.rotate) * upright(settings.up); }

Box<float> framed(const Box<float>& bounds, const LocalSpace& space, const Cloud& picture,
                  const SceneSettings& settings) {
  const dvec3 centre(-space.centre.x, -space.centre.y, picture.picture_depth > 0 ? -space.centre.z : 0);
  const dvec3 half = 0.5 * dvec3(picture.picture_size[0], picture.picture_size[1], picture.picture_depth);
  const Box<float> frame{vec3((centre - half) / space.unit), vec3((centre + half) / space.unit)};
  return settings.steady ? bounds : bounds + mat3(orientation(settings)) * frame;
}

namespace {

Fit fit_by_scale(const LocalSpace& space, const Box<float>& bounds, const SceneSettings& settings, const Grid& grid) {
  const dvec3 target(settings.offset[0], settings.offset[1], centre_depth(settings));
  const dvec3 stretch(1, 1, settings.depth_scale);
  if (settings.scale) {
    const dvec3 scale = to_vector(*settings.scale) * stretch;
    return {target + scale * (orientation(settings) * (space.centre - to_vector(settings.origin))), scale * space.unit};
  }

  const dvec3 size(bounds.size());
  const double width = grid.width * grid.pitch_x, height = grid.height * grid.pitch_y;
  // A model's front stays a quarter of its distance from the hologram, unless it was put close to straddle it.
  const double deepest = std::max(1.5 * settings.distance, 4 * std::max(width, height));
  double across = settings.fill / std::max(size.x / width, size.y / height);
  if (std::max(size.x, size.y) <= kEndOn * size.z) across = settings.fill * height / (size.z > 0 ? size.z : 1);
  const double squash = std::min(1.0, deepest / (across * size.z));

  const dvec3 scale = across * stretch * dvec3(1, 1, squash);
  return {target - scale * dvec3(bounds.centre()), scale, squash};
}

}  // namespace

Fit fit_model(const LocalSpace& space, const Box<float>& bounds, const SceneSettings& settings, const Grid& grid) {
  Fit fit = fit_by_scale(space, bounds, settings, grid);
  if (!settings.depth_range) return fit;
  const dvec3 size(bounds.size());
  const bool flat = size.z <= kEndOn * largest(size);
  const double depth = (*settings.depth_range)[1] - (*settings.depth_range)[0];
  fit.scale.z = std::copysign(flat ? 0 : depth / size.z, fit.scale.z);
  fit.origin.z = centre_depth(settings) - fit.scale.z * bounds.centre().z;
  fit.squash = 1;
  return fit;
}

Pose pose_model(const Fit& fit, const Box<float>& bounds, const SceneSettings& settings, const ReceivingPlane& plane) {
  dmat3 scale(1), mirror(1);
  for (int axis = 0; axis < 3; ++axis) {
    scale[axis][axis] = fit.scale[axis];
    mirror[axis][axis] = std::copysign(1.0, fit.scale[axis]);
  }
  const dmat3 turn = orientation(settings);
  const dvec3 centre = plane.own(fit.origin + fit.scale * dvec3(bounds.centre()));
  return {mat3(plane.to_own * scale * turn), plane.own(fit.origin), mat3(plane.to_own * mirror * turn),
          mat3(plane.to_own * mirror) * bounds, std::round(centre.z * 1e12) / 1e12};
}

}  // namespace holosum
