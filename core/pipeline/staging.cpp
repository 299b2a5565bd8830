#include "core/pipeline/staging.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/optics/focal.hpp"
#include "core/scene/fit.hpp"

namespace holosum {
namespace {

/// Fitted as a model, its spots would be in the wrong places.
void require_unit(const Scene& scene, const SceneSettings& settings) {
  const Cloud& cloud = scene.cloud();
  const bool is_list = !cloud.has_z || (!cloud.amplitudes.empty() && cloud.colours.empty() && cloud.triangles.empty());
  if (!is_list || cloud.metres_per_unit || settings.units != Units::kFromFile) return;
  refuse(
      "{}: a list of spots needs a unit. Give --units m, mm or um, or name a column as in x_um. --units model fits it "
      "to the field",
      scene.name());
}

}  // namespace

Sum scene_sum(const Sum& sum) {
  return sum.fourier_lens ? Sum{focal_grid(sum.grid, sum.wavelength, *sum.fourier_lens), sum.wavelength} : sum;
}

Grid fitting_grid(const Modulation& modulation) {
  Grid grid = modulation.grid;
  if (!modulation.fourier_lens) return grid;
  grid.pitch_x = grid.pitch_y = std::numeric_limits<double>::infinity();
  for (const Channel& channel : modulation.channels) {
    const Grid own = focal_grid(modulation.grid, channel.wavelength, *modulation.fourier_lens);
    const BandLimit limit = channel.band_limit.value_or(BandLimit{});
    grid.pitch_x = std::min(grid.pitch_x, limit.x * own.pitch_x);
    grid.pitch_y = std::min(grid.pitch_y, limit.y * own.pitch_y);
  }
  return grid;
}

Figures focal_figures(const Sum& sum) {
  const Grid focal = focal_grid(sum.grid, sum.wavelength, sum.fourier_lens.value());
  Figures figures = derive_figures(sum, *sum.fourier_lens);
  figures.footprint = figures.hologram_size;
  figures.resolution = {focal.pitch_x, focal.pitch_y};
  figures.depth_of_field = 4 * square(std::min(focal.pitch_x, focal.pitch_y)) / sum.wavelength;
  figures.near_depth = 0;
  return figures;
}

Staging plan_staging(const Settings& settings, const Modulation& modulation, const Scene* scene) {
  Staging staging{scene != nullptr ? settled_for(scene->cloud(), settings.scene) : settings.scene, settings.hologram};
  for (int channel = 0; channel < std::ssize(modulation.channels); ++channel) {
    staging.channels.push_back(scene_sum(modulation.sum(channel)));
  }
  SceneSettings& placed = staging.scene;
  if (!settings.hologram.fourier_lens) {
    if (scene != nullptr && !scene->cloud().has_z && read_as(*scene, placed).kind == Placement::Kind::kPhysical) {
      staging.hologram.plane.position[2] -= centre_depth(placed);
    }
    return staging;
  }
  if (scene != nullptr) require_unit(*scene, placed);
  const Grid fitted = fitting_grid(modulation);
  staging.hologram.pitch = {fitted.pitch_x, fitted.pitch_y};
  placed.distance = 0;
  if (placed.depth_range) {
    const double depth = (*placed.depth_range)[1] - (*placed.depth_range)[0];
    placed.depth_range = {-depth / 2, depth / 2};
  }
  // The whole modulator lights every point.
  placed.compensate = false;
  placed.views = 1;
  return staging;
}

}  // namespace holosum
