#include "core/solve/operator.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/solve/lanes.hpp"
#include "core/solve/near_sum.hpp"

namespace holosum {
namespace {

using engine::Scheduler;

void check_request(const Sum& sum, size_t field_texels, const EngineOptions& options) {
  constexpr int64_t kLongestSide = 1 << 30;
  const Grid& grid = sum.grid;
  if (std::min(grid.width, grid.height) < 1 || std::max(grid.width, grid.height) > kLongestSide ||
      std::cmp_not_equal(grid.texels(), field_texels)) {
    throw InputError(
        fmt::format("a field of {} texels cannot hold a {}x{} grid", field_texels, grid.width, grid.height));
  }
  if (!(grid.pitch_x > 0 && grid.pitch_y > 0 && sum.wavelength > 0 && options.launch_budget > 0)) {
    throw InputError("the pitch, the wavelength and the launch budget must be positive");
  }
  if (options.block_size < 32 || options.block_size > 512 || !std::has_single_bit<unsigned>(options.block_size)) {
    throw InputError(fmt::format("the block size is {}; it must be 32, 64, 128, 256 or 512", options.block_size));
  }
}

}  // namespace

struct Operator::Parts {
  Parts(engine::Kernels& device, Propagator& propagator) : kernels(device), far(device), near(device, propagator) {}

  [[nodiscard]] bool has_near() const { return far.allotment().counts.near_sources > 0; }

  [[nodiscard]] Evaluation counts() const {
    Evaluation result = far.allotment().counts;
    std::map<int, int64_t> by_tile = far.allotment().sources_by_tile;
    if (has_near()) {
      const Evaluation& other = near.allotment().counts;
      result.source_texels += other.source_texels;
      result.checked |= other.checked;
      result.repeats += other.repeats;
      for (const auto& [size, count] : near.allotment().sources_by_tile) by_tile[size] += count;
    }
    const bool envelopes = result.envelope_sources > 0 || (has_near() && near.allotment().counts.envelope_sources > 0);
    result.engine = envelopes ? Engine::kEnvelope : Engine::kDirect;
    for (const auto& [size, count] : by_tile) result.tile_sizes.push_back(size);
    std::ranges::stable_sort(result.tile_sizes, std::greater{}, [&](int size) { return by_tile[size]; });
    return result;
  }

  /// Runs work(scheduler), and says what it did.
  template <class Work>
  Evaluation run(const EngineOptions& options, const Monitor& monitor, Work work) {
    Memory& memory = kernels.memory();
    if (!monitor.queue) memory.finish();
    const Stopwatch watch;
    const double allocation_before = kernels.allocation_ms();
    Scheduler scheduler(kernels, options.launch_budget * 1e3, monitor);
    work(scheduler);
    Evaluation result = counts();
    result.launches = scheduler.finish();
    if (!monitor.queue) memory.finish();
    // The result is finished when the last launch ends, by the device's own clock, unless more followed it.
    const bool by_launch = !result.launches.empty() && !has_near() && !result.checked && !monitor.queue;
    const double end_ms =
        by_launch ? result.launches.back().start_ms + result.launches.back().duration_ms : watch.elapsed_ms();
    result.evaluate_ms = end_ms - (kernels.allocation_ms() - allocation_before);
    result.kernels = kernels.report(result.launches);
    return result;
  }

  /// The plan, for arrays of these sizes.
  [[nodiscard]] const Problem& plan_for(size_t sources, size_t texels) const {
    check_request(planned.value().sum, texels, planned->options);
    if (sources != planned->sources.size()) {
      throw InputError(fmt::format("the plan has {} points, not {}", planned->sources.size(), sources));
    }
    return *planned;
  }

  /// Runs `work` on near sources, whose launches may light any texel.
  template <class Work>
  void with_near(const Grid& grid, Scheduler& scheduler, Work work) {
    if (!has_near()) return;
    scheduler.cover({0, 0, grid.width, grid.height});
    work(engine::Share{far.far_share(), 1});
  }

  Evaluation plan_lens(const Problem& problem) {
    if (!lens) throw std::logic_error("this operator has no sum for a lens");
    return lens->set_points(download(kernels.memory(), problem.sources), problem.sum, problem.options);
  }

  engine::Kernels& kernels;
  std::unique_ptr<LensSum> lens;
  GuardedSum far;
  NearSum near;
  std::optional<Problem> planned;
  Buffer<Source> all_on{kernels.memory()};
  Buffer<Complex> received{kernels.memory()};
};

Operator::Operator(engine::Kernels& kernels, Propagator& propagator, std::unique_ptr<LensSum> lens)
    : parts_(std::make_unique<Parts>(kernels, propagator)) {
  parts_->lens = std::move(lens);
}

Operator::~Operator() = default;

Evaluation Operator::evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options, Start start, const Monitor& monitor) {
  check_request(sum, field.size(), options);
  Parts& p = *parts_;
  p.planned.reset();
  if (sum.fourier_lens) {
    const double planning_ms = p.plan_lens({sources, sum, options}).evaluate_ms;
    Evaluation result = p.lens->forward({}, field, start, monitor);
    result.evaluate_ms += planning_ms;
    return result;
  }
  // A sum may have to start again, so what was there waits aside.
  const Buffer<Complex> before(p.kernels.memory(), start == Start::kFromField ? field.size() : 0);
  p.kernels.memory().copy(before.data(), field.data(), before.span().size_bytes());
  const Problem problem{sources, sum, options};
  return p.run(options, monitor, [&](Scheduler& scheduler) {
    p.far.evaluate(problem, field, scheduler, {});
    p.with_near(sum.grid, scheduler, [&](engine::Share share) { p.near.evaluate(problem, field, scheduler, share); });
    add(p.kernels, scheduler, before.span(), field);
  });
}

Evaluation Operator::set_points(DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options) {
  check_request(sum, sum.grid.texels(), options);
  Parts& p = *parts_;
  p.planned.reset();
  const Problem problem{sources, sum, options};
  const Evaluation counts =
      sum.fourier_lens ? p.plan_lens(problem) : p.run(options, {.queue = true}, [&](Scheduler& scheduler) {
        p.far.set_points(problem, scheduler);
        if (p.has_near()) p.near.set_points(problem, scheduler);
      });
  p.planned = problem;
  return counts;
}

Evaluation Operator::forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) {
  Parts& p = *parts_;
  const Problem& plan = p.plan_for(weights.size(), field.size());
  if (plan.sum.fourier_lens) return p.lens->forward(weights, field, Start::kFromZero, monitor);
  return p.run(plan.options, monitor, [&](Scheduler& scheduler) {
    p.far.forward(weights, field, scheduler, {0, p.far.far_share()});
    p.with_near(plan.sum.grid, scheduler,
                [&](engine::Share share) { p.near.forward(weights, field, scheduler, share); });
  });
}

Evaluation Operator::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) {
  Parts& p = *parts_;
  const Problem& plan = p.plan_for(receivers.values.size(), field.size());
  if (!receivers.slopes.empty() && receivers.slopes.size() != 3 * receivers.values.size()) {
    throw std::invalid_argument("each source has three slopes");
  }
  if (plan.sum.fourier_lens) return p.lens->adjoint(field, receivers, monitor);
  if (!receivers.slopes.empty() && plan.sum.visibility.entries != nullptr) {
    throw std::invalid_argument("sources with a visibility have no slopes, since moving one changes what hides it");
  }
  return p.run(plan.options, monitor, [&](Scheduler& scheduler) {
    p.far.adjoint(field, receivers, scheduler, {0, p.far.far_share()});
    p.with_near(plan.sum.grid, scheduler,
                [&](engine::Share share) { p.near.adjoint(field, receivers, scheduler, share); });
  });
}

Evaluation Operator::pull_back(DeviceSpan<const Source> sources, const Sum& sum,
                               DeviceSpan<const Complex> field_gradient, const SourceGradients& gradients,
                               const EngineOptions& options, const Monitor& monitor) {
  Parts& p = *parts_;
  const int64_t count = std::ssize(sources);
  const auto for_each_source = [&](const engine::Work& work) {
    p.run(options, {.stop = monitor.stop, .queue = monitor.queue},
          [&](Scheduler& scheduler) { run_lanes(p.kernels, scheduler, work, count, 8 * count); });
  };
  p.all_on.resize(count);
  for_each_source(engine::SwitchOnWork{sources, p.all_on.data()});
  set_points(p.all_on.span(), sum, options);
  p.received.resize(count + gradients.positions.size());
  const Receivers received{p.received.span().first(count), p.received.span().subspan(count), gradients.axes};
  const Evaluation evaluation = adjoint(field_gradient, received, monitor);
  for_each_source(engine::ChainWork{sources, received, gradients});
  return evaluation;
}

DeviceSpan<const Source> Operator::weighed(DeviceSpan<const Complex> weights) {
  Parts& p = *parts_;
  if (p.planned.value().sum.fourier_lens) return p.lens->weighed(weights);
  DeviceSpan<const Source> sources;
  p.run(p.planned.value().options, {},
        [&](Scheduler& scheduler) { sources = p.far.weighed(weights, scheduler).sources; });
  return sources;
}

// What is left without the near sources' part, which is found afresh, is checked as if they were not there.
Misfit Operator::verify(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                        const EngineOptions& options, const std::stop_token& stop) {
  check_request(sum, field.size(), options);
  Parts& p = *parts_;
  p.planned.reset();
  const Problem problem{sources, sum, options};
  if (sum.fourier_lens) {
    p.plan_lens(problem);
    return p.lens->verify(field, stop);
  }
  Buffer<Complex> rest(p.kernels.memory());
  Misfit misfit;
  p.run(options, {stop}, [&](Scheduler& scheduler) {
    p.far.survey(problem);
    if (p.has_near()) {
      rest.resize(field.size());
      rest.zero();
      p.near.evaluate(problem, rest.span(), scheduler, {0, 0});
      subtract_from(p.kernels, scheduler, field, rest.span());
      field = rest.span();
      misfit = p.near.verify(scheduler);
    }
    misfit = misfit + p.far.verify(problem, field, scheduler);
  });
  return misfit;
}

Misfit Operator::verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                                const std::stop_token& stop) {
  Parts& p = *parts_;
  const Problem& plan = p.plan_for(values.size(), field.size());
  if (plan.sum.fourier_lens) return p.lens->verify_adjoint(field, values, stop);
  Buffer<Complex> rest(p.kernels.memory());
  Misfit misfit;
  p.run(plan.options, {stop}, [&](Scheduler& scheduler) {
    if (p.has_near()) {
      rest.resize(values.size());
      rest.zero();
      p.near.adjoint(field, {rest.span()}, scheduler, {0, 0});
      subtract_from(p.kernels, scheduler, values, rest.span());
      values = rest.span();
      misfit = p.near.verify_adjoint(scheduler);
    }
    misfit = misfit + p.far.verify_adjoint(field, values, scheduler);
  });
  return misfit;
}

}  // namespace holosum
