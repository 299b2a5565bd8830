// The envelope method. Values travel in blocks of 32 x 32, in a format that is the back end's own.
#pragma once

#include <cstddef>

#include "core/engine/maths/interpolator.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// Sources of one cell that are summed together: all of them, unless there are very many.
struct Chunk {
  uint32_t first, count;
  int line;      ///< Its cell's column, among the slab's lines along x.
  int chirps;    ///< That line's chirp over tile n starts at entry (chirps + n) * the tile's size.
  int siblings;  ///< Its cell's chunks, itself included.
};

/// The chunks in one row of cells that one tile sees. Each makes one envelope.
struct Strip {
  int tile[2];
  int line, chirps;  ///< As in Chunk, along y.
  int first_chunk, count;
  int first_envelope;
  int owner;  ///< Its tile, among those of the step.
};

struct TileStrips {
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
  const Strip* strips;
  const TileStrips* tiles;
  int strip_count;
  int groups[2];    ///< The units along an axis of a tile.
  int together[2];  ///< How many blocks of texels along an axis one unit makes, from a single reading of its input.
  Watch* watch;
  std::byte* envelopes;  ///< A block per chunk and tile: x nodes by y nodes.
  std::byte* columns;    ///< A block per strip and 32 columns of texels: y nodes by columns.

  [[nodiscard]] HOLOSUM_HD int blocks(int axis) const { return pass.tiling[axis].size / kNodes; }
  [[nodiscard]] HOLOSUM_HD float tile_texels() const {
    return static_cast<float>(pass.tiling[0].size * pass.tiling[1].size);
  }

  [[nodiscard]] HOLOSUM_HD CellView view(const Chunk& chunk, const Strip& strip, const TileExtent& tile) const {
    return view_cell(tables[0].lines[chunk.line], tables[1].lines[strip.line], tile);
  }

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
  int first_term;   ///< A chunk or a strip.
  int terms;
  int input, stride;  ///< The first term's block, and the distance to the next.
  int output;
};

/// A unit interpolates one strip's envelopes to columns of texels, multiplies their chirps in x back in, and adds them.
/// x goes first because the second, costlier step grows with the cells along its axis, and holograms are mostly wide.
struct ColumnWork : EnvelopeStep {
  static constexpr const char* kName = "to_columns";
  static constexpr int kAxis = 0;

  [[nodiscard]] HOLOSUM_HD const std::byte* input() const { return envelopes; }
  [[nodiscard]] HOLOSUM_HD int chirps(int term) const { return chunks[term].chirps; }
  /// Block b of the tile's columns goes to block `output` + b of `columns`.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const auto index = static_cast<int>(unit / groups[0]);
    const Strip& strip = strips[index];
    return {{strip.tile[0], strip.tile[1]},
            static_cast<int>(unit % groups[0]) * together[0],
            strip.first_chunk,
            strip.count,
            strip.first_envelope,
            1,
            index * blocks(0)};
  }
};

/// A unit does the same along y for 32 columns of all of a tile's strips, and adds the result to the field.
struct TexelWork : EnvelopeStep {
  static constexpr const char* kName = "to_texels";
  static constexpr int kAxis = 1;

  [[nodiscard]] HOLOSUM_HD const std::byte* input() const { return columns; }
  [[nodiscard]] HOLOSUM_HD int chirps(int term) const { return strips[term].chirps; }
  /// `output` is the first of those columns in the tile.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const TileStrips& tile = tiles[unit / groups[1] / blocks(0)];
    const auto column = static_cast<int>(unit / groups[1] % blocks(0));
    return {{tile.tile[0], tile.tile[1]},
            static_cast<int>(unit % groups[1]) * together[1],
            tile.first,
            tile.count,
            tile.first * blocks(0) + column,
            blocks(0),
            column * kNodes};
  }
};

}  // namespace holosum::engine
