#include "core/scene/screen.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/settings/figures.hpp"

namespace holosum {

namespace {

constexpr float kClosing = 0.75F;  // Of a lattice's step: no point of its plane is further from a node.
constexpr float kWidest = 48;

Discs spaced_discs(float usual, float per_spacing, float least, bool opaque) {
  return {least, std::clamp(2 * per_spacing * usual, least, kWidest), per_spacing, opaque};
}

}  // namespace

Screen::Screen(const Pose& pose, const Grid& grid)
    : width(static_cast<int>(grid.width)),
      height(static_cast<int>(grid.height)),
      origin(grid.column(pose.origin.x), grid.row(pose.origin.y), pose.origin.z) {
  const dvec3 per_metre(1 / grid.pitch_x, -1 / grid.pitch_y, 1);
  for (int axis = 0; axis < 3; ++axis) linear[axis] = vec3(per_metre * dvec3(pose.linear[axis]));
  const mat3 rows = glm::transpose(linear);
  texels_per_unit = larger(larger(glm::length(rows[0]), glm::length(rows[1])), std::numeric_limits<float>::min());
}

bool Screen::faces_picture() const {
  return linear[2].x == 0 && linear[2].y == 0 && linear[0].x * linear[1].y != linear[0].y * linear[1].x;
}

Discs closing_discs(float spacing, const Screen& screen) {
  return spaced_discs(spacing, 0.6F * screen.texels_per_unit, kClosing, true);
}

Discs blending_discs(float spacing, const Screen& screen, float least) {
  return spaced_discs(spacing, 1.2F * screen.texels_per_unit, least, false);
}

Discs discs_for(const PlacedModel& model, const Screen& screen, const Cloud& cloud, const LocalSpace& space,
                const Sum& channel, const SceneSettings& settings) {
  constexpr float kSparse = 0.015F;  // A spacing over this share of the model's size is no surface's.
  if (cloud.from_picture && settings.resample) {
    const float radius = kClosing * std::clamp(screen.texels_per_unit / static_cast<float>(space.unit), 1.0F, kWidest);
    return {radius, radius, 0, true};
  }
  const Pair spot = derive_figures(channel, model.pose.centre_depth).resolution;
  const double texels = std::max(spot[0] / channel.grid.pitch_x, spot[1] / channel.grid.pitch_y);
  const float dot = 1.25F * std::clamp(static_cast<float>(texels), 1.0F, 8.0F);
  const float usual = model.points.usual_spacing;
  if (usual == 0 || usual > kSparse * largest(model.pose.view_bounds.size())) return {dot, dot, 0, false};

  // With neither colours nor shading, only the points' density shows a shape.
  const bool opaque = !cloud.colours.empty() || (model.shade && !cloud.normals.empty());
  return opaque ? closing_discs(usual, screen) : blending_discs(usual, screen, dot);
}

std::optional<Grid> columns_over(const Placement& placement, double margin, const Staging& staging) {
  constexpr double kMostColumns = 1 << 25;
  const Grid& grid = staging.channels.front().grid;
  const dvec2 reach = std::max(-placement.min[2], placement.max[2]) * dvec2(widest_aperture(staging.channels).tangent);
  const auto span = [](double low, double high, int64_t texels, double beyond) {
    const double first = std::floor(std::max(low, -beyond));
    return Pair{first, std::max(first, std::ceil(std::min(high, texels - 1 + beyond)))};
  };
  const Pair columns = span(grid.column(placement.min[0] - margin), grid.column(placement.max[0] + margin), grid.width,
                            reach.x / grid.pitch_x);
  const Pair rows = span(grid.row(placement.max[1] + margin), grid.row(placement.min[1] - margin), grid.height,
                         reach.y / grid.pitch_y);
  const double width = columns[1] - columns[0] + 1, height = rows[1] - rows[0] + 1;
  if (width * height <= kMostColumns) {
    return Grid{std::llround(width),
                std::llround(height),
                grid.pitch_x,
                grid.pitch_y,
                grid.x((columns[0] + columns[1]) / 2),
                grid.y((rows[0] + rows[1]) / 2)};
  }
  if (staging.scene.source_phase != SourcePhase::kSmooth) return std::nullopt;
  throw InputError(
      fmt::format("source-phase: smooth sources lie one to a texel, and this model covers {:.0f}x{:.0f} "
                  "texels, over the limit of {:.0f}. Give --source-phase random",
                  width, height, kMostColumns));
}

}  // namespace holosum
