#pragma once

#include "core/engine/jobs/envelope_jobs.hpp"
#include "core/engine/run/slab_run.hpp"

namespace holosum::engine {

/// Launches the envelope method, a step at a time. For each slab, call the three in their order.
class EnvelopeRunner {
 public:
  explicit EnvelopeRunner(Memory& memory);

  /// Call it before kept lists go.
  void forget();

  void make_tables(const SlabRun& run, const EnvelopeJobs& jobs);
  void upload_chunks(const SlabRun& run, const EnvelopeJobs& jobs);
  void run(const SlabRun& run, const EnvelopeJobs& jobs, const EnvelopeLists& lists);

 private:
  struct Tables {
    explicit Tables(Memory& memory) : lines(memory), chirps(memory), weights(memory) {}

    Buffer<CellLine> lines;
    Buffer<Complex> chirps;
    Buffer<float> weights;
  };

  [[nodiscard]] AxisTables tables(const EnvelopeJobs& jobs, int axis) const;

  Uploaded uploaded_tables_, uploaded_chunks_, uploaded_step_;
  std::array<Tables, 2> tables_;
  Buffer<Interpolator> interpolator_;
  Buffer<Chunk> chunks_;
  Buffer<Strip> strips_;
  Buffer<TileStrips> tiles_;
};

}  // namespace holosum::engine
