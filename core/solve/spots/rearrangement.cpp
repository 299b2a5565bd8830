#include "core/solve/spots/rearrangement.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/stopwatch.hpp"
#include "core/io/read/input.hpp"
#include "core/settings/quantity.hpp"
#include "core/solve/spots/assignment.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum::spots {
namespace {

constexpr int64_t kMostFrames = 100'000;
constexpr double kTurnPerFrame = 0.15, kSlack = 0.05;  // In radians.

template <class T>
std::vector<T> picked(const std::vector<T>& all, std::span<const uint32_t> order) {
  std::vector<T> some;
  for (const uint32_t i : order.first(all.empty() ? 0 : order.size())) some.push_back(all[i]);
  return some;
}

}  // namespace

Rearrangement::Rearrangement(SpotSolver& solver, std::span<const uint8_t> loaded, SpotList target,
                             const RearrangeGoal& goal, const SpotMonitor& monitor)
    : solver_(&solver), goal_(goal) {
  const Stopwatch watch;
  const Triple size = solver.spot_size();
  const double step = goal.step.value_or(std::min(size[0], size[1]) / 3);
  if (!(step > 0)) refuse("the step is {}; it must be a length over 0", step);
  require_spots(target, solver.sum());
  require_apart(target, solver.sum());
  std::erase_if(target.spots, [](const Source& place) { return place.amplitude == 0; });
  assign(loaded, target);
  starts_ = picked(solver.list().spots, traps_);
  target.shapes = picked(solver.list().shapes, traps_);
  target.holds_phases = false;
  for (size_t i = 0; i < starts_.size(); ++i) {
    Source& place = target.spots[i];
    if (!goal.target_has_intensities) place.amplitude = starts_[i].amplitude;
    furthest_ = std::max(
        furthest_, square(place.x - starts_[i].x) + square(place.y - starts_[i].y) + square(place.z - starts_[i].z));
  }
  furthest_ = std::sqrt(furthest_);
  if (furthest_ / step > kMostFrames) {
    refuse("steps of {} would take {:.3g} frames, and the limit is {}. Check the step's unit",
           describe_quantity(step, Quantity::kLength), furthest_ / step, kMostFrames);
  }
  moves_ = static_cast<int64_t>(std::ceil(std::max(furthest_ / step, kPi / kTurnPerFrame)));
  planning_ms_ = watch.elapsed_ms();
  end_ = solver.try_out(std::move(target), goal.steps, goal.seed, monitor);
}

// Distances count in a spot's sizes, since traps disturb each other from much further away along the light.
void Rearrangement::assign(std::span<const uint8_t> loaded, const SpotList& target) {
  const std::vector<Source>& traps = solver_->list().spots;
  if (loaded.size() != traps.size())
    refuse("there are {} traps but {} flags for their atoms", traps.size(), loaded.size());
  const Triple size = solver_->spot_size();
  const Source& origin = target.spots.front();
  const double across = 1 / std::max(size[0], size[1]), along = 1 / size[2];
  const auto site_of = [&](const Source& spot) {
    return Site{static_cast<float>((spot.x - origin.x) * across), static_cast<float>((spot.y - origin.y) * across),
                static_cast<float>((spot.z - origin.z) * along)};
  };
  std::vector<uint32_t> filled;
  std::vector<Site> atoms, places(target.spots.size());
  for (uint32_t i = 0; i < traps.size(); ++i) {
    if (loaded[i] == 0) continue;
    if (traps[i].amplitude == 0) refuse("trap {} is switched off, so it cannot hold an atom", i + 1);
    filled.push_back(i);
    atoms.push_back(site_of(traps[i]));
  }
  if (atoms.size() < places.size()) {
    refuse("{}: there are {} places, and only {} atoms to fill them", target.name, places.size(), atoms.size());
  }
  std::ranges::transform(target.spots, places.begin(), site_of);
  traps_ = picked(filled, assign_atoms(atoms, places));
}

void Rearrangement::set_out() {
  SpotMemory now = solver_->memory();
  std::vector<uint32_t> order = traps_;
  std::vector<bool> is_kept(now.list.spots.size());
  for (const uint32_t trap : traps_) is_kept[trap] = true;
  for (uint32_t trap = 0; trap < is_kept.size(); ++trap) {
    if (!is_kept[trap]) order.push_back(trap);
  }
  solver_->recall({{picked(now.list.spots, order), now.list.name, picked(now.list.shapes, order)},
                   picked(now.weights, order),
                   picked(now.phases, order),
                   picked(now.values, order),
                   now.scales});
  solver_->steer(end_);
  const auto depth_of = [](const SpotScales& scales) { return square<double>(scales.value / scales.amplitude); };
  deepening_ = std::pow(depth_of(end_.scales) / depth_of(now.scales), 1.0 / moves_);
}

Outcome Rearrangement::next(const SpotMonitor& monitor) {
  // Ghosts gather on the empty sites of a lattice. They have dissolved when the atoms have gone so many spots' sizes.
  constexpr double kDissolved = 3, kFinalUniformity = 0.998;
  if (made_ == frames()) refuse("the rearrangement has made all of its {} frames", frames());
  if (made_ == 0) set_out();
  const double progress = static_cast<double>(made_) / moves_;
  const bool last = made_ == moves_;
  const Triple size = solver_->spot_size();
  if (last || progress * furthest_ > kDissolved * std::max(size[0], size[1])) solver_->keep_first(std::ssize(starts_));

  SpotList list = solver_->list();
  for (size_t i = 0; i < starts_.size(); ++i) {
    const Source &from = starts_[i], &to = end_.list.spots[i];
    list.spots[i] = last ? to
                         : Source{from.x + progress * (to.x - from.x), from.y + progress * (to.y - from.y),
                                  from.z + progress * (to.z - from.z),
                                  from.amplitude + static_cast<float>(progress) * (to.amplitude - from.amplitude)};
  }
  for (Source& dropped : std::span(list.spots).subspan(starts_.size())) dropped.amplitude = 0;
  SpotGoal goal{goal_.frame.steps, goal_.frame.uniformity, kSlack};
  if (made_ == 0 || last) goal.steps = std::max(goal.steps, goal_.steps);
  if (last) goal.uniformity = std::max(goal.uniformity, kFinalUniformity);
  if (goal_.hold_depth || !last) goal.depth = goal_.hold_depth || made_ == 0 ? 1 : deepening_;
  goal.progress = progress;
  const SpotScore score = solver_->move(std::move(list), goal, monitor);
  if (!goal_.hold_depth) goal.depth.reset();
  return {score, notes_on_move(score, goal, fmt::format("Frame {} of the rearrangement", made_++))};
}

// A square of an even side is centred between traps, and one of an odd side on a trap, so both centres are tried.
SpotList block_within(const SpotList& traps, int64_t atoms) {
  SpotList best{.name = "the block"};
  std::vector<Source> on;
  std::ranges::copy_if(traps.spots, std::back_inserter(on), [](const Source& trap) { return trap.amplitude != 0; });
  if (atoms == 0 || on.empty()) refuse("{}: no trap holds an atom", traps.name);
  const auto [left, right] = std::ranges::minmax(on, {}, &Source::x);
  const auto [bottom, top] = std::ranges::minmax(on, {}, &Source::y);
  Pair centre{(left.x + right.x) / 2, (bottom.y + top.y) / 2};
  const double rounding = 1e-6 * std::max(right.x - left.x, top.y - bottom.y);
  const auto distance = [&](const Source& trap) {
    return std::max(std::abs(trap.x - centre[0]), std::abs(trap.y - centre[1]));
  };
  for (int attempt = 0; attempt < 2; ++attempt) {
    std::vector<Source> ranked = on;
    std::ranges::stable_sort(ranked, {}, distance);
    const double edge = atoms < std::ssize(ranked) ? distance(ranked[atoms]) - rounding : HUGE_VAL;
    std::vector<Source> block;
    std::ranges::copy_if(on, std::back_inserter(block), [&](const Source& trap) { return distance(trap) < edge; });
    if (block.size() > best.spots.size()) best.spots = std::move(block);
    const double shift =
        distance(ranked[0]) > rounding ? distance(ranked[0]) : distance(ranked[on.size() > 1 ? 1 : 0]) / 2;
    centre = {centre[0] + shift, centre[1] + shift};
  }
  if (best.spots.empty()) refuse("{}: {} atoms fill no block", traps.name, atoms);
  return best;
}

}  // namespace holosum::spots
