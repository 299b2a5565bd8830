#include "core/engine/jobs/tile_jobs.hpp"

#include <algorithm>
#include <utility>

namespace holosum::engine {
namespace {

constexpr size_t kMostJobs = 1 << 14;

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

class Lister {
 public:
  Lister(const SlabView& view, const std::function<void(TileLists&)>& take)
      : view_(view),
        take_(take),
        texels_(square(view.tiling(0).size)),
        most_slots_(
            static_cast<int>(std::max<int64_t>(1, view.step_bytes / 2 / (texels_ * int64_t{sizeof(Complex)})))) {}

  void add_tile(TileJob job, uint32_t sources) {
    const Machine& machine = view_.machine;
    const Scheme& scheme = view_.slab.scheme;
    const double source_ms =
        scheme.method == Method::kDirect ? texels_ * machine.direct_term : view_.products().patch_source;
    const double store_ms = texels_ * machine.field_texel;
    const Region region = view_.region(job.tile[0], job.tile[1]);
    const auto end_step_if_full = [&](double tile_done) {
      if (step_.slots < most_slots_ && step_.jobs.size() < kMostJobs) return;
      const Share tile{view_.tiles_before(job.tile[0], job.tile[1]), view_.tiles_before(job.tile[0] + 1, job.tile[1])};
      end_step(tile.at(tile_done));
    };

    if (std::cmp_less_equal(sources, scheme.job_sources)) {
      step_.jobs.push_back({{job.tile[0], job.tile[1]}, job.first_cell, job.columns, 0, sources, -1});
      append(step_.job_costs, {1, source_ms * sources + store_ms, region});
      return end_step_if_full(1);
    }

    const auto parts = ceil_div<uint32_t>(sources, scheme.job_sources);
    const uint32_t each = sources / parts;
    const uint32_t odd = sources % parts;
    for (uint32_t part = 0; part < parts;) {
      const int count = std::min(static_cast<int>(parts - part), most_slots_ - step_.slots);
      step_.slot_runs.push_back({{job.tile[0], job.tile[1]}, step_.slots, count});
      append(step_.job_costs, {count, count * (source_ms * each + store_ms), region});
      append(step_.collect_costs, {texels_ / kLanes, count * store_ms / 2, region});
      for (const uint32_t end = part + count; part < end; ++part) {
        job.skip = part * each + std::min(part, odd);
        job.count = each + (part < odd ? 1 : 0);
        job.slot = step_.slots++;
        step_.jobs.push_back(job);
      }
      end_step_if_full(static_cast<double>(part) / parts);
    }
  }

  void end_step(double done) {
    if (step_.jobs.empty()) return;
    step_.share.to = done;
    take_(step_);
    step_ = {.share = {done}};
  }

 private:
  const SlabView& view_;
  const std::function<void(TileLists&)>& take_;
  int texels_, most_slots_;
  TileLists step_;
};

}  // namespace

void list_tile_jobs(const SlabView& view, std::span<const uint32_t> cell_starts,
                    const std::function<void(TileLists&)>& take) {
  const Layer& layer = view.layers.front();
  const auto columns = view.lines_seen(layer, 0);
  const auto rows = view.lines_seen(layer, 1);
  Lister lister(view, take);
  std::vector<uint32_t> before(layer.cells[0] + 1);  // The sources that a row of tiles sees, left of each line.
  for (int row = 0; row < view.tiling(1).count; ++row) {
    const auto [top, bottom] = rows[row];
    std::ranges::fill(before, 0);
    for (int line = top; line < bottom; ++line) {
      const uint32_t* const starts = &cell_starts[layer.cell(0, line)];
      for (int x = 0; x <= layer.cells[0]; ++x) before[x] += starts[x] - starts[0];
    }
    if (before.back() == 0) continue;
    for (int column = 0; column < view.tiling(0).count; ++column) {
      const auto [left, right] = columns[column];
      if (before[right] == before[left]) continue;
      lister.add_tile({{column, row}, layer.cell(left, top), static_cast<uint32_t>(right - left)},
                      before[right] - before[left]);
    }
  }
  lister.end_step(1);
}

}  // namespace holosum::engine
