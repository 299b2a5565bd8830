// Survey, plan, sort, then one pass over the field per slab.
#include <fmt/format.h>

#include <map>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/engine/plan/cost.hpp"
#include "core/engine/run/envelope_runner.hpp"
#include "core/engine/run/kernels.hpp"
#include "core/engine/run/reference.hpp"
#include "core/engine/run/tile_runner.hpp"

namespace holosum::engine {
namespace {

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

void check_survey(const Survey& survey, const Space& space) {
  if (survey.counts[kNotFinite] > 0) {
    throw InputError(fmt::format("{} sources have a position, amplitude or phase that is not a finite number",
                                 survey.counts[kNotFinite]));
  }
  if (survey.counts[kNear] > 0 && !space.band_limited()) {
    throw InputError(fmt::format(
        "{} sources lie within a wavelength of the hologram's plane, where a sum with no band limit has no meaning. "
        "Move them away, or set a band limit",
        survey.counts[kNear]));
  }
}

class SlabEvaluator final : public Evaluator {
 public:
  SlabEvaluator(Memory& memory, Kernels& kernels)
      : memory_(memory),
        kernels_(&kernels),
        reference_(kernels),
        tile_runner_(memory),
        envelope_runner_(memory),
        bins_(memory),
        layers_(memory),
        waves_(memory),
        cell_starts_(memory),
        workspace_(memory) {}

  Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, Start start, const Monitor& monitor) override {
    check_request(sum, field.size(), options);
    memory_.finish();
    const Stopwatch watch;
    const double allocation_before = kernels_->allocation_ms();
    Scheduler scheduler(*kernels_, options.launch_budget * 1e3, monitor);
    Job job{make_space(sum), field, options, scheduler, start == Start::kFromZero};
    const size_t batches = std::max<size_t>(1, ceil_div<size_t>(sources.size(), batch_sources(options.workspace)));
    const size_t each = ceil_div(sources.size(), batches);
    for (size_t batch = 0; batch < batches; ++batch) {
      if (monitor.stop.stop_requested()) throw Cancelled();
      const size_t first = std::min(batch * each, sources.size());
      add_batch(job, sources.subspan(first, std::min(each, sources.size() - first)),
                {static_cast<double>(batch) / batches, static_cast<double>(batch + 1) / batches});
    }
    Evaluation& result = job.result;
    result.launches = scheduler.finish();
    memory_.finish();
    // The field is finished when the last launch ends, by the device's own clock.
    const double end_ms = result.launches.empty()
                              ? watch.elapsed_ms()
                              : result.launches.back().start_ms + result.launches.back().duration_ms;
    result.evaluate_ms = end_ms - (kernels_->allocation_ms() - allocation_before);
    result.engine = result.envelope_sources > 0 ? Engine::kEnvelope : Engine::kDirect;
    for (const auto& [size, count] : job.sources_by_tile) result.tile_sizes.push_back(size);
    std::ranges::stable_sort(result.tile_sizes, std::greater{}, [&](int size) { return job.sources_by_tile[size]; });
    result.kernels = kernels_->report(result.launches);
    return std::move(result);
  }

  Misfit measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                       const std::stop_token& stop) override {
    check_request(sum, field.size(), {});
    return reference_.measure_error(sources, sum, field, stop);
  }
  std::vector<Complex> sample(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                              const std::stop_token& stop) override {
    return reference_.sample(sources, sum, texels, stop);
  }
  double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field) override {
    check_request(sum, field.size(), {});
    return reference_.evaluate_textbook(sources, sum, field);
  }

 private:
  struct Job {
    Space space;
    DeviceSpan<Complex> field;
    const EngineOptions& options;
    Scheduler& scheduler;
    bool must_clear;
    Evaluation result{};
    std::map<int, int64_t> sources_by_tile{};
  };

  void add_batch(Job& job, DeviceSpan<const Source> sources, Share share) {
    kernels_->start_survey(sources, job.space);
    // A GPU clears the field while the host plans.
    if (std::exchange(job.must_clear, false)) memory_.fill(job.field.data(), std::byte{0}, job.field.size_bytes());
    const Survey& survey = kernels_->finish_survey();
    check_survey(survey, job.space);
    job.result.missing_sources += survey.counts[kMissing];
    job.result.near_sources += survey.counts[kNear];
    job.result.source_texels += static_cast<double>(survey.texels);

    const Plan plan = make_plan(survey, job.space, job.options, kernels_->machine());
    if (plan.slabs.empty()) return;
    bins_.assign(plan.bins);
    layers_.assign(plan.layers);
    waves_.resize(sources.size());
    cell_starts_.resize(plan.cells + 1);
    const CellFinder finder{job.space, bins_.data(), layers_.data(), plan.cells, plan.scale};
    kernels_->start_sort(sources, finder, waves_.span(), cell_starts_.span());

    double whole_ms = 0;
    for (const Slab& slab : plan.slabs) whole_ms += slab.layout.cost_ms;
    double done_ms = 0;
    for (const Slab& slab : plan.slabs) {
      const Share part = share.part(done_ms / whole_ms, (done_ms + slab.layout.cost_ms) / whole_ms);
      add_slab(job, plan, slab, part);
      done_ms += slab.layout.cost_ms;
    }
  }

  void add_slab(Job& job, const Plan& plan, const Slab& slab, Share share) {
    const Layout& layout = slab.layout;
    const auto gain = static_cast<float>(job.space.per_metre / plan.scale);
    const Pass pass{job.space, {layout.tiling[0], layout.tiling[1]}, waves_.data(), job.field.data(),
                    gain,      slab.swarm.in_front ? -gain : gain};
    const SlabRun run{slab,        std::span(plan.layers).subspan(slab.first_layer, layout.layers),
                      *kernels_,   cell_starts_.data(),
                      pass,        kernels_->machine(),
                      job.options, job.scheduler,
                      workspace_,  share};
    if (layout.method == Method::kEnvelope) {
      envelope_runner_.run(run);
    } else {
      tile_runner_.run(run);
    }
    (layout.method == Method::kDirect ? job.result.direct_sources : job.result.envelope_sources) += slab.swarm.count;
    job.sources_by_tile[layout.tiling[0].size] += slab.swarm.count;
  }

  Memory& memory_;
  Kernels* kernels_;
  Reference reference_;
  TileRunner tile_runner_;
  EnvelopeRunner envelope_runner_;
  Buffer<BinLayers> bins_;
  Buffer<Layer> layers_;
  Buffer<Wave> waves_;
  Buffer<uint32_t> cell_starts_;
  Buffer<std::byte> workspace_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(Kernels& kernels) {
  return std::make_unique<SlabEvaluator>(kernels.memory(), kernels);
}

}  // namespace holosum::engine
