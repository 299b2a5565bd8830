#include "core/pipeline/spot_method.hpp"

#include <algorithm>

#include "core/base/random.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/samples.hpp"
#include "core/scene/picking.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum {
namespace {

/// The list in another file, read with these settings.
SpotList list_in(const std::filesystem::path& file, const char* setting, const Pipeline& target, int channel,
                 int64_t number, bool* has_intensities = nullptr) {
  Settings settings = target.settings();
  settings.file.scene = file;
  settings.encoding.moved_from.clear();
  settings.rearrange = {};
  Pipeline other(target.backend(), settings);
  other.monitor.stop = target.monitor.stop;
  if (!other.recipe().is_list) refuse("{}: {} is no list of spots", setting, path_text(file));
  if (has_intensities != nullptr) *has_intensities = !other.scene()->cloud().amplitudes.empty();
  return other.spots(channel, number);
}

std::vector<uint8_t> loaded_among(const SpotList& traps, const Pipeline& target) {
  constexpr uint64_t kStream = 0x10AD;
  const Settings& settings = target.settings();
  const std::optional<double> chance = settings.rearrange.loading;
  std::span<const float> listed;
  if (traps.name != kArraysName && !chance) listed = target.log.scene->cloud().loaded;
  std::vector<uint8_t> loaded(traps.spots.size());
  for (size_t i = 0; i < loaded.size(); ++i) {
    if (!listed.empty() && listed[i] != 0 && listed[i] != 1)
      refuse("{}: loaded is neither 0 nor 1 for trap {}", traps.name, i + 1);
    const bool caught = random_unit(random_bits(settings.scene.seed, kStream), i) < chance.value_or(1);
    loaded[i] = static_cast<uint8_t>(listed.empty() ? caught && traps.spots[i].amplitude != 0 : listed[i] != 0);
  }
  return loaded;
}

bool are_alike(const SpotList& a, const SpotList& b) {
  return a.shapes == b.shapes &&
         std::ranges::equal(std::as_bytes(std::span(a.spots)), std::as_bytes(std::span(b.spots)));
}

}  // namespace

std::optional<SpotScore> worst_of(std::span<const std::optional<SpotScore>> channels) {
  std::optional<SpotScore> worst;
  for (const std::optional<SpotScore>& own : channels) {
    if (!own) continue;
    const SpotScore so_far = worst.value_or(*own);
    worst = {std::min(so_far.uniformity, own->uniformity), std::min(so_far.efficiency, own->efficiency),
             std::max(so_far.turn, own->turn)};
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
  spots::solve_cleanly(solver, list_in(first.file.scene, "moved-from", target, channel, number),
                       target.recipe().steps(), phase_seed(first.scene.seed, number), number, {target.monitor.stop});
  return first_[{channel, number}] = solver.memory();
}

spots::Outcome SpotMethod::rearrange(Pipeline& target, const Setup& setup, const SpotList& traps,
                                     const SpotMonitor& monitor) {
  Settings settings = target.settings();
  const RearrangeSettings wanted = settings.rearrange;
  settings.rearrange.frame.reset();
  std::vector<uint8_t> loaded = loaded_among(traps, target);
  std::optional<Journey> journey = std::exchange(journey_, std::nullopt);  // An exception ends it.
  if (!journey || Changes(journey->settings, settings).reach(Stage::kCalibrate) ||
      journey->files != target.log.revision.files || !are_alike(journey->traps, traps) || journey->loaded != loaded ||
      (wanted.frame && *wanted.frame + 1 < journey->frames.made())) {
    spots::RearrangeGoal goal{.step = wanted.step,
                              .hold_depth = wanted.hold_depth,
                              .steps = target.recipe().steps(),
                              .seed = phase_seed(settings.scene.seed, 0)};
    goal.frame.steps = goal.steps;
    SpotList places = wanted.target == kBlockOfTraps
                          ? spots::block_within(traps, std::ranges::count(loaded, 1))
                          : list_in(wanted.target, "rearrange", target, 0, 0, &goal.target_has_intensities);
    if (!mover_) mover_ = backend_->make_spot_solver();
    mover_->set_up(setup.only(0), settings.engine);
    spots::solve_cleanly(*mover_, traps, goal.steps, goal.seed, 0, {monitor.stop});
    journey = {
        settings, target.log.revision.files, traps, loaded, {*mover_, loaded, std::move(places), goal, {monitor.stop}}};
  }
  spots::Rearrangement& frames = journey->frames;
  const int64_t number = wanted.frame.value_or(frames.frames() - 1);
  if (number >= frames.frames()) refuse("move-frame: this rearrangement has the frames 0 to {}", frames.frames() - 1);
  while (frames.made() <= number) {
    journey->latest = frames.next({monitor.stop});
    monitor.on_step(static_cast<double>(frames.made()) / static_cast<double>(number + 1));
  }
  return journey_.emplace(std::move(*journey)).latest;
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
    const double power = spots::power_of(list);
    const DeviceSpan<uint8_t> levels(frame_.channel(channel).data, frame_.shape().channel_bytes());
    std::optional<SpotScore>& score = figures.spots.emplace_back();
    FieldStrength& strength = figures.strengths.emplace_back();
    if (power == 0 && (setup.channels() > 1 || target.allows_darkness)) {  // Its laser stays off.
      clear(backend_->memory(), levels);
      continue;
    }
    spots::Outcome outcome;
    const bool rearranges = !settings.rearrange.target.empty();
    if (rearranges) {
      outcome = rearrange(target, setup, list, monitor);
      figures.move_frames = journey_->frames.frames();
    } else if (SpotSolver& own = solver(target, setup, channel); settings.encoding.moved_from.empty()) {
      outcome =
          spots::solve_cleanly(own, std::move(list), steps, phase_seed(settings.scene.seed, number), number, monitor);
    } else {
      own.recall(moved_from(target, own, channel, number));
      const auto depth = settings.rearrange.hold_depth ? std::optional(1.0) : std::nullopt;
      outcome = spots::move_cleanly(own, list, {.steps = steps, .depth = depth}, monitor);
    }
    const SpotSolver& own = rearranges ? *mover_ : *solver_;
    score = outcome.score;
    strength.laser_power = power / score->efficiency;
    backend_->memory().copy(levels.data(), own.frame().bytes().data(), levels.size());
    // The traps of a rearrangement are looked at where they start and end.
    if (!rearranges || settings.rearrange.frame.value_or(0) % (figures.move_frames - 1) == 0) {
      std::ranges::move(spots::notes_on(own.list(), setup.modulation, channel), std::back_inserter(outcome.notes));
    }
    for (std::string& note : outcome.notes) {
      if (std::ranges::count(figures.notes, note) == 0) figures.notes.push_back(std::move(note));
    }
  }
  target.log.times.optimise_ms = lap_ms(target, clock);
  return figures;
}

SpotFigures SpotMethod::judge(Pipeline& target, const Setup& setup, int channel, int64_t number, Levels frame) {
  const bool rearranged = journey_ && !target.settings().rearrange.target.empty();
  SpotList list = rearranged ? mover_->list() : target.spots(channel, number);
  if (spots::power_of(list) == 0) return {};
  SpotSolver& own = solver(target, setup, channel);
  const SpotScore score = own.judge(std::move(list), frame);
  return {score, own.worst_ghost(target.monitor.stop), own.list().spots, own.values()};
}

}  // namespace holosum
