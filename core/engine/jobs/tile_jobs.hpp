// The jobs of the direct and patch methods.
#pragma once

#include <functional>

#include "core/engine/jobs/slab_view.hpp"
#include "core/engine/run/scheduler.hpp"

namespace holosum::engine {

/// As many jobs as the workspace holds the slots of.
struct TileLists {
  std::vector<TileJob> jobs;
  std::vector<SlotRun> slot_runs;
  std::vector<UnitRun> job_costs, collect_costs;
  int slots = 0;
  Share share;  ///< Of the slab's work.
};

/// Hands over each step as soon as it is full, so that the device can run it while the next is listed.
void list_tile_jobs(const SlabView& view, std::span<const uint32_t> cell_starts,
                    const std::function<void(TileLists&)>& take);

}  // namespace holosum::engine
