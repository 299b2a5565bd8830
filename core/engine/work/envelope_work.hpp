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
  int groups[2];    ///< The units along an axis of a tile.
  int together[2];  ///< How many blocks of texels along an axis one unit makes, from a single reading of its input.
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

/// What a unit of either interpolation reads and makes.
struct Interpolation {
  int tile[2];
  int first_block;  ///< Of texels, along the axis.
  int first_term;   ///< A chunk or a column.
  int terms;
  int input, stride;  ///< The first term's block, and the distance to the next.
  int output;
};

/// A unit interpolates one column's envelopes to rows of texels, multiplies their chirps in y back in, and adds them.
struct RowWork : EnvelopeStep {
  static constexpr const char* kName = "nodes_to_rows";
  static constexpr int kAxis = 1;

  [[nodiscard]] HOLOSUM_HD const std::byte* input() const { return envelopes; }
  [[nodiscard]] HOLOSUM_HD int chirps(int term) const { return chunks[term].chirps; }
  /// Block b of the tile's rows goes to block `output` + b of `rows`.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const auto index = static_cast<int>(unit / groups[1]);
    const Column& column = columns[index];
    return {{column.tile[0], column.tile[1]},
            static_cast<int>(unit % groups[1]) * together[1],
            column.first_chunk,
            column.count,
            column.first_envelope,
            1,
            index * blocks(1)};
  }
};

/// A unit does the same along x for 32 rows of all of a tile's columns, and adds the result to the field.
struct TexelWork : EnvelopeStep {
  static constexpr const char* kName = "rows_to_texels";
  static constexpr int kAxis = 0;

  [[nodiscard]] HOLOSUM_HD const std::byte* input() const { return rows; }
  [[nodiscard]] HOLOSUM_HD int chirps(int term) const { return columns[term].chirps; }
  /// `output` is the first of those rows in the tile.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const TileColumns& tile = tiles[unit / groups[0] / blocks(1)];
    const auto row = static_cast<int>(unit / groups[0] % blocks(1));
    return {{tile.tile[0], tile.tile[1]},
            static_cast<int>(unit % groups[0]) * together[0],
            tile.first,
            tile.count,
            tile.first * blocks(1) + row,
            blocks(1),
            row * kNodes};
  }
};

}  // namespace holosum::engine
