// A spot solver that the caller keeps.
#include "core/api/devices.hpp"
#include "core/io/read/input.hpp"
#include "core/optics/bench_file.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/plane.hpp"
#include "core/solve/fit/spot_reading.hpp"
#include "core/solve/spots/list.hpp"
#include "core/solve/spots/rearrangement.hpp"
#include "include/holosum/calibrate.hpp"

namespace holosum::api {
namespace {

constexpr int kCorrectingSteps = 6;

SpotMonitor spot_monitor(const Control& control) { return {control.stop, control.on_progress}; }

void require_goal(int steps, double uniformity) {
  if (steps < 1 || std::isnan(uniformity))
    refuse("a move takes at least one step, toward a uniformity that is a number");
}

}  // namespace

holosum::Recipe Workplace::set_up(holosum::SpotSolver& solver, const holosum::Settings& settings, int64_t spots) {
  if (settings.hologram.wavelengths.size() != 1) refuse("wavelength: a SpotSolver takes one; make one for each");
  if (is_pattern(settings)) refuse("pattern: a SpotSolver makes its own frames");
  if (!settings.encoding.moved_from.empty()) refuse("moved-from: a SpotSolver starts from that list itself, and moves");
  if (!settings.rearrange.target.empty()) refuse("rearrange: a SpotSolver takes the target in a call of its own");
  if (settings.encoding.optimise == 0) refuse("optimise: a SpotSolver takes at least one step");
  const SourceArrays arrays{.count = spots};
  holosum::Recipe recipe = resolve(settings, {.arrays = &arrays, .solves_spots = true});
  if (!recipe.refusal.empty()) throw InputError(recipe.refusal);
  stage_made(as_rendered(recipe.settings), {});
  made_.pipeline.require_memory({.frame = solver_bytes(recipe.modulation)});
  const Setup setup = Setup::load(recipe.settings, recipe.modulation);
  solver.set_up(setup, settings.engine);
  for (const auto& more : {recipe.frame_notes, setup.calibration.notes}) {
    recipe.notes.insert(recipe.notes.end(), more.begin(), more.end());
  }
  return recipe;
}

struct SpotSolver::State {
  State(std::shared_ptr<Workplace> place, Settings given)
      : workplace(std::move(place)),
        settings(std::move(given)),
        solver(workplace->solvers().take([&] { return workplace->backend().make_spot_solver(); })) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { workplace->solvers().retire(std::move(solver)); }

  [[nodiscard]] const holosum::Settings& values() const { return settings.state().values; }
  [[nodiscard]] double unit() const {
    const std::optional<double> metres = metres_per_unit(1, values().scene.units);
    if (!metres) refuse("units: spots lie where they are given, and cannot be fitted as a model");
    return *metres;
  }
  /// Without the traps that a rearrangement is keeping dark.
  [[nodiscard]] std::span<const Source> own_spots() const {
    const std::span<const Source> all = solver->list().spots;
    return route && route->made() > 0 ? all.first(route->traps().size()) : all;
  }
  void end_route() {
    solver->keep_first(std::ssize(own_spots()));
    route.reset();
  }

  /// What the spots do not give is as in `before`, if that has as many.
  [[nodiscard]] SpotList read(const Spots& spots, const SpotList& before, const char* name = "the spots") const {
    const int64_t count = count_points({spots.points});
    const auto column = [&](const Input& array, const char* what) {
      if (array.count != 0 && array.count != count) refuse("there are {} spots but {} {}", count, array.count, what);
      return workplace->read_reals(array, what);
    };
    const bool as_given = spots.points.type == Type::kFloat64 && !spots.points.gpu;
    const std::vector<double> copied = workplace->read_reals(as_given ? Input{} : spots.points, "points");
    const double* const points = as_given ? static_cast<const double*>(spots.points.data) : copied.data();
    const ReceivingPlane plane = receiving_plane(values().hologram);
    const double metres = unit();
    SpotList list = std::ssize(before.spots) == count ? before : SpotList{std::vector(count, Source{.amplitude = 1})};
    list.name = name;
    for (int64_t i = 0; i < count; ++i) {
      const dvec3 at = plane.own(dvec3(points[3 * i], points[3 * i + 1], points[3 * i + 2]) * metres);
      list.spots[i] = {at.x, at.y, at.z, list.spots[i].amplitude, list.spots[i].phase};
    }
    for (int64_t i = 0; const double intensity : column(spots.intensities, "intensities")) {
      if (intensity < 0) refuse("spot {} has a negative intensity", i + 1);
      list.spots[i++].amplitude = static_cast<float>(std::sqrt(intensity));
    }
    list.holds_phases |= spots.phases.count > 0;
    for (int64_t i = 0; const double phase : column(spots.phases, "phases")) {
      list.spots[i++].phase = static_cast<float>(std::fmod(phase, kTwoPi));
    }
    if (spots.charges.count > 0 || spots.radii.count > 0) list.shapes.resize(count);
    for (int64_t i = 0; const double charge : column(spots.charges, "charges"))
      list.shapes[i++].charge = static_cast<float>(charge);
    for (int64_t i = 0; const double radius : column(spots.radii, "radii"))
      list.shapes[i++].radius = static_cast<float>(radius * metres);
    return list;
  }

  void require_usable() const {
    if (!usable) refuse("this SpotSolver was stopped in the middle of a call: make a new one");
  }

  /// Runs work() on the device, and then hands over the frame if there is room for one.
  Report run(const Output& frame, const Control& control, const std::function<void()>& work) {
    require_usable();
    if (frame.count > 0) require_layout(as_input(frame), settings.frame(), "frame");
    Report found = workplace->run(control, [&] {
      try {
        work();
      } catch (const InputError&) {
        throw;
      } catch (...) {
        usable = false;
        throw;
      }
      if (frame.count > 0) workplace->hand_over(solver->frame(), frame);
      return Report{.uniformity = score.uniformity, .efficiency = score.efficiency};
    });
    found.why_not_gpu = report.why_not_gpu;
    found.recipe = report.recipe;
    return found;
  }

  /// The same for work that makes a new frame.
  Report make(const Output& frame, const Control& control, bool moves, const std::function<spots::Outcome()>& work) {
    std::vector<std::string> notes;
    report = run(frame, control, [&] {
      spots::Outcome outcome = work();
      score = outcome.score;
      notes = std::move(outcome.notes);
    });
    report.notes = std::move(notes);
    if (moves) std::tie(report.turn, report.depth) = std::pair(score.turn, score.depth);
    return report;
  }

  std::shared_ptr<Workplace> workplace;
  Settings settings;
  std::unique_ptr<holosum::SpotSolver> solver;
  std::optional<spots::Rearrangement> route;
  int steps = 0;  ///< Of a fresh solution.
  SpotScore score;
  Report report;
  bool usable = true;
};

SpotSolver::SpotSolver(Evaluator& evaluator, const Spots& spots, const Settings& settings, const Control& control)
    : state_(std::make_unique<State>(evaluator.devices_->open(settings), settings)) {
  State& s = *state_;
  s.report = evaluator.devices_->run(settings, control, [&](Workplace& at) {
    const holosum::Settings& values = settings.state().values;
    const holosum::Recipe recipe = at.set_up(*s.solver, values, count_points({spots.points}));
    Report report{.notes = recipe.notes, .recipe = recipe_of(recipe.record)};
    s.steps = recipe.steps();
    const spots::Outcome outcome = spots::solve_cleanly(*s.solver, s.read(spots, {}), s.steps,
                                                        phase_seed(values.scene.seed, 0), 0, spot_monitor(control));
    s.score = outcome.score;
    std::ranges::copy(outcome.notes, std::back_inserter(report.notes));
    std::ranges::copy(spots::notes_on(s.solver->list(), recipe.modulation, 0), std::back_inserter(report.notes));
    report.uniformity = s.score.uniformity;
    report.efficiency = s.score.efficiency;
    return report;
  });
}

SpotSolver::SpotSolver(SpotSolver&&) noexcept = default;
SpotSolver& SpotSolver::operator=(SpotSolver&&) noexcept = default;
SpotSolver::~SpotSolver() = default;

const Report& SpotSolver::report() const { return state_->report; }

Report SpotSolver::frame(Output frame, const Control& control) {
  return state_->run(frame, control, [] {});
}

Report SpotSolver::move(const Spots& spots, Output frame, const MoveGoal& goal, const Control& control) {
  State& s = *state_;
  require_goal(goal.steps, goal.uniformity);
  if (spots.phases.count > 0 || spots.charges.count > 0 || spots.radii.count > 0) {
    refuse("spots that move keep their phases, charges and radii: give those to a new SpotSolver");
  }
  if (const double slack = goal.slack.value_or(0); !(slack >= 0 && slack <= 1)) {
    refuse("the slack is {}; it must be from 0 to 1 radian", slack);
  }
  return s.make(frame, control, true, [&] {
    s.end_route();
    const SpotGoal own{goal.steps, goal.uniformity, goal.slack.value_or(0),
                       goal.hold_depth ? std::optional(1.0) : std::nullopt};
    SpotList list = s.read(spots, s.solver->list());
    return goal.slack ? spots::move_quickly(*s.solver, std::move(list), own, spot_monitor(control))
                      : spots::move_cleanly(*s.solver, list, own, spot_monitor(control));
  });
}

Route SpotSolver::rearrange(Input loaded, const Spots& target, const RearrangeGoal& goal, const Control& control) {
  State& s = *state_;
  require_goal(goal.steps, goal.uniformity);
  s.run({}, control, [&] {
    std::vector<uint8_t> flags;
    for (const double flag : s.workplace->read_reals(loaded, "loaded")) {
      if (flag != 0 && flag != 1) refuse("loaded is neither 0 nor 1 for trap {}", flags.size() + 1);
      flags.push_back(static_cast<uint8_t>(flag));
    }
    SpotList places = s.read({target.points, target.intensities}, {}, "the target");
    s.end_route();
    const spots::RearrangeGoal own{goal.step ? std::optional(*goal.step * s.unit()) : std::nullopt,
                                   goal.hold_depth,
                                   {goal.steps, goal.uniformity},
                                   s.steps,
                                   phase_seed(s.values().scene.seed, 0),
                                   target.intensities.count > 0};
    s.route.emplace(*s.solver, flags, std::move(places), own, spot_monitor(control));
  });
  return {s.route->frames(), {s.route->traps().begin(), s.route->traps().end()}, s.route->planning_ms()};
}

Report SpotSolver::advance(Output frame, const Control& control) {
  State& s = *state_;
  if (!s.route) refuse("there is no rearrangement to go on with: a move or a correction ends one");
  return s.make(frame, control, true, [&] { return s.route->next(spot_monitor(control)); });
}

std::vector<double> SpotSolver::points() const {
  const ReceivingPlane plane = receiving_plane(state_->values().hologram);
  const double metres = state_->unit();
  std::vector<double> points;
  for (const Source& spot : state_->own_spots()) {
    const dvec3 at = (dvec3(spot.x, spot.y, spot.z) * plane.to_own + plane.origin) / metres;
    points.insert(points.end(), {at.x, at.y, at.z});
  }
  return points;
}

Report SpotSolver::correct(Input measured, Output frame, double gain, const Control& control) {
  State& s = *state_;
  return s.make(frame, control, false, [&] {
    s.end_route();
    spots::Outcome outcome;
    outcome.score = s.solver->correct(s.workplace->read_reals(measured, "measured intensities"), gain, kCorrectingSteps,
                                      spot_monitor(control), outcome.notes);
    return outcome;
  });
}

std::vector<double> SpotSolver::read(const Photograph& photograph) const {
  state_->require_usable();
  const holosum::Settings& values = state_->settings.state().values;
  if (values.bench.file.empty()) refuse("bench: only a fitted bench says where its camera sees each spot");
  if (std::ssize(photograph.counts) != photograph.width * photograph.height) {
    refuse("a photograph of {}x{} cannot have {} counts", photograph.width, photograph.height,
           photograph.counts.size());
  }
  const std::shared_ptr<const FittedBench> fitted = kept_bench_file(values.bench.file);
  const std::optional<int> channel = fitted->channel_at(values.hologram.wavelengths.front());
  if (!channel) refuse("bench: its file no longer has this solver's wavelength");
  std::vector<double> found;
  state_->run({}, {}, [&] {
    found = fit::read_spots(*fitted, *channel, state_->own_spots(),
                            {photograph.width, photograph.height, photograph.full_scale, photograph.counts},
                            {values.calibration.flip_x, values.calibration.flip_y});
    fit::refer_to_peaks(*fitted, *channel, *state_->solver, found);
  });
  return found;
}

std::vector<std::complex<float>> SpotSolver::values() const {
  std::vector<std::complex<float>> found;
  state_->run({}, {}, [&] {
    for (const Complex value : state_->solver->values()) found.emplace_back(value.re, value.im);
  });
  found.resize(state_->own_spots().size());
  return found;
}

Ghost SpotSolver::worst_ghost(const Control& control) {
  holosum::Ghost found;
  state_->require_usable();
  state_->workplace->run(control, [&] {
    found = state_->solver->worst_ghost(control.stop);
    return Report{};
  });
  return {found.intensity, found.position};
}

}  // namespace holosum::api
