#include "core/engine/run/tile_runner.hpp"

#include <utility>

#include "core/engine/plan/cost.hpp"

namespace holosum::engine {
namespace {

constexpr size_t kMostJobs = 1 << 14;

int tile_texels(const SlabRun& run) { return square(run.pass.tiling[0].size); }

/// Neighbours in a row of tiles share a run while it is far too short for its unevenness to matter to any budget.
void append(std::vector<UnitRun>& runs, const UnitRun& next) {
  constexpr double kShortMs = 0.02;
  if (runs.empty() || runs.back().region.row != next.region.row || runs.back().ms + next.ms > kShortMs) {
    runs.push_back(next);
    return;
  }
  UnitRun& last = runs.back();
  last.units += next.units;
  last.ms += next.ms;
  last.region.width = next.region.column + next.region.width - last.region.column;
}

}  // namespace

void TileRunner::run(const SlabRun& run) {
  const Layer& layer = run.layers.front();
  const auto columns = run.lines_seen(layer, 0);
  const auto rows = run.lines_seen(layer, 1);
  const auto cell_starts = run.kernels.cell_starts();
  clear_step();
  done_ = 0;
  const int64_t slot_bytes = tile_texels(run) * int64_t{sizeof(Complex)};
  most_slots_ = static_cast<int>(std::max<int64_t>(1, step_bytes(run.options.workspace, run.machine) / 2 / slot_bytes));
  std::vector<uint32_t> before(layer.cells[0] + 1);  // The sources that a row of tiles sees, left of each line.
  for (int row = 0; row < run.pass.tiling[1].count; ++row) {
    const auto [top, bottom] = rows[row];
    std::ranges::fill(before, 0);
    for (int line = top; line < bottom; ++line) {
      const uint32_t* const starts = &cell_starts[layer.cell(0, line)];
      for (int x = 0; x <= layer.cells[0]; ++x) before[x] += starts[x] - starts[0];
    }
    if (before.back() == 0) continue;
    for (int column = 0; column < run.pass.tiling[0].count; ++column) {
      const auto [left, right] = columns[column];
      if (before[right] == before[left]) continue;
      add_tile(run, {{column, row}, layer.cell(left, top), static_cast<uint32_t>(right - left)},
               before[right] - before[left]);
    }
  }
  launch_step(run, 1);
}

void TileRunner::add_tile(const SlabRun& run, TileJob job, uint32_t sources) {
  const int texels = tile_texels(run);
  const double source_ms =
      run.slab.layout.method == Method::kDirect ? texels * run.machine.direct_term : run.machine.patch_source;
  const double store_ms = texels * run.machine.field_texel;
  const Region region = run.region(job.tile[0], job.tile[1]);
  const auto launch_if_full = [&](double tile_done) {
    if (slots_ < most_slots_ && jobs_.size() < kMostJobs) return;
    launch_step(run,
                Share{run.tiles_before(job.tile[0], job.tile[1]), run.tiles_before(job.tile[0] + 1, job.tile[1])}.at(
                    tile_done));
  };
  if (std::cmp_less_equal(sources, run.slab.layout.job_sources)) {
    jobs_.push_back({{job.tile[0], job.tile[1]}, job.first_cell, job.columns, 0, sources, -1});
    append(job_costs_, {1, source_ms * sources + store_ms, region});
    return launch_if_full(1);
  }

  const auto parts = ceil_div<uint32_t>(sources, run.slab.layout.job_sources);
  const uint32_t each = sources / parts;
  const uint32_t odd = sources % parts;
  for (uint32_t part = 0; part < parts;) {
    const int count = std::min(static_cast<int>(parts - part), most_slots_ - slots_);
    slot_runs_.push_back({{job.tile[0], job.tile[1]}, slots_, count});
    append(job_costs_, {count, count * (source_ms * each + store_ms), region});
    append(collect_costs_, {texels / kLanes, count * store_ms / 2, region});
    for (const uint32_t end = part + count; part < end; ++part) {
      job.skip = part * each + std::min(part, odd);
      job.count = each + (part < odd ? 1 : 0);
      job.slot = slots_++;
      jobs_.push_back(job);
    }
    launch_if_full(static_cast<double>(part) / parts);
  }
}

void TileRunner::launch_step(const SlabRun& run, double done) {
  if (jobs_.empty()) return;
  device_jobs_.assign(jobs_);
  device_slot_runs_.assign(slot_runs_);
  auto* const slots = reinterpret_cast<Complex*>(run.reserve(sizeof(Complex) * slots_ * tile_texels(run)));
  const TileWork work{run.pass, device_jobs_.data(), run.device_cell_starts,
                      static_cast<uint32_t>(run.layers.front().cells[0]), slots};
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
