#pragma once

#include "core/engine/run/slab_run.hpp"

namespace holosum::engine {

/// Sums a slab by the direct or the patch method: lists each tile's jobs, and launches them a step at a time.
class TileRunner {
 public:
  explicit TileRunner(Memory& memory) : device_jobs_(memory), device_slot_runs_(memory) {}

  void run(const SlabRun& run);

 private:
  void add_tile(const SlabRun& run, TileJob job, uint32_t sources);
  void launch_step(const SlabRun& run, double done);
  void clear_step();

  std::vector<TileJob> jobs_;
  std::vector<SlotRun> slot_runs_;
  std::vector<UnitRun> job_costs_, collect_costs_;
  int slots_ = 0, most_slots_ = 0;
  double done_ = 0;
  Buffer<TileJob> device_jobs_;
  Buffer<SlotRun> device_slot_runs_;
};

}  // namespace holosum::engine
