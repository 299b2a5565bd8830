// The sum for fixed points, both ways.
#include "core/api/devices.hpp"
#include "core/io/read/input.hpp"

namespace holosum::api {
namespace {

/// How many sums a batch holds: its length times the colours.
int64_t count_sums(const Planned& planned, const Input& values, const char* what, const Input& fields) {
  const int64_t colours = std::ssize(planned.colours), each = colours * planned.points;
  if (values.type != Type::kComplex64 || fields.type != Type::kComplex64)
    refuse("the {} and the fields must be complex64", what);
  if (values.count <= 0 || values.count % each != 0) {
    refuse("there are {} {}, but the plan has {} points in {} colour(s)", values.count, what, planned.points, colours);
  }
  const Grid& grid = planned.colours.front().sum.grid;
  require_layout(fields, {Type::kComplex64, {values.count / each, colours, grid.height, grid.width}},
                 "batch of fields");
  return values.count / planned.points;
}

void add_error(const Misfit& misfit, Report& report) {
  report.error = std::max(report.error.value_or(0), misfit.error());
}

}  // namespace

Report Workplace::plan(Input points, const Settings& settings, Planned& planned, const Control& control) {
  if (!settings.state().values.hologram.add_to.empty())
    refuse("add-to: a plan is the sum alone; add that field to its result");
  static_cast<void>(settings.field());
  // A plan has a source for each point, and no frame that could ask for other ones.
  Settings own = settings;
  if (!settings.state().values.encoding.encoding) own.set("encoding", "phase");
  stage(Sources{points}, own, control);
  const Modulation& modulation = pipeline_.modulation();
  planned.options = pipeline_.settings().engine;
  while (planned.colours.size() > modulation.channels.size()) planned.colours.pop_back();
  while (planned.colours.size() < modulation.channels.size()) planned.colours.emplace_back(*backend_);
  pipeline_.sources(0);
  Report report = describe_scene(pipeline_, 0);
  planned.points = pipeline_.placement().points;
  planned.axes = pipeline_.placement().kind == Placement::Kind::kPhysical ? std::optional(slope_axes(0)) : std::nullopt;
  for (int channel = 0; Planned::Colour& colour : planned.colours) {
    if (pipeline_.recipe().has_spots()) pipeline_.spots(channel);  // It refuses those out of reach.
    const DeviceSpan<const Source> sources = pipeline_.sources(channel);
    colour.sum = pipeline_.sum(channel++);
    colour.sources.copy(sources);
    if (Visibility& seen = colour.sum.visibility; seen.entries != nullptr) {
      colour.entries.copy({seen.entries, sources.size()});
      colour.view_weights.copy({seen.weights, static_cast<size_t>(seen.entry_count * seen.views.nodes())});
      // Any of the sources may be the bright ones, so the plan is for the worst shadows.
      seen = {seen.views,
              colour.entries.data(),
              colour.view_weights.data(),
              seen.entry_count,
              {.share = seen.roughness.share}};
    }
    add_evaluation(colour.sums.set_points(colour.sources.span(), colour.sum, planned.options), report);
  }
  return report;
}

Report Workplace::forward(Planned& planned, Input weights, Output fields, const Control& control) {
  const int64_t sums = count_sums(planned, weights, "weights", as_input(fields));
  Report report;
  for (int64_t i = 0; i < sums; ++i) {
    Planned::Colour& colour = planned.colours[i % planned.colours.size()];
    const DeviceSpan<const Complex> own = bring_field(part_of(weights, i, sums));
    const DeviceSpan<Complex> field = room_for<Complex>(part_of(fields, i, sums), results_[0]);
    add_evaluation(colour.sums.forward(own, field, monitor_of(control, i, sums)), report);
    if (control.verify) {
      add_error(backend_->sums().verify(colour.sums.weighed(own), colour.sum, field, planned.options, control.stop),
                report);
    }
    deliver(field, part_of(fields, i, sums));
  }
  return report;
}

Report Workplace::adjoint(Planned& planned, Input fields, Output values, Output slopes, const Control& control) {
  const int64_t sums = count_sums(planned, as_input(values), "values", fields);
  if (slopes.count > 0) {
    if (!planned.axes) refuse("units: a model's points have no slopes, since its fit moves each with all the others");
    require_layout(as_input(slopes), {Type::kComplex64, {values.count, 3}}, "array of slopes");
  }
  Report report;
  for (int64_t i = 0; i < sums; ++i) {
    Planned::Colour& colour = planned.colours[i % planned.colours.size()];
    const DeviceSpan<const Complex> field = bring_field(part_of(fields, i, sums));
    const Receivers receivers{room_for<Complex>(part_of(values, i, sums), results_[0]),
                              room_for<Complex>(part_of(slopes, i, sums), results_[1]),
                              planned.axes.value_or(SlopeAxes{})};
    add_evaluation(colour.sums.adjoint(field, receivers, monitor_of(control, i, sums)), report);
    if (control.verify) add_error(colour.sums.verify_adjoint(field, receivers.values, control.stop), report);
    deliver(receivers.values, part_of(values, i, sums));
    deliver(receivers.slopes, part_of(slopes, i, sums));
  }
  return report;
}

struct Plan::State {
  explicit State(std::shared_ptr<Workplace> place)
      : workplace(std::move(place)), planned(workplace->plans().take(std::make_unique<Planned>)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { workplace->plans().retire(std::move(planned)); }

  Report run(const Control& control, const std::function<Report()>& call) const {
    Report found = workplace->run(control, call);
    found.why_not_gpu = report.why_not_gpu;
    return found;
  }

  std::shared_ptr<Workplace> workplace;
  std::unique_ptr<Planned> planned;
  Report report;
};

Plan::Plan(Evaluator& evaluator, Input points, const Settings& settings, const Control& control)
    : state_(std::make_unique<State>(evaluator.devices_->open(settings))) {
  state_->report = evaluator.devices_->run(
      settings, control, [&](Workplace& at) { return at.plan(points, settings, *state_->planned, control); });
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

const Report& Plan::report() const { return state_->report; }

Report Plan::forward(Input weights, Output fields, const Control& control) {
  return state_->run(control, [&] { return state_->workplace->forward(*state_->planned, weights, fields, control); });
}

Report Plan::adjoint(Input fields, Output values, Output slopes, const Control& control) {
  return state_->run(control,
                     [&] { return state_->workplace->adjoint(*state_->planned, fields, values, slopes, control); });
}

}  // namespace holosum::api
