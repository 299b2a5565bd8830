// From a list of spots straight to a frame, and what a frame gives them.
#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/pipeline/frame_method.hpp"
#include "core/scene/picking.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum {
namespace {

double power_of(const SpotList& list) {
  double power = 0;
  for (const Source& spot : list.spots) power += square<double>(spot.amplitude);
  return power;
}

}  // namespace

std::optional<SpotScore> worst_of(std::span<const std::optional<SpotScore>> channels) {
  std::optional<SpotScore> worst;
  for (const std::optional<SpotScore>& own : channels) {
    if (!own) continue;
    const SpotScore so_far = worst.value_or(*own);
    worst = {std::min(so_far.uniformity, own->uniformity), std::min(so_far.efficiency, own->efficiency)};
  }
  return worst;
}

SpotSolver& SpotMethod::solver(const Pipeline& target, const Setup& setup, int channel) {
  if (!solver_) solver_ = backend_->make_spot_solver();
  solver_->set_up(setup.only(channel), target.settings().engine);
  return *solver_;
}

// Every list of a sequence starts from the first one's weights and phases, so each frame follows from its own settings.
const SpotMemory& SpotMethod::moved_from(Pipeline& target, SpotSolver& solver, int channel, int64_t number) {
  Settings first = target.settings();
  first.file.scene = std::exchange(first.encoding.moved_from, {});
  if (const std::pair key(first, target.log.revision.files); std::exchange(first_made_with_, key) != key)
    first_.clear();
  if (const auto kept = first_.find({channel, number}); kept != first_.end()) return kept->second;
  Pipeline earlier(*backend_, first);
  earlier.monitor.stop = target.monitor.stop;
  if (!earlier.recipe().is_list) refuse("moved-from: {} is no list of spots", path_text(first.file.scene));
  solver.solve(earlier.spots(channel, number), target.recipe().steps(), phase_seed(first.scene.seed, number), number,
               {target.monitor.stop});
  return first_[{channel, number}] = solver.memory();
}

FrameFigures SpotMethod::make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& watch) {
  const Settings& settings = target.settings();
  const int steps = target.recipe().steps();
  target.require_memory({.field = solver_bytes(setup.modulation), .frame = frame_bytes(settings)});
  const Stopwatch clock;
  frame_.reshape(setup.frame_shape());
  FrameFigures figures{.group = {number, 1}};
  for (int channel = 0; channel < setup.channels(); ++channel) {
    const auto on_step = [&](double done) {
      if (watch.on_progress) watch.on_progress((channel + done) / setup.channels(), 1);
    };
    const SpotMonitor monitor{target.monitor.stop, on_step};
    SpotList list = target.spots(channel, number);
    const double power = power_of(list);
    const DeviceSpan<uint8_t> levels(frame_.channel(channel).data, frame_.shape().channel_bytes());
    std::optional<SpotScore>& score = figures.spots.emplace_back();
    FieldStrength& strength = figures.strengths.emplace_back();
    if (power == 0 && (setup.channels() > 1 || target.allows_darkness)) {  // Its laser stays off.
      clear(backend_->memory(), levels);
      continue;
    }
    SpotSolver& own = solver(target, setup, channel);
    if (settings.encoding.moved_from.empty()) {
      score = own.solve(std::move(list), steps, phase_seed(settings.scene.seed, number), number, monitor);
    } else {
      own.recall(moved_from(target, own, channel, number));
      score = own.move(std::move(list), {.steps = steps, .slack = std::nullopt}, monitor);
    }
    strength.laser_power = power / score->efficiency;
    backend_->memory().copy(levels.data(), own.frame().bytes().data(), levels.size());
    for (std::string& note : spots::notes_on(own.list(), setup.modulation, channel)) {
      if (std::ranges::count(figures.notes, note) == 0) figures.notes.push_back(std::move(note));
    }
  }
  target.log.times.optimise_ms = lap_ms(target, clock);
  return figures;
}

SpotFigures SpotMethod::judge(Pipeline& target, const Setup& setup, int channel, int64_t number, Levels frame) {
  SpotList list = target.spots(channel, number);
  if (power_of(list) == 0) return {};
  SpotSolver& own = solver(target, setup, channel);
  const SpotScore score = own.judge(std::move(list), frame);
  return {score, own.worst_ghost(target.monitor.stop), own.list().spots, own.values()};
}

}  // namespace holosum
