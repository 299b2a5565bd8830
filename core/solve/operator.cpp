#include "core/solve/operator.hpp"

#include <algorithm>

#include "core/base/stopwatch.hpp"
#include "core/engine/run/kernels.hpp"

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

struct Operator::Parts {
  Memory& memory;
  Propagator& propagator;
  std::unique_ptr<Evaluator> evaluator;

  void add_near_sources(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                        const EngineOptions& options, const std::stop_token& stop, Evaluation& evaluation);
};

// The signed R of the sum gives a source on either side the same angular spectrum, but for its shift along z. So
// sources on both sides, and in the plane itself, can be summed from a plane that is in front of them all.
void Operator::Parts::add_near_sources(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                                       const EngineOptions& options, const std::stop_token& stop,
                                       Evaluation& evaluation) {
  if (evaluation.near_sources == 0) return;
  const Cone cone = light_cone(sum.grid, sum.wavelength, sum.band_limit);
  const double depth = near_depth(sum.grid, cone), stand_off = kStandOff * depth;
  Sum far_sum{sum.grid, sum.wavelength, sum.band_limit};
  far_sum.grid = stand_off_grid(sum.grid, cone, stand_off);

  Buffer<Source> selected(memory, sources.size());
  Buffer<Complex> far_field(memory, far_sum.grid.texels());
  propagator.select_near(sources, depth, stand_off, selected.span());
  const Evaluation part =
      evaluator->evaluate(selected.span(), far_sum, far_field.span(), options, Start::kFromZero, Monitor{.stop = stop});
  const Stopwatch carrying;
  propagator.propagate(far_field.span(), Beam{far_sum.grid, sum.wavelength}, -stand_off, sum.grid, field);
  memory.finish();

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

Operator::Operator(engine::Kernels& kernels, Propagator& propagator)
    : parts_(new Parts{kernels.memory(), propagator, engine::make_evaluator(kernels)}) {}

Operator::~Operator() = default;

Evaluation Operator::evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options, Start start, const Monitor& monitor) {
  Evaluation evaluation = parts_->evaluator->evaluate(sources, sum, field, options, start, monitor);
  parts_->add_near_sources(sources, sum, field, options, monitor.stop, evaluation);
  return evaluation;
}

Misfit Operator::verify(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                        const EngineOptions& options, const std::stop_token& stop) {
  Buffer<Complex> bare(parts_->memory, field.size());
  const Evaluation far = parts_->evaluator->evaluate(sources, sum, bare.span(), options, Start::kFromZero, {stop});
  return parts_->evaluator->measure_error(sources, sum, far.near_sources > 0 ? bare.span() : field, stop);
}

}  // namespace holosum
