#include "core/scene/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

using Kind = Placement::Kind;

std::string length(double metres) { return describe_quantity(metres, Quantity::kLength); }

std::string counted(int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string depth_range(const Placement& placement) {
  const double back = placement.min[2], front = placement.max[2];
  const auto span = [](double nearest, double farthest) {
    return length(nearest) == length(farthest) ? length(nearest) : length(nearest) + " to " + length(farthest);
  };
  if (placement.about_focus)
    return back == 0 && front == 0 ? "in the focal plane" : "at z = " + span(back, front) + " from the focus";
  if (back == 0 && front == 0) return "in the hologram's plane";
  if (front <= 0) return span(std::abs(front), -back) + " behind the hologram";
  if (back >= 0) return span(back, front) + " in front of the hologram";
  return fmt::format("from {} behind the hologram to {} in front", length(-back), length(front));
}

}  // namespace

std::optional<double> metres_per_unit(std::optional<double> own, Units units) {
  switch (units) {
    case Units::kFromFile:
      return own;
    case Units::kMetre:
      return 1;
    case Units::kCentimetre:
      return 1e-2;
    case Units::kMillimetre:
      return 1e-3;
    case Units::kMicrometre:
      return 1e-6;
    case Units::kModel:
      break;
  }
  return std::nullopt;
}

std::string describe(const Placement& placement) {
  const char* const how = placement.kind == Kind::kModel      ? "Placed as a model"
                          : placement.kind == Kind::kPhysical ? "Physical units, summed as they stand"
                                                              : "A field, each texel a source";
  std::vector<std::string> counts{counted(placement.points, placement.sampled ? "surface sample" : "point")};
  if (placement.hidden > 0) counts.push_back(fmt::format("{} hidden", placement.hidden));
  if (placement.missing > 0) counts.push_back(fmt::format("{} missing the hologram", placement.missing));
  if (placement.outside > 0) counts.push_back(fmt::format("{} outside the fit", placement.outside));
  return fmt::format("{}: {} wide, {} high and {} deep, {}; {}.", how, length(placement.size(0)),
                     length(placement.size(1)), length(placement.size(2)), depth_range(placement),
                     fmt::join(counts, ", "));
}

std::vector<std::string> placement_notes(const Placement& placement, const Cloud& cloud) {
  std::vector<std::string> notes;
  if (placement.outside > 0) {
    notes.push_back(fmt::format("{} fell outside: far outliers are left out, so that the rest fills the hologram.",
                                counted(placement.outside, "point")));
  }
  if (placement.squash < 1) {
    notes.push_back(
        fmt::format("The model is far deeper than wide, so its depth is scaled by {:.3g} to keep it clear "
                    "of the hologram. --depth-scale multiplies that.",
                    placement.squash));
  }
  if (placement.kind == Kind::kPhysical && !cloud.triangles.empty()) {
    notes.emplace_back("In physical units, a mesh's vertices are its sources. --units model samples its surface.");
  }
  return notes;
}

std::string describe_loss(const Placement& placement, const Placement& first, const Grid& grid) {
  if (placement.lit() <= placement.black) return "nothing lights the hologram, so its lasers are to be off.";
  const auto overhang = [&](const Placement& placed) {
    return std::max({std::max(-placed.min[0], placed.max[0]) - 0.5 * grid.width * grid.pitch_x,
                     std::max(-placed.min[1], placed.max[1]) - 0.5 * grid.height * grid.pitch_y, 0.0});
  };
  std::vector<std::string> losses;
  // The first shot's outliers are placed with the rest in the later ones, whose bounds then tell nothing.
  if (first.outside == placement.outside || first.outside == 0) {
    if (overhang(placement) > overhang(first) + std::max(grid.pitch_x, grid.pitch_y)) {
      losses.push_back(fmt::format("it reaches {} past the edge", length(overhang(placement))));
    }
  }
  if (placement.missing + placement.outside > first.missing + first.outside) {
    losses.push_back(fmt::format("no light arrives from {} of {}", placement.missing + placement.outside,
                                 counted(placement.points, "point")));
  }
  if (losses.empty()) return "";
  return fmt::format("the scene partly leaves the hologram: {}.{}", fmt::join(losses, ", and "),
                     placement.kind == Kind::kModel ? " Lower --fill, or give --scale and --origin." : "");
}

void require_light(const Placement& placement, const std::string& name, const Grid& grid) {
  if (placement.lit() > placement.black) return;
  const std::string opening = name + ": nothing would light the hologram, because";
  if (placement.lit() > 0) {
    throw InputError(
        fmt::format("{} every source that reaches it is black at these wavelengths, or has an amplitude "
                    "of 0",
                    opening));
  }
  const char* const advice = placement.kind == Kind::kModel ? "Check --offset, --scale and the receiving plane."
                             : placement.kind == Kind::kPhysical
                                 ? "Check the unit, or fit the scene to the hologram with --units model."
                                 : "Check the receiving plane.";
  throw InputError(fmt::format(
      "{} no source's footprint reaches it. The sources span x = {} to {} and y = {} to {}, {}, which is {} by {}. {}",
      opening, length(placement.min[0]), length(placement.max[0]), length(placement.min[1]), length(placement.max[1]),
      depth_range(placement), length(grid.width * grid.pitch_x), length(grid.height * grid.pitch_y), advice));
}

Reading read_as(const Scene& scene, const SceneSettings& settings) {
  const Cloud& cloud = scene.cloud();
  if (cloud.field) return {.kind = Kind::kField};
  if (const auto unit = metres_per_unit(cloud.metres_per_unit, settings.units)) {
    if (!cloud.source_fault.empty()) {
      throw InputError(fmt::format("{}: {}. A scan is opened with --units model.", scene.name(), cloud.source_fault));
    }
    return {.kind = Kind::kPhysical, .metres_per_unit = *unit};
  }
  if (cloud.is_source_list() && !(cloud.sources_if_physical && settings.units == Units::kModel)) {
    throw InputError(
        fmt::format("{}: with amplitudes and phases this is a list of sources, which cannot be rescaled "
                    "and so needs a unit. Give --units m, cm, mm or um, or name a column as in x_mm.{}",
                    scene.name(), cloud.sources_if_physical ? " A scan is opened with --units model." : ""));
  }
  const bool has_sources = !cloud.sources_if_physical && (!cloud.amplitudes.empty() || !cloud.phases.empty());
  const bool vertices_are_sources = has_sources || !cloud.wavelengths.empty();
  return {.kind = Kind::kModel,
          .surface = settings.surface && !cloud.triangles.empty() && !vertices_are_sources,
          .splats = settings.surface && settings.resample && !cloud.splats.empty() && !vertices_are_sources};
}

}  // namespace holosum
