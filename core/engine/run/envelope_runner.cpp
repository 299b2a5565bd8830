#include "core/engine/run/envelope_runner.hpp"

namespace holosum::engine {
namespace {

void run_forward(const SlabRun& run, EnvelopeStep step, const EnvelopeLists& lists, Share share) {
  const size_t block_bytes = run.view.products().block_bytes;
  const size_t blocks = lists.envelopes + lists.strips.size() * step.blocks(0);
  step.envelopes = run.reserve(blocks * block_bytes + lists.envelopes * sizeof(Chirp));
  step.columns = step.envelopes + lists.envelopes * block_bytes;
  step.chirps = reinterpret_cast<Chirp*>(step.envelopes + blocks * block_bytes);
  const double summed = total_ms(lists.envelope_costs);
  const double in_columns = summed + total_ms(lists.column_costs);
  const double whole = in_columns + total_ms(lists.texel_costs);
  run.scheduler.run(EnvelopeWork{step}, lists.envelope_costs, share.part(0, summed / whole));
  run.kernels.mark();
  run.scheduler.run(ColumnWork{step}, lists.column_costs, share.part(summed / whole, in_columns / whole));
  run.scheduler.run(TexelWork{step}, lists.texel_costs, share.part(in_columns / whole, 1));
}

void run_adjoint(const SlabRun& run, const EnvelopeStep& forward, const EnvelopeLists& lists, Share share) {
  EnvelopeAdjointStep step{forward};
  const int64_t staged = step.weight_blocks() + std::ssize(lists.tiles) * step.blocks(0) * step.blocks(1);
  const size_t column_bytes = lists.strips.size() * step.blocks(0) * run.view.products().block_bytes;
  step.columns = run.reserve(column_bytes + staged * EnvelopeAdjointStep::kStagedBytes);
  step.staged = step.columns + column_bytes;

  std::vector<UnitRun> texel_costs = lists.texel_costs;
  std::vector<UnitRun> envelope_costs = lists.envelope_costs;
  for (size_t i = 0; i < lists.tiles.size(); ++i) {
    texel_costs[i].units = int64_t{lists.tiles[i].count} * step.blocks(0);
    envelope_costs[i].ms = envelope_costs[i].ms * adjoint_cost(*run.totals) + lists.column_costs[i].ms;
  }
  const UnitRun staging_cost{staged, static_cast<double>(staged) * square(kNodes) * run.view.machine.field_texel};
  const double in_columns = total_ms(texel_costs) / (total_ms(texel_costs) + total_ms(envelope_costs));
  Totals totals = *run.totals;
  totals.steps /= step.shrinking(0) * step.shrinking(1);
  run.scheduler.run(StagingWork{step}, {&staging_cost, 1}, share.part(0, 0));
  run.scheduler.run(FromTexelsWork{step}, texel_costs, share.part(0, in_columns));
  run.scheduler.run(EnvelopeAdjointWork{step, totals}, envelope_costs, share.part(in_columns, 1));
}

}  // namespace

EnvelopeRunner::EnvelopeRunner(Memory& memory)
    : weights_{Buffer<float>(memory), Buffer<float>(memory)}, interpolators_(memory), strips_(memory), tiles_(memory) {}

void EnvelopeRunner::forget() {
  weighed_.reset();
  uploaded_step_.forget();
}

void EnvelopeRunner::make_weights(const SlabRun& run) {
  const Scheme& scheme = run.view.slab.scheme;
  const std::array wanted = {scheme.design, scheme.tiling[0].size, scheme.tiling[1].size};
  if (weighed_ == wanted) return;
  weighed_.reset();
  if (interpolators_.size() == 0) interpolators_.assign(interpolators());
  WeightWork work{{scheme.tiling[0], scheme.tiling[1]}, {}, interpolators_.data() + scheme.design};
  for (int a = 0; a < 2; ++a) {
    weights_[a].resize(work.entries(a));
    work.weights[a] = weights_[a].data();
  }
  const int entries = work.entries(0) + work.entries(1);
  run.scheduler.prepare(work, {entries / kLanes, entries * run.view.machine.table_entry});
  weighed_ = wanted;
}

void EnvelopeRunner::run(const SlabRun& run, const PencilTables& pencils, const EnvelopeLists& lists) {
  uploaded_step_.ensure(run.view.use == Use::kOnce ? nullptr : &lists, [&] {
    strips_.assign(lists.strips);
    tiles_.assign(lists.tiles);
  });
  const Grouping across = run.view.grouping(0), down = run.view.grouping(1);
  const EnvelopeStep step{.pass = run.pass,
                          .pencils = pencils,
                          .weights = {weights_[0].data(), weights_[1].data()},
                          .interpolator = interpolators_.data() + run.view.slab.scheme.design,
                          .strips = strips_.data(),
                          .tiles = tiles_.data(),
                          .strip_count = static_cast<int>(lists.strips.size()),
                          .groups = {across.groups, down.groups},
                          .together = {across.together, down.together},
                          .watch = run.watch,
                          .allowance = run.view.slab.scheme.allowance};
  const Share share = run.share.part(lists.share.from, lists.share.to);
  run.totals ? run_adjoint(run, step, lists, share) : run_forward(run, step, lists, share);
}

}  // namespace holosum::engine
