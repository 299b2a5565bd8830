#pragma once

#include "core/engine/jobs/envelope_lists.hpp"
#include "core/engine/run/slab_run.hpp"

namespace holosum::engine {

/// Launches the envelope method, a step at a time. For each slab, the weights come first.
class EnvelopeRunner {
 public:
  explicit EnvelopeRunner(Memory& memory);

  /// Call it before kept lists go.
  void forget();

  void make_weights(const SlabRun& run);
  void run(const SlabRun& run, const PencilTables& pencils, const EnvelopeLists& lists);

 private:
  /// What the weights were made for: a design, and the tiles' sizes.
  std::optional<std::array<int, 3>> weighed_;
  Uploaded uploaded_step_;
  std::array<Buffer<float>, 2> weights_;
  Buffer<Interpolator> interpolators_;
  Buffer<Strip> strips_;
  Buffer<TileStrips> tiles_;
};

}  // namespace holosum::engine
