#pragma once

#include "core/engine/jobs/tile_jobs.hpp"
#include "core/engine/run/slab_run.hpp"

namespace holosum::engine {

/// Launches the direct and the patch method, a step at a time.
class TileRunner {
 public:
  explicit TileRunner(Memory& memory) : jobs_(memory), slot_runs_(memory) {}

  /// Call it before kept lists go.
  void forget() { uploaded_.forget(); }

  void run(const SlabRun& run, const TileLists& lists);

 private:
  Uploaded uploaded_;
  Buffer<TileJob> jobs_;
  Buffer<SlotRun> slot_runs_;
};

}  // namespace holosum::engine
