// The frames that carry atoms from the traps that caught them to other places.
#pragma once

#include "core/solve/spots/moves.hpp"

namespace holosum::spots {

struct RearrangeGoal {
  std::optional<double> step;  ///< The furthest that an atom goes in a frame. By default a third of a spot's size.
  bool hold_depth = false;
  SpotGoal frame{.steps = 10, .uniformity = 0.96};  ///< Its steps and uniformity, for all frames but the last.
  int steps = kUsualSpotSteps;                      ///< For the last.
  uint64_t seed = 0;
  bool target_has_intensities = false;  ///< Otherwise each atom keeps that of its trap.
};

/// In frame 0 the traps that are not needed go dark. The atoms then go in straight lines, and all arrive in the last.
/// Meanwhile their phases turn steadily to those of a fresh solution for the target, which has few ghosts. So
/// does their depth, unless it is held: the light that is held back keeps the frames even and the empty sites dark.
class Rearrangement {
 public:
  /// Plans from the solver's spots, with a flag for each. Places that are switched off are left out. The solver is not
  /// changed until next(), and must outlive it. Throws InputError.
  Rearrangement(SpotSolver& solver, std::span<const uint8_t> loaded, SpotList target, const RearrangeGoal& goal,
                const SpotMonitor& monitor);

  [[nodiscard]] int64_t frames() const { return moves_ + 1; }
  [[nodiscard]] int64_t made() const { return made_; }
  /// For each place, the trap that its atom starts in.
  [[nodiscard]] const std::vector<uint32_t>& traps() const { return traps_; }
  /// How long the paths took to plan, without the solution for the target.
  [[nodiscard]] double planning_ms() const { return planning_ms_; }

  /// Has the solver make the next frame. Its first spots are the atoms, in the target's order. In the first frames,
  /// the traps that were dropped come after them.
  Outcome next(const SpotMonitor& monitor);

 private:
  void assign(std::span<const uint8_t> loaded, const SpotList& target);
  void set_out();

  SpotSolver* solver_;
  RearrangeGoal goal_;
  std::vector<uint32_t> traps_;
  std::vector<Source> starts_;
  SpotMemory end_;
  int64_t moves_ = 0, made_ = 0;
  double furthest_ = 0, planning_ms_ = 0;
  double deepening_ = 1;  ///< From frame to frame.
};

/// The largest square block in the middle of the traps that so many atoms can fill.
SpotList block_within(const SpotList& traps, int64_t atoms);

}  // namespace holosum::spots
