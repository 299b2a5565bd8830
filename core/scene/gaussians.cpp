#include "core/scene/gaussians.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "core/base/error.hpp"

namespace holosum {
namespace {

constexpr float kFaintest = 1.0F / 255;
/// A splat with less than this share of the greatest opacity has no say in the fit.
constexpr float kSolidShare = 0.05F;
/// In local units, of which a model is two wide. A larger splat is backdrop, and gets no more samples for its size.
constexpr float kLargestArea = 4;

mat3 axes_of(const Cloud::Splat& splat, double unit) {
  const auto [w, x, y, z] = splat.rotation;
  const mat3 turn = glm::mat3_cast(glm::quat(w, x, y, z));
  std::array order{0, 1, 2};
  std::ranges::stable_sort(order, std::greater{}, [&](int axis) { return splat.radii[axis]; });
  mat3 axes;
  for (int i = 0; i < 3; ++i)
    axes[i] = turn[order[i]] * static_cast<float>(std::min(splat.radii[order[i]] / unit, 1e3));
  return axes;
}

/// Some of the splats, each moved to a point of its outline, two deviations out: so a few large ones count in full.
std::vector<Cloud::Position> pick_outline(const Cloud& cloud, std::span<const int64_t> solid) {
  std::vector<Cloud::Position> picks(kLocalSpacePicks);
  for (int64_t i = 0; i < kLocalSpacePicks; ++i) {
    const int64_t index = solid[i * std::ssize(solid) / kLocalSpacePicks];
    const Cloud::Splat& splat = cloud.splats[index];
    const double unit = std::max(std::ranges::max(splat.radii), std::numeric_limits<float>::min());
    const float height = 2 * random_unit(1, i) - 1;
    const Complex around = phasor(random_unit(2, i)) * std::sqrt(1 - square(height));
    const dvec3 at =
        to_vector(cloud.positions[index]) + 2 * unit * dvec3(axes_of(splat, unit) * vec3(around.re, around.im, height));
    picks[i] = {at.x, at.y, at.z};
  }
  return picks;
}

}  // namespace

Bulk<Cloud::Colour> unclamped_colours(const Cloud& cloud) {
  Bulk<Cloud::Colour> colours = cloud.colours;
  for (size_t i = 0; i < colours.size(); ++i) {
    for (int channel = 0; channel < 3; ++channel) colours[i][channel] += cloud.splats[i].excess[channel];
  }
  return colours;
}

Gaussians measure_gaussians(const Scene& scene) {
  const Cloud& cloud = scene.cloud();
  const float solidity =
      std::max(kSolidShare * std::ranges::max(cloud.splats, {}, &Cloud::Splat::opacity).opacity, kFaintest);
  std::vector<int64_t> solid;
  for (int64_t i = 0; i < cloud.size(); ++i) {
    if (cloud.splats[i].opacity >= solidity) solid.push_back(i);
  }
  const auto unseen = [&] {
    return InputError(scene.name() + ": every splat is transparent or has no size. --no-surface shows their centres");
  };
  if (solid.empty()) throw unseen();

  const std::vector<Cloud::Position> picks = pick_outline(cloud, solid);
  Gaussians all{local_space_of(cloud, picks)};
  for (const Cloud::Position& pick : picks) all.outline.push_back(all.space.local(pick));
  for (const int64_t index : solid) all.outline.push_back(all.space.local(cloud.positions[index]));

  double total = 0;
  for (int64_t i = 0; i < cloud.size(); ++i) {
    const Cloud::Splat& splat = cloud.splats[i];
    const bool counts = splat.opacity >= kFaintest && all.space.fence.holds(all.space.local(cloud.positions[i]));
    const Gaussian& shape =
        all.shapes.emplace_back(Gaussian{axes_of(splat, all.space.unit), counts ? splat.opacity : 0});
    const float area = static_cast<float>(kTwoPi) * glm::length(shape.axes[0]) * glm::length(shape.axes[1]);
    total += shape.opacity * std::min(area, kLargestArea);
    all.areas.push_back(total);
  }
  if (!(total > 0)) throw unseen();
  return all;
}

}  // namespace holosum
