// The envelope method. Values travel in blocks of 32 x 32, in a format that is the back end's own.
#pragma once

#include <cstddef>

#include "core/engine/maths/interpolator.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// Sources of one cell that are summed together: all of them, unless there are very many.
struct Chunk {
  uint32_t first, count;
  int line;    ///< Its cell's row, among the slab's lines along y.
  int chirps;  ///< That line's chirp over tile n starts at entry (chirps + n) * the tile's size.
};

/// The chunks in one column of cells that one tile sees. Each makes one envelope.
struct Column {
  int tile[2];
  int line, chirps;  ///< As in Chunk, along x.
  int first_chunk, count;
  int first_envelope;
};

struct TileColumns {
  int tile[2];
  int first, count;
};

struct AxisTables {
  const CellLine* lines;
  int line_count, span;  ///< Each line has a chirp over `span` tiles.
  Complex* chirps;
  float* weights;  ///< [texel of a tile][node]
};

/// Fills in both axes' weights and chirps, a lane per entry.
struct TableWork {
  static constexpr const char* kName = "chirps";
  Pass pass;
  AxisTables tables[2];
  const Interpolator* interpolator;

  [[nodiscard]] HOLOSUM_HD int entries(int a) const {
    return pass.tiling[a].size * (kNodes + tables[a].line_count * tables[a].span);
  }

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int index = static_cast<int>(unit) * kLanes + lane;
    if (index < entries(0)) return fill(index, tables[0], pass.tiling[0], pass.space.axis[0].step);
    if (index < entries(0) + entries(1)) fill(index - entries(0), tables[1], pass.tiling[1], pass.space.axis[1].step);
  }

  HOLOSUM_HD void fill(int index, const AxisTables& table, const Tiling& tiling, double step) const {
    const int size = tiling.size;
    if (index < size * kNodes) {
      const int texel = index / kNodes;
      const float t = static_cast<float>(2 * texel + 1 - size) / static_cast<float>(size);
      table.weights[index] = interpolator->weight(index % kNodes, t);
      return;
    }
    index -= size * kNodes;
    const CellLine& line = table.lines[index / size / table.span];
    const int tile = line.first_tile + index / size % table.span;
    const double path = line.path((tiling.first_texel(tile) + index % size) * step);
    table.chirps[index] = phasor(fraction_of_turn(path - line.path(tiling.centre(tile) * step)));
  }
};

struct EnvelopeStep {
  Pass pass;
  AxisTables tables[2];
  const Interpolator* interpolator;
  const Chunk* chunks;
  const Column* columns;
  const TileColumns* tiles;
  int column_count;
  std::byte* envelopes;  ///< A block per chunk and tile: y nodes by x nodes.
  std::byte* rows;       ///< A block per column and 32 rows: x nodes by rows.

  [[nodiscard]] HOLOSUM_HD int blocks(int axis) const { return pass.tiling[axis].size / kNodes; }
  [[nodiscard]] HOLOSUM_HD const Complex* chirp(int axis, int chirps, int tile, int block) const {
    return tables[axis].chirps + (chirps + tile) * pass.tiling[axis].size + block * kNodes;
  }
};

/// A unit sums one chunk on one tile's nodes.
struct EnvelopeWork : EnvelopeStep {
  static constexpr const char* kName = "envelopes";
};

/// A unit interpolates one column's envelopes to 32 rows of texels, multiplies their chirps in y back in, and adds.
struct RowWork : EnvelopeStep {
  static constexpr const char* kName = "nodes_to_rows";
};

/// A unit does the same along x for a tile's columns, and adds 32 x 32 texels to the field.
struct TexelWork : EnvelopeStep {
  static constexpr const char* kName = "rows_to_texels";

  struct Place {
    TileColumns tile;
    int block[2];
  };
  /// Neighbouring units lie side by side, and so read the same rows.
  [[nodiscard]] HOLOSUM_HD Place locate(int unit) const {
    const int row = unit / blocks(0);
    return {tiles[row / blocks(1)], {unit % blocks(0), row % blocks(1)}};
  }
};

}  // namespace holosum::engine
