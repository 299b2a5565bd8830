// A spot solver that the caller keeps.
#include "core/api/devices.hpp"
#include "core/io/read/input.hpp"
#include "core/optics/bench_file.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/plane.hpp"
#include "core/solve/fit/spot_reading.hpp"
#include "core/solve/spots/list.hpp"
#include "include/holosum/calibrate.hpp"

namespace holosum::api {
namespace {

constexpr int kCorrectingSteps = 6;

SpotMonitor spot_monitor(const Control& control) { return {control.stop, control.on_progress}; }

}  // namespace

holosum::Recipe Workplace::set_up(holosum::SpotSolver& solver, const holosum::Settings& settings, int64_t spots) {
  if (settings.hologram.wavelengths.size() != 1) refuse("wavelength: a SpotSolver takes one; make one for each");
  if (is_pattern(settings)) refuse("pattern: a SpotSolver makes its own frames");
  if (!settings.encoding.moved_from.empty()) refuse("moved-from: a SpotSolver starts from that list itself, and moves");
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

  /// Spots without intensities take those of `before`, if it has as many.
  [[nodiscard]] SpotList read(const Spots& spots, std::span<const Source> before) const {
    const holosum::Settings& values = settings.state().values;
    const int64_t count = count_points({spots.points});
    const std::optional<double> unit = metres_per_unit(1, values.scene.units);
    if (!unit) refuse("units: spots lie where they are given, and cannot be fitted as a model");
    if (spots.intensities.count != 0 && spots.intensities.count != count) {
      refuse("there are {} spots but {} intensities", count, spots.intensities.count);
    }
    const bool as_given = spots.points.type == Type::kFloat64 && !spots.points.gpu;
    const std::vector<double> copied = workplace->read_reals(as_given ? Input{} : spots.points, "points");
    const double* const points = as_given ? static_cast<const double*>(spots.points.data) : copied.data();
    const std::vector<double> intensities = workplace->read_reals(spots.intensities, "intensities");
    const ReceivingPlane plane = receiving_plane(values.hologram);
    SpotList list{.name = "the spots"};
    list.spots.reserve(count);
    for (int64_t i = 0; i < count; ++i) {
      float amplitude = std::ssize(before) == count ? before[i].amplitude : 1;
      if (!intensities.empty()) {
        if (intensities[i] < 0) refuse("spot {} has a negative intensity", i + 1);
        amplitude = static_cast<float>(std::sqrt(intensities[i]));
      }
      const dvec3 at = plane.own(dvec3(points[3 * i], points[3 * i + 1], points[3 * i + 2]) * *unit);
      list.spots.push_back({at.x, at.y, at.z, amplitude, 0});
    }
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

  std::shared_ptr<Workplace> workplace;
  Settings settings;
  std::unique_ptr<holosum::SpotSolver> solver;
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
    s.score =
        s.solver->solve(s.read(spots, {}), recipe.steps(), phase_seed(values.scene.seed, 0), 0, spot_monitor(control));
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
  if (goal.steps < 1 || std::isnan(goal.uniformity)) {
    refuse("a move takes at least one step, toward a uniformity that is a number");
  }
  if (const double slack = goal.slack.value_or(0); !(slack >= 0 && slack <= 1)) {
    refuse("the slack is {}; it must be from 0 to 1 radian", slack);
  }
  return s.report = s.run(frame, control, [&] {
    s.score = s.solver->move(s.read(spots, s.solver->list().spots), {goal.steps, goal.uniformity, goal.slack},
                             spot_monitor(control));
  });
}

Report SpotSolver::correct(Input measured, Output frame, double gain, const Control& control) {
  State& s = *state_;
  return s.report = s.run(frame, control, [&] {
    s.score = s.solver->correct(s.workplace->read_reals(measured, "measured intensities"), gain, kCorrectingSteps,
                                spot_monitor(control));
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
  return fit::read_spots(*fitted, *channel, state_->solver->list().spots,
                         {photograph.width, photograph.height, photograph.full_scale, photograph.counts},
                         {values.calibration.flip_x, values.calibration.flip_y});
}

std::vector<std::complex<float>> SpotSolver::values() const {
  std::vector<std::complex<float>> found;
  state_->run({}, {}, [&] {
    for (const Complex value : state_->solver->values()) found.emplace_back(value.re, value.im);
  });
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
