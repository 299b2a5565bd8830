// The envelope method. Values travel in blocks of 32 x 32, in a format that is the back end's own.
//
// Nodes and weights are symmetric about a tile's centre. So going forward, a block holds the sum and the difference of
// each two nodes that mirror each other, and blocks of texels are folded. Half the products then give a texel and its
// mirror image.
#pragma once

#include <cstddef>

#include "core/engine/maths/interpolator.hpp"
#include "core/engine/work/pencils.hpp"

namespace holosum::engine {

/// A row of one tile's pencils, or a piece of it. Each of its chunks makes one envelope.
struct alignas(16) Strip {
  int tile[2];
  ChirpShape shape;  ///< Along y.
  Chirp chirp;
  int tier;
  int row, first_column;  ///< Among the lines.
  int first_pencil, pencils;
  int skip, count;  ///< Its share of the row's chunks.
  int first_envelope;
  int owner;  ///< Its tile, among those of the step.
};

struct TileStrips {
  int tile[2];
  int first, count;
};

/// Fills in both axes' weights, a lane per entry: [texel of a tile][node], and 0 for the rest of the last block.
struct WeightWork {
  static constexpr const char* kName = "weights";
  Tiling tiling[2];
  float* weights[2];
  const Interpolator* interpolator;

  [[nodiscard]] HOLOSUM_HD int entries(int a) const { return tiling[a].blocks() * kNodes * kNodes; }

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    const int index = static_cast<int>(unit) * kLanes + lane;
    index < entries(0) ? fill(index, tiling[0].size, weights[0]) : fill(index - entries(0), tiling[1].size, weights[1]);
  }

  HOLOSUM_HD void fill(int index, int size, float* table) const {
    const int texel = index / kNodes;
    const float t = static_cast<float>(2 * texel + 1 - size) / static_cast<float>(size);
    table[index] = texel < size ? interpolator->weight(index % kNodes, t) : 0;
  }
};

/// A pencil as its tile sees it.
struct SeenPencil {
  PencilView view;
  Chirp chirp;  ///< Along x.
};

struct EnvelopeStep {
  Pass pass;
  PencilTables pencils;
  const float* weights[2];
  const Interpolator* interpolator;
  const Strip* strips;
  const TileStrips* tiles;
  int strip_count;
  int groups[2];    ///< The units along an axis of a tile.
  int together[2];  ///< How many blocks of texels along an axis one unit makes, from a single reading of its input.
  Watch* watch;
  Allowance allowance;
  std::byte* envelopes;  ///< A block per chunk: x nodes by y nodes.
  std::byte* columns;    ///< A block per strip and 32 columns of texels: y nodes by columns.
  Chirp* chirps;         ///< Each envelope's along x.

  [[nodiscard]] HOLOSUM_HD int blocks(int axis) const { return pass.tiling[axis].blocks(); }
  [[nodiscard]] HOLOSUM_HD float tile_texels() const {
    return static_cast<float>(pass.tiling[0].size * pass.tiling[1].size);
  }

  [[nodiscard]] HOLOSUM_HD SeenPencil see(const Strip& strip, const Chunk& chunk) const {
    const PencilLine& x = pencils.lines[chunk.line];
    const float u = x.middle(), v = pencils.lines[strip.row].middle() * x.stretch;
    const float upright = inverse_root(1 + u * u + v * v), r = pencils.tiers[strip.tier].depth * reciprocal(upright);
    const double step = pass.space.axis[0].step;
    const ChirpShape shape = ChirpShape::of(-u * upright, (1 + v * v) * square(upright) * reciprocal(r), step);
    return {{{shape.cosine, strip.shape.cosine},
             {shape.radians_at_rim(pass.tiling[0].size), strip.shape.radians_at_rim(pass.tiling[1].size)},
             {shape.cosine, -v * upright},
             r,
             reciprocal(r),
             Entanglement::of(shape.cosine, -v * upright, reciprocal(r))},
            shape.wrapped(step)};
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
  int first_term;   ///< An envelope or a strip.
  int terms;
  int input, stride;  ///< The first term's block, and the distance to the next.
  int output;
};

/// A unit interpolates one strip's envelopes to columns of texels, multiplies their chirps in x back in, and adds them.
/// x goes first because the second, costlier step grows with the pencils along its axis, and holograms are mostly wide.
struct ColumnWork : EnvelopeStep {
  static constexpr const char* kName = "to_columns";
  static constexpr int kAxis = 0;

  [[nodiscard]] HOLOSUM_HD const std::byte* input() const { return envelopes; }
  [[nodiscard]] HOLOSUM_HD Chirp chirp(int term) const { return chirps[term]; }
  /// Block b of the tile's columns goes to block `output` + b of `columns`.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const auto index = static_cast<int>(unit / groups[0]);
    const Strip& strip = strips[index];
    return {{strip.tile[0], strip.tile[1]},
            static_cast<int>(unit % groups[0]) * together[0],
            strip.first_envelope,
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
  [[nodiscard]] HOLOSUM_HD Chirp chirp(int term) const { return strips[term].chirp; }
  /// `output` is the block of those columns in the tile.
  [[nodiscard]] HOLOSUM_HD Interpolation locate(unsigned unit) const {
    const TileStrips& tile = tiles[unit / groups[1] / blocks(0)];
    const auto column = static_cast<int>(unit / groups[1] % blocks(0));
    return {{tile.tile[0], tile.tile[1]},
            static_cast<int>(unit % groups[1]) * together[1],
            tile.first,
            tile.count,
            tile.first * blocks(0) + column,
            blocks(0),
            column};
  }
};

}  // namespace holosum::engine
