// The jobs of the envelope method: the occupied cells that each tile sees. Empty cells are in no list, and cost
// nothing.
#pragma once

#include <array>
#include <functional>

#include "core/engine/jobs/slab_view.hpp"
#include "core/engine/run/scheduler.hpp"

namespace holosum::engine {

/// A slab's lines of cells along one axis, layer after layer.
struct CellLines {
  CellLines(const SlabView& view, int axis);

  /// Chunk::chirps for a line.
  [[nodiscard]] int chirps_of(int line) const { return line * span - all[line].first_tile; }

  std::vector<CellLine> all;
  std::vector<int> first;                         ///< Per layer.
  std::vector<std::vector<SlabView::Seen>> seen;  ///< Per layer and tile.
  int span = 1;                                   ///< The most tiles that one line lights.
};

/// As many tiles as the workspace holds.
struct EnvelopeLists {
  std::vector<Strip> strips;
  std::vector<TileStrips> tiles;
  std::vector<UnitRun> envelope_costs, column_costs, texel_costs;  ///< Per tile.
  int envelopes = 0;
  Share share;  ///< Of the slab's work.
};

class EnvelopeJobs {
 public:
  /// The lines do not depend on the sort, so their tables can be made beside it.
  explicit EnvelopeJobs(const SlabView& view);

  void list_chunks(const SlabView& view, std::span<const uint32_t> cell_starts);

  /// Hands over each step as soon as it is full, so that the device can run it while the next is listed.
  void list_steps(const SlabView& view, std::span<const uint32_t> cell_starts,
                  const std::function<void(EnvelopeLists&)>& take) const;

  std::array<CellLines, 2> lines;
  std::array<int, 2> together{}, groups{};  ///< As in EnvelopeStep.
  std::vector<Chunk> chunks;
  int64_t occupied_cells = 0;

 private:
  struct Load {
    int envelopes = 0;
    double sources = 0;
  };

  Load add_strips(const SlabView& view, std::span<const uint32_t> cell_starts, int column, int row,
                  EnvelopeLists& step) const;
  void add_tile(const SlabView& view, const TileStrips& tile, const Load& load, EnvelopeLists& step) const;

  std::vector<int> chunk_starts_;  ///< Per cell of the slab.
};

}  // namespace holosum::engine
