#include "core/engine/run/envelope_runner.hpp"

namespace holosum::engine {
namespace {

const void* if_kept(const SlabRun& run, const void* lists) { return run.view.use == Use::kOnce ? nullptr : lists; }

void run_forward(const SlabRun& run, EnvelopeStep step, const EnvelopeLists& lists, Share share) {
  const size_t block_bytes = run.view.machine.block_bytes;
  step.envelopes = run.reserve((lists.envelopes + lists.strips.size() * step.blocks(0)) * block_bytes);
  step.columns = step.envelopes + lists.envelopes * block_bytes;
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
  const size_t column_bytes = lists.strips.size() * step.blocks(0) * run.view.machine.block_bytes;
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
    : tables_{Tables(memory), Tables(memory)},
      interpolator_(memory),
      chunks_(memory),
      strips_(memory),
      tiles_(memory) {}

void EnvelopeRunner::forget() {
  for (Uploaded* const uploaded : {&uploaded_tables_, &uploaded_chunks_, &uploaded_step_}) uploaded->forget();
}

AxisTables EnvelopeRunner::tables(const EnvelopeJobs& jobs, int axis) const {
  const Tables& own = tables_[axis];
  return {own.lines.data(), static_cast<int>(own.lines.size()), jobs.lines[axis].span, own.chirps.data(),
          own.weights.data()};
}

void EnvelopeRunner::make_tables(const SlabRun& run, const EnvelopeJobs& jobs) {
  uploaded_tables_.ensure(if_kept(run, &jobs), [&] {
    if (interpolator_.size() == 0) interpolator_.assign({&interpolator(), 1});
    for (int a = 0; a < 2; ++a) {
      const size_t size = run.view.tiling(a).size;
      tables_[a].lines.assign(jobs.lines[a].all);
      tables_[a].chirps.resize(jobs.lines[a].all.size() * jobs.lines[a].span * size);
      tables_[a].weights.resize(size * kNodes);
    }
    const TableWork work{run.pass, {tables(jobs, 0), tables(jobs, 1)}, interpolator_.data()};
    const int entries = work.entries(0) + work.entries(1);
    const UnitRun cost{ceil_div(entries, kLanes), entries * run.view.machine.chirp};
    run.scheduler.run(work, {&cost, 1}, run.share.part(0, 0));
  });
}

void EnvelopeRunner::upload_chunks(const SlabRun& run, const EnvelopeJobs& jobs) {
  uploaded_chunks_.ensure(if_kept(run, &jobs), [&] { chunks_.assign(jobs.chunks); });
}

void EnvelopeRunner::run(const SlabRun& run, const EnvelopeJobs& jobs, const EnvelopeLists& lists) {
  uploaded_step_.ensure(if_kept(run, &lists), [&] {
    strips_.assign(lists.strips);
    tiles_.assign(lists.tiles);
  });
  const EnvelopeStep step{.pass = run.pass,
                          .tables = {tables(jobs, 0), tables(jobs, 1)},
                          .interpolator = interpolator_.data(),
                          .chunks = chunks_.data(),
                          .strips = strips_.data(),
                          .tiles = tiles_.data(),
                          .strip_count = static_cast<int>(lists.strips.size()),
                          .groups = {jobs.groups[0], jobs.groups[1]},
                          .together = {jobs.together[0], jobs.together[1]},
                          .watch = run.watch};
  const Share share = run.share.part(lists.share.from, lists.share.to);
  run.totals ? run_adjoint(run, step, lists, share) : run_forward(run, step, lists, share);
}

}  // namespace holosum::engine
