#include "core/solve/spots/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/solve/spots/list.hpp"

namespace holosum::spots {
namespace {

constexpr double kFaintGhost = 0.19;

struct Fault {
  double times;  ///< How many times too uneven a frame is, its worst ghost too bright, or a turn too far.
  double ghost;  ///< 0 for the zero order, which no frame changes.
};

Fault fault_of(SpotSolver& solver, const SpotScore& score, const SpotGoal& goal, const std::stop_token& stop) {
  constexpr double kEven = 0.99;
  const Ghost ghost = solver.worst_ghost(stop);
  const std::optional<Triple> zero = solver.zero_order();
  const bool is_zero_order =
      zero && std::hypot(ghost.position[0] - (*zero)[0], ghost.position[1] - (*zero)[1]) < 2 * solver.spot_size()[0];
  const double seen = is_zero_order ? 0 : ghost.intensity;
  return {std::max({score.turn / kMostTurn, (1 - score.uniformity) / (1 - std::min(kEven, goal.uniformity)),
                    seen / kFaintGhost}),
          seen};
}

}  // namespace

std::vector<std::string> notes_on_move(const SpotScore& score, const SpotGoal& goal, const std::string& what) {
  constexpr double kShallow = 0.95;
  std::vector<std::string> notes;
  if (!(score.uniformity >= kLeastUniformity)) {
    notes.push_back(fmt::format("{} has a uniformity of only {:.3f}. Move the spots less far, or allow more steps.",
                                what, score.uniformity));
  }
  if (score.turn > kMostTurn) {
    notes.push_back(
        fmt::format("{} turns a spot's phase by {:.2f} rad from the one that it should hold.", what, score.turn));
  }
  if (goal.depth && std::max(score.depth, 1 / score.depth) > 1 / kShallow) {
    notes.push_back(
        fmt::format("{} gives the spots {:.0f}% of the depth that they should hold.", what, 100 * score.depth));
  }
  return notes;
}

Outcome move_quickly(SpotSolver& solver, SpotList list, const SpotGoal& goal, const SpotMonitor& monitor) {
  const SpotScore score = solver.move(std::move(list), goal, monitor);
  return {score, notes_on_move(score, goal, "The move")};
}

// The less of its light a frame gives the spots, the nearer it comes to their plain sum, which has no ghosts.
Outcome move_cleanly(SpotSolver& solver, const SpotList& list, SpotGoal goal, const SpotMonitor& monitor) {
  constexpr double kSlack = 0.1, kDimming = 0.8, kWorthwhile = 0.9;
  constexpr int kMostDimmings = 8;
  const SpotMemory before = solver.memory();
  goal.slack = 0;
  SpotScore score = solver.move(list, goal, monitor);
  Fault fault = fault_of(solver, score, goal, monitor.stop);
  const SpotScore firm = score;
  const bool holds_depth = goal.depth.has_value();

  bool is_shown = true;
  const auto show = [&](const SpotGoal& other) {
    solver.recall(before);
    return solver.move(list, other, {monitor.stop});
  };
  const auto attempt = [&](const SpotGoal& other) {
    const SpotScore found = show(other);
    const Fault own = fault_of(solver, found, other, monitor.stop);
    is_shown = own.times < kWorthwhile * fault.times || own.times <= 1;
    if (is_shown) std::tie(goal, score, fault) = std::tuple(other, found, own);
  };
  if (fault.times > 1 && !list.holds_phases) attempt({goal.steps, goal.uniformity, kSlack, goal.depth});
  for (int round = 1; round <= kMostDimmings && fault.times > 1 && !holds_depth && (is_shown || round <= 2); ++round) {
    attempt({goal.steps, goal.uniformity, goal.slack, firm.depth * std::pow(kDimming, round)});
  }
  if (!is_shown) show(goal);

  Outcome outcome{score, notes_on_move(score, goal, "The frame for " + list.name)};
  if (goal.depth && !holds_depth) {
    outcome.notes.push_back(
        fmt::format("With their phases held, {} would be uneven or have bright ghosts, so their frame gives up {:.0f}% "
                    "of the light.",
                    list.name.starts_with("the spots") ? list.name : "the spots of " + list.name,
                    100 * (1 - score.efficiency / firm.efficiency)));
  }
  if (fault.ghost > kFaintGhost) {
    outcome.notes.push_back(
        fmt::format("The frame for {} has a ghost {:.2f} times as bright as a spot.", list.name, fault.ghost));
  }
  return outcome;
}

Outcome solve_cleanly(SpotSolver& solver, SpotList list, int steps, uint64_t seed, int64_t variant,
                      const SpotMonitor& monitor) {
  const SpotScore score = solver.solve(std::move(list), steps, seed, variant, monitor);
  if (!solver.list().holds_phases) return {score};
  SpotMemory first = solver.memory();
  first.values = first.phases;  // That frame is never shown. What counts is the turn from the list's phases.
  solver.recall(first);
  return move_cleanly(solver, first.list, {steps}, {monitor.stop});
}

}  // namespace holosum::spots
