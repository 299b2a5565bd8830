#pragma once

#include <limits>

#include "core/engine/plan/partition.hpp"

namespace holosum::engine {

inline constexpr double kUnaffordable = std::numeric_limits<double>::infinity();

/// A strip of more envelopes than this is interpolated in pieces, so that no job runs long.
inline constexpr int kMostStripEnvelopes = 64;

/// The workspace is shared out so: half for a batch of sources, an eighth for the tables of cells and pencils, the rest
/// for one step. A source takes 20 bytes to sort, and then either 36 as a wave or, where a plan keeps those, 64 for the
/// adjoint's totals.
inline int64_t batch_sources(int64_t workspace, Use use) {
  return std::clamp<int64_t>(workspace / 2 / (20 + (use == Use::kOnce ? 36 : 64)), 1024, 1 << 24);
}
inline int64_t step_bytes(int64_t workspace, const Machine& machine) {
  return std::min(workspace / 3, machine.step_bytes);
}

/// How many of a tile's blocks along an axis one unit of interpolation makes.
struct Grouping {
  int together, groups;
  double waste;  ///< What a block then costs, over the least that it can.
};
Grouping group_blocks(const Tiling& tiling, const Machine& machine);

/// What the slabs of one plan are priced by.
struct Market {
  const Space& space;
  const Machine& machine;
  int64_t workspace;
  Use use;
  int64_t sources;  ///< In all its slabs.
};

/// Fills in a scheme's job size and its cost, for sources spread evenly over the swarm's bounds. The cost is
/// kUnaffordable if one tile, or the slab's tables, would not fit in the workspace.
Scheme priced(Scheme scheme, const Swarm& swarm, const Market& market);

/// The sources times the tiles that each one lights.
double source_tiles(const std::array<Tiling, 2>& tiling, const Swarm& swarm, const Space& space);

}  // namespace holosum::engine
