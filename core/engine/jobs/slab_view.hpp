// What the job lists of the three methods are made from.
#pragma once

#include <span>
#include <vector>

#include "core/engine/plan/cost.hpp"

namespace holosum::engine {

struct SlabView {
  const Slab& slab;
  std::span<const Layer> layers;
  const Space& space;
  const Machine& machine;
  int64_t step_bytes;  ///< That one step's intermediate values may take.
  Use use;

  [[nodiscard]] const Tiling& tiling(int axis) const { return slab.scheme.tiling[axis]; }
  [[nodiscard]] const Products& products() const { return machine.products(slab.scheme.split); }
  [[nodiscard]] Grouping grouping(int axis) const { return group_blocks(tiling(axis), machine); }

  [[nodiscard]] Region region(int column, int row) const {
    const auto cut = [&](int a, int tile) {
      const int first = tiling(a).first_texel(tile);
      return std::pair{std::max(first, 0), std::min(first + tiling(a).size, space.axis[a].texels)};
    };
    const auto [left, right] = cut(0, column);
    const auto [top, bottom] = cut(1, row);
    return {left, top, right - left, bottom - top};
  }

  /// The share of the tiles that come before this one.
  [[nodiscard]] double tiles_before(int column, int row) const {
    return (row + static_cast<double>(column) / tiling(0).count) / tiling(1).count;
  }

  /// For each tile along an axis, the lines of a layer's cells whose sources may light it.
  struct Seen {
    int begin, end;
  };
  [[nodiscard]] std::vector<Seen> lines_seen(const Layer& layer, int a) const {
    const Axis& axis = space.axis[a];
    const Interval& across = slab.swarm.across[a];
    const double reach = layer.back * axis.tangent * (1 + 1e-5) + 1e-6 * axis.last();  // Cells were found in float.
    std::vector<Seen> seen(tiling(a).count);
    for (int tile = 0; tile < tiling(a).count; ++tile) {
      const double low = std::max(tiling(a).first_texel(tile), 0) * axis.step - reach;
      const double high = (std::min(tiling(a).first_texel(tile + 1), axis.texels) - 1) * axis.step + reach;
      if (high < across.low || low > across.high) continue;
      seen[tile] = {layer.line(a, static_cast<float>(low)), layer.line(a, static_cast<float>(high)) + 1};
    }
    return seen;
  }
};

}  // namespace holosum::engine
