// What the runners of the three methods share.
#pragma once

#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

/// One slab of a plan, whose sources are being sorted.
struct SlabRun {
  const Slab& slab;
  std::span<const Layer> layers;
  Kernels& kernels;
  const uint32_t* device_cell_starts;
  Pass pass;
  const Machine& machine;
  const EngineOptions& options;
  Scheduler& scheduler;
  Buffer<std::byte>& workspace;  ///< For one step's intermediate values.
  Share share;

  /// The workspace, grown to `bytes` if it is smaller, and by no more: it has a budget.
  [[nodiscard]] std::byte* reserve(size_t bytes) const {
    if (bytes > workspace.size()) {
      workspace.release();
      workspace.resize(bytes);
    }
    return workspace.data();
  }

  [[nodiscard]] Region region(int column, int row) const {
    const auto cut = [&](int a, int tile) {
      const int first = pass.tiling[a].first_texel(tile);
      return std::pair{std::max(first, 0), std::min(first + pass.tiling[a].size, pass.space.axis[a].texels)};
    };
    const auto [left, right] = cut(0, column);
    const auto [top, bottom] = cut(1, row);
    return {left, top, right - left, bottom - top};
  }

  /// The share of the tiles that come before this one.
  [[nodiscard]] double tiles_before(int column, int row) const {
    return (row + static_cast<double>(column) / pass.tiling[0].count) / pass.tiling[1].count;
  }

  /// For each tile along an axis, the lines of a layer's cells whose sources may light it.
  struct Lines {
    int begin, end;
  };
  [[nodiscard]] std::vector<Lines> lines_seen(const Layer& layer, int a) const {
    const Axis& axis = pass.space.axis[a];
    const Tiling& tiling = pass.tiling[a];
    const Interval& across = slab.swarm.across[a];
    const double reach = layer.back * axis.tangent * (1 + 1e-5) + 1e-6 * axis.last();  // Cells were found in float.
    std::vector<Lines> seen(tiling.count);
    for (int tile = 0; tile < tiling.count; ++tile) {
      const double low = std::max(tiling.first_texel(tile), 0) * axis.step - reach;
      const double high = (std::min(tiling.first_texel(tile + 1), axis.texels) - 1) * axis.step + reach;
      if (high < across.low || low > across.high) continue;
      seen[tile] = {layer.line(a, static_cast<float>(low)), layer.line(a, static_cast<float>(high)) + 1};
    }
    return seen;
  }
};

}  // namespace holosum::engine
