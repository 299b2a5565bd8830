// The adjoint of each method: the same jobs as the sum, with each product transposed.
#pragma once

#include "core/engine/work/envelope_work.hpp"
#include "core/engine/work/tile_work.hpp"
#include "core/engine/work/totals.hpp"

namespace holosum::engine {

/// What the adjoint spends on a source, over what the sum does.
inline double adjoint_cost(const Totals& totals) { return totals.slopes ? 4 : 1.25; }

struct DirectAdjointWork : TileWork {
  static constexpr const char* kName = "direct_adjoint";
  Totals totals;
};

struct PatchAdjointWork : TileWork {
  static constexpr const char* kName = "patches_adjoint";
  Totals totals;
};

struct EnvelopeAdjointStep : EnvelopeStep {
  /// Of 32 x 32 complex values in float.
  static constexpr int kStagedBytes = kNodes * kNodes * sizeof(Complex);

  /// The weights of each block along x, then those along y, then each tile's blocks of texels, column after column.
  std::byte* staged;

  [[nodiscard]] HOLOSUM_HD int weight_blocks() const { return blocks(0) + blocks(1); }
  [[nodiscard]] HOLOSUM_HD std::byte* staged_block(int64_t index) const { return staged + index * kStagedBytes; }

  /// What a sum over an axis's blocks is multiplied by, to stay within half precision's range.
  [[nodiscard]] HOLOSUM_HD float shrinking(int axis) const { return 1 / static_cast<float>(blocks(axis)); }
};

/// A unit copies one block of weights, or of a tile's texels, into the format that the back end multiplies.
struct StagingWork : EnvelopeAdjointStep {
  static constexpr const char* kName = "stage_texels";

  struct Texels {
    int tile[2], column, row;
  };

  /// For a unit under weight_blocks().
  [[nodiscard]] HOLOSUM_HD const float* weights_of(int unit) const {
    return unit < blocks(0) ? weights[0] + unit * kNodes * kNodes : weights[1] + (unit - blocks(0)) * kNodes * kNodes;
  }

  /// For the others.
  [[nodiscard]] HOLOSUM_HD Texels texels(int unit) const {
    const int block = unit - weight_blocks();
    const TileStrips& tile = tiles[block / blocks(1) / blocks(0)];
    return {{tile.tile[0], tile.tile[1]}, block / blocks(1) % blocks(0) * kNodes, block % blocks(1) * kNodes};
  }
};

/// A unit divides 32 columns of a tile's texels by one strip's chirp in y, and carries them to the nodes along y.
struct FromTexelsWork : EnvelopeAdjointStep {
  static constexpr const char* kName = "from_texels";

  struct Unit {
    int input;   ///< The first of blocks(1) in `staged`.
    int output;  ///< In `columns`.
    Chirp chirp;
  };

  /// Neighbouring units read the same texels.
  [[nodiscard]] HOLOSUM_HD Unit locate(unsigned unit) const {
    const int index = strips[unit / blocks(0)].owner;
    const TileStrips& tile = tiles[index];
    const unsigned within = unit - tile.first * blocks(0);
    const auto column = static_cast<int>(within / tile.count);
    const int strip = tile.first + static_cast<int>(within % tile.count);
    return {weight_blocks() + (index * blocks(0) + column) * blocks(1), strip * blocks(0) + column,
            strips[strip].chirp};
  }
};

/// A unit does the same along x for one chunk's pencil, which gives its envelope, and sums that for each of its
/// sources.
struct EnvelopeAdjointWork : EnvelopeAdjointStep {
  static constexpr const char* kName = "envelopes_adjoint";
  Totals totals;
};

}  // namespace holosum::engine
