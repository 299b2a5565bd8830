#pragma once

#include "core/engine/run/slab_run.hpp"

namespace holosum::engine {

/// Sums a slab by the envelope method: lists the occupied cells that each tile sees, and takes as many tiles at a time
/// as the workspace holds through the three kernels. Empty cells appear in no list, and cost nothing.
class EnvelopeRunner {
 public:
  explicit EnvelopeRunner(Memory& memory);

  void run(const SlabRun& run);

 private:
  /// The slab's lines of cells along one axis, layer after layer.
  struct Lines {
    explicit Lines(Memory& memory) : device(memory), chirps(memory), weights(memory) {}

    /// Chunk::chirps for a line.
    [[nodiscard]] int chirps_of(int line) const { return line * span - all[line].first_tile; }

    std::vector<CellLine> all;
    std::vector<int> first;                         ///< Per layer.
    std::vector<std::vector<SlabRun::Lines>> seen;  ///< Per layer and tile.
    int span = 0;
    Buffer<CellLine> device;
    Buffer<Complex> chirps;
    Buffer<float> weights;
  };

  AxisTables list_lines(const SlabRun& run, int axis);
  void list_chunks(const SlabRun& run);
  void add_tile(const SlabRun& run, int column, int row);
  void launch_step(const SlabRun& run, double done);
  void clear_step();

  std::array<Lines, 2> lines_;
  std::span<const uint32_t> cell_starts_;
  std::vector<Chunk> chunks_;
  std::vector<int> chunk_starts_;  ///< Per cell of the slab.
  std::vector<Strip> strips_;
  std::vector<TileStrips> tiles_;
  std::vector<UnitRun> envelope_costs_, column_costs_, texel_costs_;
  int envelopes_ = 0;
  double done_ = 0;
  EnvelopeStep step_{};
  Buffer<Interpolator> interpolator_;
  Buffer<Chunk> device_chunks_;
  Buffer<Strip> device_strips_;
  Buffer<TileStrips> device_tiles_;
};

}  // namespace holosum::engine
