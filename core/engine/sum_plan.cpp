#include "core/engine/sum_plan.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/engine/plan/cost.hpp"
#include "core/engine/run/lanes.hpp"

namespace holosum::engine {
namespace {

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

/// A source that has weights is about three terms on a tile that a shadow's edge crosses, and each costs more.
Machine with_veils(Machine machine, const Visibility& visibility) {
  const double cost = visibility.entries == nullptr ? 1 : 1.1 + 2.5 * visibility.roughness.share;
  machine.direct_term *= cost;
  for (Products* const products : {&machine.plain, &machine.split}) {
    products->patch_source *= cost;
    products->pencil_source *= cost;
  }
  return machine;
}

}  // namespace

SumPlan::SumPlan(Kernels& kernels, Runners& runners)
    : kernels_(kernels),
      runners_(runners),
      census_(kernels.memory()),
      bins_(kernels.memory()),
      layers_(kernels.memory()),
      cell_starts_(kernels.memory()),
      origins_(kernels.memory()),
      waves_(kernels.memory()),
      entries_(kernels.memory()),
      meters_(kernels.memory()) {}

void SumPlan::set_points(DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options, Use use,
                         Tiles tiles, Scheduler& scheduler, const std::function<void()>& meanwhile) {
  partition_.slabs.clear();
  runners_.tiles.forget();
  runners_.envelopes.forget();
  kept_.clear();
  crowded_ = false;
  pencils_ = 0;
  space_ = make_space(sum);
  machine_ = with_veils(kernels_.machine(), sum.visibility);
  options_ = options;
  use_ = use;

  kernels_.start_survey(sources, space_);
  const Crowds crowds = clear_meters(sources.size());
  if (meanwhile) meanwhile();
  const Survey& survey = kernels_.finish_survey();
  check_survey(survey, space_);
  missing_ = survey.counts[kMissing];
  near_ = survey.counts[kNear];
  source_texels_ = static_cast<double>(survey.texels);
  partition_ = partition_sources(survey, space_, options, machine_, use);
  if (partition_.slabs.empty()) return;
  for (Slab& slab : partition_.slabs) {
    for (int a = 0; a < 2 && tiles == Tiles::kShifted; ++a)
      slab.scheme.tiling[a] = shifted(slab.scheme.tiling[a], space_.axis[a]);
  }

  bins_.assign(partition_.bins);
  layers_.assign(partition_.layers);
  cell_starts_.resize(partition_.cells + 1);
  origins_.resize(sources.size());
  waves_.resize(sources.size());
  entries_.resize(sum.visibility.entries != nullptr ? sources.size() : 0);
  uint32_t* const entries = entries_.size() > 0 ? entries_.data() : nullptr;
  const CellFinder finder{space_, bins_.data(), layers_.data(), partition_.cells};
  const uint32_t* const order = kernels_.start_sort(sources, finder, cell_starts_.span());
  census_.clear();
  for (const Slab& slab : partition_.slabs) {
    if (slab.scheme.method == Method::kEnvelope) census_.add(view(slab));
  }
  census_.start(layers_.data(), cell_starts_.data(), machine_, scheduler);
  kernels_.mark();
  // The host lists jobs meanwhile.
  kernels_.scan(GatherScan{sorted(), sources.data(), order, finder, cell_starts_.data(), crowds, entries},
                &meters_.data()->weights);
  listed_starts_.resize(partition_.listed_cells > 0 ? partition_.listed_cells + 1 : 0);
  kernels_.read_marked(listed_starts_.data(), cell_starts_.data(), listed_starts_.size() * sizeof(uint32_t));
  census_.read(kernels_);
  kernels_.mark();
  ran_adjoint_ = false;
  if (use == Use::kOnce) return;
  kept_.reserve(partition_.slabs.size());
  for (const Slab& slab : partition_.slabs) kept_.push_back(list_jobs(view(slab)));
  crowded_ = readings().crowded;
}

Crowds SumPlan::clear_meters(size_t sources) {
  meters_.resize(1);
  meters_.zero();
  const uint32_t limit = Crowds::limit_for(options_.tolerance, kernels_.machine().plain.rounding),
                 size = Crowds::size_for(sources, limit);
  Buffer<int64_t>& counts = kernels_.workspace().totals;
  counts.resize_exactly(ceil_div(size, 2U));
  counts.zero();
  return {reinterpret_cast<uint32_t*>(counts.data()), limit, (uint64_t{size} << 32) / std::max<size_t>(sources, 1),
          &meters_.data()->crowded};
}

SlabView SumPlan::view(const Slab& slab) const {
  return {slab,
          std::span(partition_.layers).subspan(slab.first_layer, slab.scheme.layers),
          space_,
          machine_,
          step_bytes(options_.workspace, machine_),
          use_};
}

SortedWaves SumPlan::sorted() const {
  return {space_, std::ssize(waves_), cell_starts_.data() + partition_.cells, origins_.data(), waves_.data()};
}

SumPlan::KeptJobs SumPlan::list_jobs(const SlabView& view) {
  if (view.slab.scheme.method != Method::kEnvelope) {
    std::vector<TileLists> steps;
    list_tile_jobs(view, listed_starts_, [&](TileLists& step) { steps.push_back(std::move(step)); });
    return steps;
  }
  std::vector<EnvelopeLists> steps;
  int pencils = 0;
  list_envelope_jobs(view, census_, runners_.listed, [&](EnvelopeLists& step) {
    pencils = std::max(pencils, step.most_pencils);
    steps.push_back(step);
  });
  pencils_ += pencils;
  return steps;
}

void SumPlan::set_weights(DeviceSpan<const Complex> weights) {
  if (partition_.slabs.empty()) return;
  kernels_.memory().fill(&meters_.data()->watch, std::byte{0}, sizeof(Watch));
  kernels_.scan(WeighScan{sorted(), weights.data()}, &meters_.data()->weights);
  kernels_.mark();
  ran_adjoint_ = false;
}

void SumPlan::forward(DeviceSpan<Complex> field, bool first, Scheduler& scheduler, Share share) {
  run_slabs(field.data(), first, std::nullopt, scheduler, share);
}

bool SumPlan::fills_field() const {
  const auto* const envelopes = kept_.empty() ? nullptr : std::get_if<std::vector<EnvelopeLists>>(&kept_.front());
  if (envelopes == nullptr) return false;
  const auto& tiling = partition_.slabs.front().scheme.tiling;
  int64_t unlit = int64_t{tiling[0].count} * tiling[1].count;
  for (const EnvelopeLists& step : *envelopes) unlit -= std::ssize(step.tiles);
  return unlit == 0;
}

void SumPlan::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, Scheduler& scheduler, Share share) {
  if (partition_.slabs.empty()) return;
  Gauge* const gauge = &meters_.data()->field;
  kernels_.scan(FieldScan{ceil_div<int64_t>(std::ssize(field), FieldScan::kTexelsEach), field, space_.per_metre},
                gauge);
  kernels_.memory().fill(&meters_.data()->watch, std::byte{0}, sizeof(Watch));
  ran_adjoint_ = true;

  const bool slopes = !receivers.slopes.empty();
  Buffer<int64_t>& sums = kernels_.workspace().totals;
  sums.resize_exactly(2 * waves_.size() * (slopes ? Received<true>::kParts : 1));
  sums.zero();
  const Totals totals{sums.data(), std::ssize(waves_), slopes, Totals::steps_for(std::ssize(field))};
  run_slabs(const_cast<Complex*>(field.data()), false, totals, scheduler, share);
  run_lanes(kernels_, scheduler, ScatterWork{sorted(), totals, gauge, receivers}, totals.sources, std::ssize(sums),
            share.part(1, 1));
  measure_result(receivers.values, scheduler);
}

void SumPlan::measure_result(DeviceSpan<const Complex> result, Scheduler& scheduler) {
  if (partition_.slabs.empty()) return;
  const int64_t lanes = std::min<int64_t>(ceil_div<int64_t>(std::ssize(result), 32), 1 << 16);
  Meters* const meters = meters_.data();
  const PowerWork work{result, lanes, ran_adjoint_ ? &meters->field : &meters->weights, &meters->watch.result};
  run_lanes(kernels_, scheduler, work, lanes, std::ssize(result));
  kernels_.mark();
}

void SumPlan::run_slabs(Complex* field, bool first, const std::optional<Totals>& totals, Scheduler& scheduler,
                        Share share) {
  const double whole_ms = cost_ms();
  double done_ms = 0;
  Space space = space_;
  if (entries_.size() > 0) space.visibility.entries = entries_.data();
  for (size_t index = 0; index < partition_.slabs.size(); ++index) {
    const Slab& slab = partition_.slabs[index];
    const Scheme& scheme = slab.scheme;
    const Pass pass{space,
                    {scheme.tiling[0], scheme.tiling[1]},
                    waves_.data(),
                    field,
                    totals ? &meters_.data()->field : &meters_.data()->weights,
                    slab.swarm.in_front ? -1.0F : 1.0F,
                    first && index == 0 && scheme.method == Method::kEnvelope,
                    scheme.split};
    const Share part = share.part(done_ms / whole_ms, (done_ms + scheme.cost_ms) / whole_ms);
    const SlabRun run{view(slab),          kernels_, scheduler, part, pass, cell_starts_.data(), &meters_.data()->watch,
                      options_.block_size, totals};
    use_ == Use::kOnce ? list_and_run(run) : run_kept(run, kept_[index]);
    done_ms += scheme.cost_ms;
  }
}

void SumPlan::list_and_run(const SlabRun& run) {
  if (run.view.slab.scheme.method != Method::kEnvelope) {
    return list_tile_jobs(run.view, listed_starts_, [&](TileLists& step) { runners_.tiles.run(run, step); });
  }
  runners_.envelopes.make_weights(run);
  list_envelope_jobs(run.view, census_, runners_.listed,
                     [&](EnvelopeLists& step) { runners_.envelopes.run(run, census_.tables(), step); });
}

void SumPlan::run_kept(const SlabRun& run, const KeptJobs& kept) {
  if (const auto* const envelopes = std::get_if<std::vector<EnvelopeLists>>(&kept)) {
    runners_.envelopes.make_weights(run);
    for (const EnvelopeLists& step : *envelopes) runners_.envelopes.run(run, census_.tables(), step);
  } else {
    for (const TileLists& step : std::get<std::vector<TileLists>>(kept)) runners_.tiles.run(run, step);
  }
}

Readings SumPlan::readings() const {
  if (partition_.slabs.empty()) return {};
  Meters meters{};
  kernels_.read_marked(&meters, meters_.data(), sizeof meters);
  const Gauge& gauge = ran_adjoint_ ? meters.field : meters.weights;
  const auto power = [&](const ExactSum& sum) { return sum.total() * square<double>(gauge.gain); };
  const Watch& watch = meters.watch;
  return {power(watch.powers[Watch::kObserved]),
          power(watch.powers[Watch::kAtWorst]),
          power(watch.powers[Watch::kExpected]),
          power(watch.powers[Watch::kUnwindowed]),
          power(watch.result),
          power(watch.powers[Watch::kOver]) - power(watch.powers[Watch::kUnder]),
          pencils_,
          meters.crowded != 0,
          gauge.not_finite != 0};
}

bool SumPlan::needs_watching() const {
  return crowded_ || std::ranges::any_of(partition_.slabs,
                                         [](const Slab& slab) { return slab.scheme.method == Method::kEnvelope; });
}

void SumPlan::describe(Evaluation& evaluation, std::map<int, int64_t>& sources_by_tile) const {
  evaluation.missing_sources += missing_;
  evaluation.near_sources += near_;
  evaluation.source_texels += source_texels_;
  for (const auto& [swarm, scheme, first_layer, first_tier] : partition_.slabs) {
    (scheme.method == Method::kDirect ? evaluation.direct_sources : evaluation.envelope_sources) += swarm.count;
    sources_by_tile[scheme.tiling[0].size] += swarm.count;
  }
}

double SumPlan::cost_ms() const {
  double total = 0;
  for (const Slab& slab : partition_.slabs) total += slab.scheme.cost_ms;
  return total;
}

}  // namespace holosum::engine
