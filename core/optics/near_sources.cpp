#include "core/optics/near_sources.hpp"

#include <algorithm>

#include "core/base/stopwatch.hpp"
#include "core/optics/optics.hpp"

namespace holosum {
namespace {

// In near depths. From there, each near source's footprint reaches 24 to 40 texels.
constexpr double kStandOff = 4;

/// Only the light within a footprint's reach of the hologram comes back onto it.
Grid stand_off_grid(const Grid& grid, const Cone& cone, double stand_off) {
  constexpr double kGuardTexels = 16, kWidestMargin = 2048;
  const auto margin = [&](double tangent, double pitch) {
    return std::llround(std::min(stand_off * tangent / pitch + kGuardTexels, kWidestMargin));
  };
  Grid wider = grid;
  wider.width += 2 * margin(cone.tan_x, grid.pitch_x);
  wider.height += 2 * margin(cone.tan_y, grid.pitch_y);
  return wider;
}

}  // namespace

// The signed R of the sum gives a source on either side the same angular spectrum, but for its shift along z. So
// sources on both sides, and in the plane itself, can be summed from a plane that is in front of them all.
void add_near_sources(Backend& backend, DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, const std::stop_token& stop, Evaluation& evaluation) {
  if (evaluation.near_sources == 0) return;
  const Cone cone = light_cone(sum.grid, sum.wavelength, sum.band_limit);
  const double depth = near_depth(sum.grid, cone), stand_off = kStandOff * depth;
  Sum far_sum{sum.grid, sum.wavelength, sum.band_limit};
  far_sum.grid = stand_off_grid(sum.grid, cone, stand_off);

  Buffer<Source> selected(backend.memory(), sources.size());
  Buffer<Complex> far_field(backend.memory(), far_sum.grid.texels());
  backend.optics().select_near(sources, depth, stand_off, selected.span());
  const Evaluation part = backend.evaluator().evaluate(selected.span(), far_sum, far_field.span(), options,
                                                       Start::kFromZero, Monitor{.stop = stop});
  const Stopwatch carrying;
  backend.optics().propagate(far_field.span(), Beam{far_sum.grid, sum.wavelength}, -stand_off, sum.grid, field);
  backend.memory().finish();

  for (Launch launch : part.launches) {
    launch.start_ms += evaluation.evaluate_ms;
    launch.region = {0, 0, sum.grid.width, sum.grid.height};
    evaluation.launches.push_back(launch);
  }
  for (const KernelReport& kernel : part.kernels) {
    if (std::ranges::count(evaluation.kernels, kernel.name, &KernelReport::name) == 0) {
      evaluation.kernels.push_back(kernel);
    }
  }
  evaluation.source_texels += part.source_texels;
  evaluation.evaluate_ms += part.evaluate_ms + carrying.elapsed_ms();
}

Evaluation sum_sources(Backend& backend, DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                       const EngineOptions& options, Start start, const Monitor& monitor) {
  Evaluation evaluation = backend.evaluator().evaluate(sources, sum, field, options, start, monitor);
  add_near_sources(backend, sources, sum, field, options, monitor.stop, evaluation);
  return evaluation;
}

}  // namespace holosum
