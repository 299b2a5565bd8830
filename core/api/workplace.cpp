#include "core/api/workplace.hpp"

#include <algorithm>

#include "core/api/recollection.hpp"
#include "core/api/views.hpp"

namespace holosum::api {

Monitor monitor_of(const Control& control, int64_t part, int64_t parts) {
  Monitor monitor{.stop = control.stop, .queue = control.stream.has_value()};
  if (control.on_progress) {
    const double from = static_cast<double>(part) / parts, to = static_cast<double>(part + 1) / parts;
    monitor.on_launch = [=, report = control.on_progress](const Launch&, double done) {
      report(std::lerp(from, to, done));
    };
  }
  return monitor;
}

void add_evaluation(const Evaluation& evaluation, Report& report) {
  report.evaluate_ms += evaluation.evaluate_ms;
  if (report.engine != "envelope") report.engine = evaluation.engine == Engine::kEnvelope ? "envelope" : "direct";
}

Recipe recipe_of(const RecipeRecord& record) {
  Recipe recipe{record.method};
  for (const auto& own : record.chosen) recipe.chosen.push_back({own.setting, own.value, own.reason});
  for (const auto& own : record.unused) recipe.unused.push_back({own.setting, own.value, own.reason});
  return recipe;
}

Report Workplace::run(const Control& control, const std::function<Report()>& call) {
  plans_.trim();
  solvers_.trim();
  streams_.clear();
  const bool queued = control.stream && backend_->description().gpu;
  if (queued) memory_.follow(*control.stream);
  Report report;
  try {
    report = call();
  } catch (const DeviceLost&) {
    throw;
  } catch (...) {
    memory_.finish();
    throw;
  }
  if (queued) {
    std::function<double()> await_ms = memory_.hand_over(*control.stream);
    if (!report.engine.empty()) report.await_ms = std::move(await_ms);
    report.evaluate_ms = 0;
  } else {
    memory_.finish();
  }
  report.device = backend_->description().id;
  return report;
}

void Workplace::stage_made(const holosum::Settings& settings, const Control& control) {
  made_.pipeline.monitor = monitor_of(control);
  made_.pipeline.set_settings(settings);
  made_.pipeline.modulation();
}

void Workplace::stage(const Scene& scene, const Settings& settings, const Control& control) {
  pipeline_.monitor = monitor_of(control);
  pipeline_.set_settings(settings.state().values);
  pipeline_.set_scene(scene.state().scene);
  pipeline_.modulation();
}

void Workplace::stage(const Sources& sources, const Settings& settings, const Control& control) {
  if (settings.state().values.scene.units == Units::kModel) return stage(scene_of(sources), settings, control);
  pipeline_.monitor = monitor_of(control);
  pipeline_.set_settings(settings.state().values);
  const auto reals = [&](const Input& array, Buffer<std::byte>& spare) {
    return Reals{bring(array, spare), array.type == Type::kFloat64, array.count == 1 ? 0 : 1};
  };
  pipeline_.set_arrays({count_points(sources), reals(sources.points, points_), reals(sources.amplitudes, amplitudes_),
                        reals(sources.phases, phases_), reals(sources.colours, colours_)});
  pipeline_.modulation();
}

Report Workplace::evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  stage(sources, settings, control);
  if (control.stream) {
    // Asked for after the sum, the placement would wait for it.
    pipeline_.sources(0, frame);
    pipeline_.placement(frame);
  }
  return sum_staged(settings, field, frame);
}

Report Workplace::evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  stage(scene, settings, control);
  return sum_staged(settings, field, frame);
}

Report Workplace::sum_staged(const Settings& settings, Output field, int64_t frame) {
  require_result(field, settings.field(), settings, "field");
  pipeline_.reload(Stage::kSum);  // A file to add to may have changed.
  const holosum::Recipe& recipe = pipeline_.recipe();
  const bool in_place = is_here(as_input(field));
  const DeviceSpan<Complex> room(static_cast<Complex*>(field.data), in_place ? field.count : 0);
  const auto take = [&](DeviceSpan<const Complex> piece, int64_t first) {
    // Remembering waits for the device, and any field is taken for a phase frame's without it.
    const bool chosen =
        recipe.settings.encoding.encoding != settings.state().values.encoding.encoding.value_or(Encoding::kPhase);
    if (chosen && first == recipe.bands.first_texel_of({}))
      remember(pipeline_, piece.bytes(), {.recipe = recipe.record});
    if (!in_place) copy_out(piece.bytes(), field, first);
  };
  pipeline_.sum_in_pieces(room, take, frame);
  Report report = describe_scene(pipeline_, frame);
  for (const Evaluation& evaluation : pipeline_.log.evaluations) add_evaluation(evaluation, report);
  return report;
}

Report Workplace::describe_scene(Pipeline& pipeline, int64_t frame) {
  Report report{.recipe = recipe_of(pipeline.recipe().record)};
  const Placement& placement = pipeline.placement(frame);
  report.placement = describe(placement);
  report.scene_centre = placement.focus;
  report.notes = pipeline.notes();
  return report;
}

Report Workplace::encode(Input field, const Settings& settings, Output frame, const Control& control) {
  holosum::Settings values = as_rendered(settings.state().values);
  stage_made(values, control);
  if (!is_pattern(values)) require_layout(field, settings.field(), "field");
  require_result(frame, settings.frame(), settings, "frame");
  const DeviceSpan<const Complex> light = bring_field(field);
  if (!is_pattern(values)) {
    values = recollect(*backend_, plan_bands(values).part_of(light, {}).bytes(), settings.state().values);
    stage_made(values, control);
  }
  made_.pipeline.reload(Stage::kCalibrate);  // Its files may have changed.
  DrawnMethod& drawn = made_.frames.drawn();
  const FrameFigures figures = drawn.encode(made_.pipeline, made_.frames.setup(), light);
  const DeviceSpan<const std::byte> levels = drawn.frame(0).bytes().bytes();
  const std::vector<double> weights = laser_weights(figures.strengths);
  remember(made_.pipeline, levels, {.laser_weights = weights, .recipe = values.recorded.recipe});
  copy_out(levels, frame);
  return {.laser_weights = weights, .notes = made_.frames.notes()};
}

Report Workplace::reconstruct(Input hologram, const Settings& settings, Output image, const Control& control) {
  holosum::Settings values = as_rendered(settings.state().values);
  stage_made(values, control);
  const bool is_field = hologram.type == Type::kComplex64;
  require_layout(hologram, is_field ? settings.field() : settings.frame(), is_field ? "field" : "frame");
  require_result(image, settings.image(), settings, "image");
  made_.pipeline.reload(Stage::kCalibrate);
  const DeviceSpan<const Complex> light = is_field ? bring_field(hologram) : DeviceSpan<const Complex>();
  if (!is_field) {
    upload_frame(hologram, frame_shape(made_.pipeline.modulation(), {.bits = frame_bits(values)}));
    values = recollect(*backend_, frame_.bytes().bytes(), settings.state().values);
  }

  const int64_t planes = values.reconstruction.images();
  const int64_t batch = planes_per_batch(values, image.count / planes * int64_t{sizeof(float)});
  for (int64_t first = 0; first < planes; first += batch) {
    if (control.on_progress) control.on_progress(static_cast<double>(first) / static_cast<double>(planes));
    made_.pipeline.set_settings(batch_of_planes(values, first, batch));
    made_.images.forget();
    const Reconstructor& images = is_field ? made_.images.add(light) : made_.images.add(frame_);
    for (int plane = 0; plane < std::min(batch, planes - first); ++plane) {
      copy_out(images.intensity(plane).bytes(), image, (first + plane) * (image.count / planes));
    }
  }
  return {.notes = is_field ? std::vector<std::string>() : made_.frames.setup().calibration.notes};
}

}  // namespace holosum::api
