#pragma once

#include <limits>

#include "core/engine/plan/partition.hpp"

namespace holosum::engine {

inline constexpr double kUnaffordable = std::numeric_limits<double>::infinity();

/// A strip of more envelopes than this is interpolated in pieces, so that no job runs long.
inline constexpr int kMostStripEnvelopes = 64;

/// The workspace is shared out so: half for a batch of sources, an eighth for chirps, the rest for one step. A source
/// takes 20 bytes to sort, and then either 36 as a wave or, where a plan keeps those, 64 for the adjoint's totals.
inline int64_t batch_sources(int64_t workspace, Use use) {
  return std::clamp<int64_t>(workspace / 2 / (20 + (use == Use::kOnce ? 36 : 64)), 1024, 1 << 24);
}
inline int64_t step_bytes(int64_t workspace, const Machine& machine) {
  return std::min(workspace / 3, machine.step_bytes);
}

/// How many of a tile's blocks along an axis one unit of interpolation makes, and what one block then costs.
struct Grouping {
  int together;
  double product_ms;
};
Grouping group_blocks(const Tiling& tiling, const Machine& machine);

/// Fills in a scheme's job size and its cost, for sources spread evenly over the swarm's bounds. The cost is
/// kUnaffordable if one tile would not fit in the workspace.
Scheme priced(Scheme scheme, const Swarm& swarm, const Space& space, const Machine& machine, int64_t workspace,
              Use use);

}  // namespace holosum::engine
