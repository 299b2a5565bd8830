#include "core/scene/views.hpp"

namespace holosum {

ViewLattice view_lattice(const SceneSettings& settings, std::span<const Sum> channels) {
  const int views = settings.hide ? static_cast<int>(settings.views) : 1;
  constexpr double kFlatShare = 0.8, kSteepest = 1;
  dvec2 reach(0);
  for (const Sum& channel : channels) {
    const Cone cone = light_cone(channel.grid, channel.wavelength, channel.band_limit.value_or(BandLimit{}));
    reach = glm::max(reach, glm::min(kFlatShare * dvec2(cone.tan_x, cone.tan_y), kSteepest));
  }
  const vec2 spacing(2.0 * reach / std::max(views - 1.0, 1.0));
  return {views, {spacing.x, spacing.y}};
}

ViewBox views_reaching(const Placement& placement, const vec2& half_size, const ViewLattice& views) {
  const vec3 low(to_vector(placement.min)), high(to_vector(placement.max));
  const engine::ViewRange all(0, static_cast<float>(views.count), views.count);
  if (low.z * high.z <= 0) return {all, all};
  ViewBox box = ViewBox::reaching(low, half_size, views);
  for (const vec3& corner : {vec3(low.x, low.y, high.z), vec3(high.x, high.y, low.z), high}) {
    const ViewBox own = ViewBox::reaching(corner, half_size, views);
    for (auto [range, other] : {std::pair(&box.columns, own.columns), std::pair(&box.rows, own.rows)}) {
      range->first = std::min(range->first, other.first);
      range->last = std::max(range->last, other.last);
    }
  }
  return box;
}

}  // namespace holosum
