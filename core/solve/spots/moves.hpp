// Frames whose phases are given, and what the user must know of them.
#pragma once

#include "core/solve/spots/solver.hpp"

namespace holosum::spots {

struct Outcome {
  SpotScore score;
  std::vector<std::string> notes;
};

/// Sentences on a move's frame, which they call `what`, if atoms may not live through it.
std::vector<std::string> notes_on_move(const SpotScore& score, const SpotGoal& goal, const std::string& what);

/// As SpotSolver::move().
Outcome move_quickly(SpotSolver& solver, SpotList list, const SpotGoal& goal, const SpotMonitor& monitor);

/// A move that holds the phases exactly, if that leaves the spots even and with no bright ghost. Otherwise it gives the
/// phases a little slack, or gives up as much light as it takes. It chooses the goal's `slack`.
Outcome move_cleanly(SpotSolver& solver, const SpotList& list, SpotGoal goal, const SpotMonitor& monitor);

/// As SpotSolver::solve(). A list that holds its phases is then cleaned as such a move is.
Outcome solve_cleanly(SpotSolver& solver, SpotList list, int steps, uint64_t seed, int64_t variant,
                      const SpotMonitor& monitor);

}  // namespace holosum::spots
