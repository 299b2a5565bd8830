#include "core/solve/operator.hpp"

#include <bit>
#include <utility>

#include "core/io/read/input.hpp"
#include "core/solve/lanes.hpp"

namespace holosum {
namespace {

void require_texels(const Grid& grid, size_t texels) {
  constexpr int64_t kLongestSide = 1 << 30;
  if (std::min(grid.width, grid.height) < 1 || std::max(grid.width, grid.height) > kLongestSide ||
      std::cmp_not_equal(grid.texels(), texels)) {
    refuse("a field of {} texels cannot hold a {}x{} grid", texels, grid.width, grid.height);
  }
}

}  // namespace

Operator::Operator(engine::Kernels& kernels, Propagator& propagator, std::unique_ptr<WaveSum> lens)
    : kernels_(&kernels),
      free_space_(make_free_space_sum(kernels, propagator)),
      lens_(std::move(lens)),
      all_on_(kernels.memory()),
      received_(kernels.memory()) {}

WaveSum& Operator::begin(const Sum& sum, size_t texels, const EngineOptions& options) {
  require_texels(sum.grid, texels);
  if (!(sum.grid.pitch_x > 0 && sum.grid.pitch_y > 0 && sum.wavelength > 0 && options.launch_budget > 0)) {
    refuse("the pitch, the wavelength and the launch budget must be positive");
  }
  if (options.block_size < 32 || options.block_size > 512 || !std::has_single_bit<unsigned>(options.block_size)) {
    refuse("the block size is {}; it must be 32, 64, 128, 256 or 512", options.block_size);
  }
  plan_.reset();
  const std::unique_ptr<WaveSum>& waves = sum.fourier_lens ? lens_ : free_space_;
  if (!waves) throw std::logic_error("this operator has no sum for a lens");
  return *waves;
}

WaveSum& Operator::planned(size_t sources, size_t texels) const {
  const Plan& plan = plan_.value();
  require_texels(plan.grid, texels);
  if (sources != plan.sources) refuse("the plan has {} points, not {}", plan.sources, sources);
  return *plan.waves;
}

Evaluation Operator::evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options, Start start, const Monitor& monitor) {
  return begin(sum, field.size(), options).evaluate({sources, sum, options}, field, start, monitor);
}

Misfit Operator::verify(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                        const EngineOptions& options, const std::stop_token& stop) {
  return begin(sum, field.size(), options).verify({sources, sum, options}, field, stop);
}

Evaluation Operator::set_points(DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options) {
  WaveSum& waves = begin(sum, sum.grid.texels(), options);
  Evaluation counts = waves.set_points({sources, sum, options});
  plan_ = {&waves, sources.size(), sum.grid};
  return counts;
}

Evaluation Operator::copy_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                                 const PointHints& hints) {
  WaveSum& waves = begin(sum, sum.grid.texels(), options);
  Evaluation counts = waves.copy_points(sources, sum, options, hints);
  plan_ = {&waves, sources.size(), sum.grid};
  return counts;
}

Evaluation Operator::forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) {
  return planned(weights.size(), field.size()).forward(weights, field, monitor);
}

Evaluation Operator::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) {
  if (!receivers.slopes.empty() && receivers.slopes.size() != 3 * receivers.values.size()) {
    throw std::invalid_argument("each source has three slopes");
  }
  return planned(receivers.values.size(), field.size()).adjoint(field, receivers, monitor);
}

Misfit Operator::verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                                const std::stop_token& stop) {
  return planned(values.size(), field.size()).verify_adjoint(field, values, stop);
}

DeviceSpan<const Source> Operator::weighed(DeviceSpan<const Complex> weights) {
  return plan_.value().waves->weighed(weights);
}

Evaluation Operator::pull_back(DeviceSpan<const Source> sources, const Sum& sum,
                               DeviceSpan<const Complex> field_gradient, const SourceGradients& gradients,
                               const EngineOptions& options, const Monitor& monitor) {
  const int64_t count = std::ssize(sources);
  const Monitor quiet{.stop = monitor.stop, .queue = monitor.queue};
  const auto for_each_source = [&](const engine::Work& work) {
    engine::Scheduler scheduler(*kernels_, options.launch_budget * 1e3, quiet);
    run_lanes(*kernels_, scheduler, work, count, 8 * count);
    scheduler.finish();
    if (!monitor.queue) kernels_->memory().finish();
  };
  all_on_.resize(count);
  for_each_source(engine::SwitchOnWork{sources, all_on_.data()});
  set_points(all_on_.span(), sum, options);
  received_.resize(count + gradients.positions.size());
  const Receivers received{received_.span().first(count), received_.span().subspan(count), gradients.axes};
  const Evaluation evaluation = adjoint(field_gradient, received, monitor);
  for_each_source(engine::ChainWork{sources, received, gradients});
  return evaluation;
}

}  // namespace holosum
