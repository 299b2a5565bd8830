#include "core/engine/run/tile_runner.hpp"

namespace holosum::engine {

void TileRunner::run(const SlabRun& run, const TileLists& lists) {
  uploaded_.ensure(run.view.use == Use::kOnce ? nullptr : &lists, [&] {
    jobs_.assign(lists.jobs);
    slot_runs_.assign(lists.slot_runs);
  });
  TileWork work{run.pass, jobs_.data(), run.cell_starts, static_cast<uint32_t>(run.view.layers.front().cells[0])};
  const bool direct = run.view.slab.scheme.method == Method::kDirect;
  const Share share = run.share.part(lists.share.from, lists.share.to);
  if (run.totals) {
    const Work adjoint = direct ? Work(DirectAdjointWork{work, *run.totals}) : PatchAdjointWork{work, *run.totals};
    return run.scheduler.run(adjoint, lists.job_costs, share, adjoint_cost(*run.totals));
  }
  work.slots = reinterpret_cast<Complex*>(run.reserve(sizeof(Complex) * lists.slots * square(run.view.tiling(0).size)));
  run.scheduler.run(direct ? Work(DirectWork{work, run.block_size}) : PatchWork{work}, lists.job_costs, share);
  run.scheduler.run(CollectWork{run.pass, slot_runs_.data(), work.slots}, lists.collect_costs, share.part(1, 1));
}

}  // namespace holosum::engine
