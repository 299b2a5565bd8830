// The sum in free space: the engine, and the sources that are too near the hologram for it.
#include <utility>

#include "core/base/stopwatch.hpp"
#include "core/solve/lanes.hpp"
#include "core/solve/near_sum.hpp"

namespace holosum {
namespace {

using engine::Scheduler;

class FreeSpaceSum final : public WaveSum {
 public:
  FreeSpaceSum(engine::Kernels& kernels, Propagator& propagator)
      : kernels_(kernels), far_(kernels), near_(kernels, propagator) {}

  Evaluation evaluate(const Problem& problem, DeviceSpan<Complex> field, Start start, const Monitor& monitor) override {
    plan_ = problem;
    // A sum may have to start again, so what was there waits aside.
    const Buffer<Complex> before(kernels_.memory(), start == Start::kFromField ? field.size() : 0);
    kernels_.memory().copy(before.data(), field.data(), before.span().size_bytes());
    return run(monitor, [&](Scheduler& scheduler) {
      far_.evaluate(problem, field, scheduler, {});
      with_near(scheduler, [&](engine::Share share) { near_.evaluate(problem, field, scheduler, share); });
      add(kernels_, scheduler, before.span(), field);
    });
  }

  // What is left without the near sources' part, which is found afresh, is checked as if they were not there.
  Misfit verify(const Problem& problem, DeviceSpan<const Complex> field, const std::stop_token& stop) override {
    plan_ = problem;
    Buffer<Complex> rest(kernels_.memory());
    Misfit misfit;
    run({stop}, [&](Scheduler& scheduler) {
      far_.survey(problem);
      if (has_near()) {
        rest.resize(field.size());
        rest.zero();
        near_.evaluate(problem, rest.span(), scheduler, {0, 0});
        subtract_from(kernels_, scheduler, field, rest.span());
        field = rest.span();
        misfit = near_.verify(scheduler);
      }
      misfit = misfit + far_.verify(problem, field, scheduler);
    });
    return misfit;
  }

  Evaluation set_points(const Problem& problem) override {
    plan_ = problem;
    return run({.queue = true}, [&](Scheduler& scheduler) {
      far_.set_points(problem, scheduler);
      if (has_near()) near_.set_points(problem, scheduler);
    });
  }

  Evaluation copy_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                         const PointHints& /*hints*/) override {
    copied_.assign(sources);
    return set_points({copied_.span(), sum, options});
  }

  Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) override {
    return run(monitor, [&](Scheduler& scheduler) {
      far_.forward(weights, field, scheduler, {0, far_.far_share()});
      with_near(scheduler, [&](engine::Share share) { near_.forward(weights, field, scheduler, share); });
    });
  }

  Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) override {
    if (!receivers.slopes.empty() && plan_.sum.visibility.entries != nullptr) {
      throw std::invalid_argument("sources with a visibility have no slopes, since moving one changes what hides it");
    }
    return run(monitor, [&](Scheduler& scheduler) {
      far_.adjoint(field, receivers, scheduler, {0, far_.far_share()});
      with_near(scheduler, [&](engine::Share share) { near_.adjoint(field, receivers, scheduler, share); });
    });
  }

  Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                        const std::stop_token& stop) override {
    Buffer<Complex> rest(kernels_.memory());
    Misfit misfit;
    run({stop}, [&](Scheduler& scheduler) {
      if (has_near()) {
        rest.resize(values.size());
        rest.zero();
        near_.adjoint(field, {rest.span()}, scheduler, {0, 0});
        subtract_from(kernels_, scheduler, values, rest.span());
        values = rest.span();
        misfit = near_.verify_adjoint(scheduler);
      }
      misfit = misfit + far_.verify_adjoint(field, values, scheduler);
    });
    return misfit;
  }

  DeviceSpan<const Source> weighed(DeviceSpan<const Complex> weights) override {
    DeviceSpan<const Source> sources;
    run({}, [&](Scheduler& scheduler) { sources = far_.weighed(weights, scheduler).sources; });
    return sources;
  }

 private:
  [[nodiscard]] bool has_near() const { return far_.allotment().counts.near_sources > 0; }

  [[nodiscard]] Evaluation counts() const {
    Evaluation result = far_.allotment().counts;
    std::map<int, int64_t> by_tile = far_.allotment().sources_by_tile;
    if (has_near()) {
      const Evaluation& other = near_.allotment().counts;
      result.source_texels += other.source_texels;
      result.checked |= other.checked;
      result.repeats += other.repeats;
      for (const auto& [size, count] : near_.allotment().sources_by_tile) by_tile[size] += count;
    }
    const bool envelopes = result.envelope_sources > 0 || (has_near() && near_.allotment().counts.envelope_sources > 0);
    result.engine = envelopes ? Engine::kEnvelope : Engine::kDirect;
    for (const auto& [size, count] : by_tile) result.tile_sizes.push_back(size);
    std::ranges::stable_sort(result.tile_sizes, std::greater{}, [&](int size) { return by_tile[size]; });
    return result;
  }

  /// Runs work(scheduler), and says what it did.
  template <class Work>
  Evaluation run(const Monitor& monitor, Work work) {
    Memory& memory = kernels_.memory();
    if (!monitor.queue) memory.finish();
    const Stopwatch watch;
    const double allocation_before = kernels_.allocation_ms();
    Scheduler scheduler(kernels_, plan_.options.launch_budget * 1e3, monitor);
    work(scheduler);
    Evaluation result = counts();
    result.launches = scheduler.finish();
    if (!monitor.queue) memory.finish();
    // The result is finished when the last launch ends, by the device's own clock, unless more followed it.
    const bool by_launch = !result.launches.empty() && !has_near() && !result.checked && !monitor.queue;
    const double end_ms =
        by_launch ? result.launches.back().start_ms + result.launches.back().duration_ms : watch.elapsed_ms();
    result.evaluate_ms = end_ms - (kernels_.allocation_ms() - allocation_before);
    result.kernels = kernels_.report(result.launches);
    return result;
  }

  /// Runs `work` on near sources, whose launches may light any texel.
  template <class Work>
  void with_near(Scheduler& scheduler, Work work) {
    if (!has_near()) return;
    scheduler.cover({0, 0, plan_.sum.grid.width, plan_.sum.grid.height});
    work(engine::Share{far_.far_share(), 1});
  }

  engine::Kernels& kernels_;
  GuardedSum far_;
  NearSum near_;
  Problem plan_;
  Buffer<Source> copied_{kernels_.memory()};
};

}  // namespace

std::unique_ptr<WaveSum> make_free_space_sum(engine::Kernels& kernels, Propagator& propagator) {
  return std::make_unique<FreeSpaceSum>(kernels, propagator);
}

}  // namespace holosum
