#include "core/engine/run/tile_runner.hpp"

#include "core/engine/plan/cost.hpp"

namespace holosum::engine {
namespace {

constexpr size_t kMostJobs = 1 << 14;

int tile_texels(const SlabRun& run) { return square(run.pass.tiling[0].size); }

}  // namespace

void TileRunner::run(const SlabRun& run) {
  const Layer& layer = run.layers.front();
  const auto columns = run.lines_seen(layer, 0);
  const auto rows = run.lines_seen(layer, 1);
  clear_step();
  done_ = 0;
  std::vector<uint32_t> before(layer.cells[0] + 1);  // The sources that a row of tiles sees, left of each line.
  for (int row = 0; row < run.pass.tiling[1].count; ++row) {
    const auto [top, bottom] = rows[row];
    for (int line = 0; line < layer.cells[0]; ++line) {
      before[line + 1] =
          before[line] + run.cell_starts[layer.cell(line, bottom)] - run.cell_starts[layer.cell(line, top)];
    }
    if (before.back() == 0) continue;
    for (int column = 0; column < run.pass.tiling[0].count; ++column) {
      const auto [left, right] = columns[column];
      if (before[right] == before[left]) continue;
      add_tile(run, {{column, row}, layer.cell(left, top), static_cast<uint32_t>(bottom - top)},
               before[right] - before[left]);
    }
  }
  launch_step(run, 1);
}

void TileRunner::add_tile(const SlabRun& run, TileJob job, uint32_t sources) {
  const Machine& machine = run.machine;
  const int texels = tile_texels(run);
  const auto most_slots =
      static_cast<int>(std::max<int64_t>(1, step_bytes(run.options.workspace, machine) / 2 / texels / sizeof(Complex)));
  const double source_ms =
      run.slab.layout.method == Method::kDirect ? texels * machine.direct_term : machine.patch_source;
  const Region region = run.region(job.tile[0], job.tile[1]);
  const int parts = static_cast<int>(ceil_div<uint32_t>(sources, run.slab.layout.job_sources));
  const double job_ms = source_ms * sources / parts + texels * machine.field_texel;
  const auto boundary = [&](int part) { return static_cast<uint32_t>(uint64_t{sources} * part / parts); };

  for (int part = 0; part < parts;) {
    const int count = std::min(parts - part, most_slots - slots_);
    job_costs_.push_back({count, job_ms, region});
    if (parts > 1) {
      slot_runs_.push_back({{job.tile[0], job.tile[1]}, slots_, count});
      collect_costs_.push_back({texels / kLanes, count * kLanes * machine.field_texel / 2, region});
    }
    for (const int end = part + count; part < end; ++part) {
      job.skip = boundary(part);
      job.count = boundary(part + 1) - job.skip;
      job.slot = parts > 1 ? slots_++ : -1;
      jobs_.push_back(job);
    }
    if (slots_ == most_slots || jobs_.size() >= kMostJobs) {
      const Share tile{run.tiles_before(job.tile[0], job.tile[1]), run.tiles_before(job.tile[0] + 1, job.tile[1])};
      launch_step(run, tile.at(static_cast<double>(part) / parts));
    }
  }
}

void TileRunner::launch_step(const SlabRun& run, double done) {
  if (jobs_.empty()) return;
  device_jobs_.assign(jobs_);
  device_slot_runs_.assign(slot_runs_);
  run.workspace.resize(static_cast<size_t>(slots_) * tile_texels(run) * sizeof(Complex));
  auto* const slots = reinterpret_cast<Complex*>(run.workspace.data());
  const TileWork work{run.pass, device_jobs_.data(), run.device_cell_starts,
                      static_cast<uint32_t>(run.layers.front().cells[1]), slots};
  const Share share = run.share.part(done_, done);
  if (run.slab.layout.method == Method::kDirect) {
    run.scheduler.run(DirectWork{work, run.options.block_size}, job_costs_, share);
  } else {
    run.scheduler.run(PatchWork{work}, job_costs_, share);
  }
  run.scheduler.run(CollectWork{run.pass, device_slot_runs_.data(), slots}, collect_costs_, share.part(1, 1));
  clear_step();
  done_ = done;
}

void TileRunner::clear_step() {
  jobs_.clear();
  slot_runs_.clear();
  job_costs_.clear();
  collect_costs_.clear();
  slots_ = 0;
}

}  // namespace holosum::engine
