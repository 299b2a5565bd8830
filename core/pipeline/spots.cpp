// The pipeline's stage from a list of spots straight to a frame, and what the frame gives them.
#include "core/io/read/input.hpp"
#include "core/io/read/load.hpp"
#include "core/pipeline/stages.hpp"
#include "core/scene/picking.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum {
namespace {

/// It holds the phases exactly if that leaves the spots even. A lattice that is stretched needs some slack.
SpotScore move_from(const SpotMemory& first, const SpotList& list, int steps, SpotSolver& solver,
                    const SpotMonitor& monitor) {
  constexpr double kEven = 0.99, kSlack = 0.1;
  solver.recall(first);
  if (const SpotScore score = solver.move(list, {steps}, monitor); score.uniformity >= kEven) return score;
  solver.recall(first);
  return solver.move(list, {.steps = steps, .slack = kSlack}, {monitor.stop});
}

}  // namespace

bool Pipeline::has_spots() {
  Stages& s = *stages_;
  if (!frame_source(s.settings).has_scene) return false;
  if (steps() > 0) return s.steps->of_spots;
  return s.settings.hologram.fourier_lens && is_list(s.settings, s.arrays ? nullptr : scene().get()) &&
         !is_banded(s.settings);
}

SpotList Pipeline::spot_list(int channel, int64_t number) {
  Stages& s = *stages_;
  return {download(s.backend.memory(), sources(channel, number)), s.arrays ? kArraysName : scene()->name()};
}

void Pipeline::require_reach(int channel, int64_t number) {
  Stages& s = *stages_;
  if (!s.settings.hologram.fourier_lens || !is_list(s.settings, s.arrays ? nullptr : scene().get())) return;
  spots::require_reach(spot_list(channel, number), modulation().sum(channel));
}

SpotSolver& Pipeline::spot_solver(int channel) {
  Stages& s = *stages_;
  const Calibration& levels = calibration();
  if (!s.spot_solver) s.spot_solver = s.backend.make_spot_solver();
  s.spot_solver->set_bench({s.modulation, levels, channel, s.settings.engine});
  return *s.spot_solver;
}

// Every list of a sequence starts from the first one's weights and phases, so each frame follows from its own settings.
const SpotMemory& Pipeline::spots_moved_from(int channel, int64_t number) {
  Stages& s = *stages_;
  Settings first = s.settings;
  first.file.scene = std::exchange(first.encoding.moved_from, {});
  if (s.first_spots_settings != first) s.first_spots.clear();
  s.first_spots_settings = first;
  if (const auto kept = s.first_spots.find({channel, number}); kept != s.first_spots.end()) return kept->second;
  Pipeline earlier(s.backend, first);
  earlier.set_monitor({s.monitor.stop});
  if (!is_list(first, earlier.scene().get())) refuse("moved-from: {} is no list of spots", path_text(first.file.scene));
  SpotSolver& solver = spot_solver(channel);
  solver.solve(earlier.spot_list(channel, number), steps(), phase_seed(first.scene.seed, number), number,
               {s.monitor.stop});
  return s.first_spots[{channel, number}] = solver.memory();
}

void Pipeline::solve_spots(int64_t number) {
  Stages& s = *stages_;
  s.encoded_frame.reset();
  require_memory({.field = solver_bytes(s.modulation), .frame = frame_bytes(s.settings)});
  const Stopwatch watch;
  s.frame.reshape(frame_shape(s.modulation, *s.calibration));
  s.spot_scores.clear();
  s.spot_notes.clear();
  for (int channel = 0; channel < s.channels(); ++channel) {
    const auto on_step = [&](double done) {
      if (s.picture_watch.on_progress) s.picture_watch.on_progress((channel + done) / s.channels(), 1);
    };
    const SpotMonitor monitor{s.monitor.stop, on_step};
    SpotList list = spot_list(channel, number);
    double power = 0;
    for (const Source& spot : list.spots) power += square<double>(spot.amplitude);
    const DeviceSpan<uint8_t> levels(s.frame.channel(channel).data, s.frame.shape().channel_bytes());
    if (power == 0 && s.channels() > 1) {  // Its laser stays off.
      clear(s.backend.memory(), levels);
      s.spot_scores.emplace_back();
      continue;
    }
    const SpotMemory* const first =
        s.settings.encoding.moved_from.empty() ? nullptr : &spots_moved_from(channel, number);
    SpotSolver& solver = spot_solver(channel);
    const SpotScore score = first != nullptr ? move_from(*first, list, steps(), solver, monitor)
                                             : solver.solve(std::move(list), steps(),
                                                            phase_seed(s.settings.scene.seed, number), number, monitor);
    s.spot_scores.push_back({score, power / score.efficiency});
    s.backend.memory().copy(levels.data(), solver.frame().bytes().data(), levels.size());
    for (std::string& note : spots::notes_on(solver.list(), s.modulation, channel)) {
      if (std::ranges::count(s.spot_notes, note) == 0) s.spot_notes.push_back(std::move(note));
    }
  }
  s.times.optimise_ms = s.lap_ms(watch);
  s.encoded_frame = number;
}

std::span<const SolvedSpots> Pipeline::spot_scores() const {
  return stages_->encoded_frame ? std::span(stages_->spot_scores) : std::span<SolvedSpots>();
}

SpotFigures Pipeline::spot_figures(int channel, int64_t number) {
  const DeviceFrame& levels = frame(number);
  SpotList list = spot_list(channel, number);
  if (std::ranges::all_of(list.spots, [](const Source& spot) { return spot.amplitude == 0; })) return {};
  SpotSolver& solver = spot_solver(channel);
  const SpotScore score = solver.judge(std::move(list), levels.channel(channel));
  return {score, solver.worst_ghost(stages_->monitor.stop), solver.list().spots, solver.values()};
}

}  // namespace holosum
