#include "core/api/workplace.hpp"

#include <algorithm>

#include "core/api/views.hpp"

namespace holosum::api {
namespace {

holosum::Settings with_encoding(holosum::Settings values) {
  values.encoding.encoding = values.encoding.encoding.value_or(Encoding::kPhase);
  return values;
}

}  // namespace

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

Report Workplace::run(const Control& control, const std::function<Report()>& call) {
  plans_.trim();
  solvers_.trim();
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

// A field's encoding is phase unless it is given, whatever scene an earlier call has left in the pipeline.
void Workplace::stage(const Settings& settings, const Control& control) {
  pipeline_.set_monitor(monitor_of(control));
  pipeline_.set_settings(with_encoding(settings.state().values));
  pipeline_.modulation();
}

void Workplace::stage(const Scene& scene, const Settings& settings, const Control& control) {
  stage(settings, control);
  pipeline_.set_scene(scene.state().scene);
}

void Workplace::stage(const Sources& sources, const Settings& settings, const Control& control) {
  if (settings.state().values.scene.units == Units::kModel) return stage(scene_of(sources), settings, control);
  stage(settings, control);
  const auto reals = [&](const Input& array, Buffer<std::byte>& spare) {
    return Reals{bring(array, spare), array.type == Type::kFloat64, array.count == 1 ? 0 : 1};
  };
  pipeline_.set_arrays({count_points(sources), reals(sources.points, points_), reals(sources.amplitudes, amplitudes_),
                        reals(sources.phases, phases_), reals(sources.colours, colours_)});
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
  require_result(field, settings.field(), "field");
  pipeline_.reload(Stage::kSum);  // A file to add to may have changed.
  if (is_here(as_input(field))) {
    pipeline_.sum_into({static_cast<Complex*>(field.data), static_cast<size_t>(field.count)}, frame);
  } else {
    pipeline_.sum_in_pieces(
        [&](DeviceSpan<const Complex> piece, int64_t first) { copy_out(piece.bytes(), field, first); }, frame);
  }
  Report report = describe_scene(frame);
  for (const Evaluation& evaluation : pipeline_.evaluations()) add_evaluation(evaluation, report);
  return report;
}

Report Workplace::describe_scene(int64_t frame) {
  Report report;
  const Placement& placement = pipeline_.placement(frame);
  report.placement = describe(placement);
  report.scene_centre = placement.focus;
  report.notes = pipeline_.notes();
  return report;
}

Report Workplace::encode(Input field, const Settings& settings, Output frame, const Control& control) {
  stage(settings, control);
  if (frame_source(pipeline_.settings()).has_field) require_layout(field, settings.field(), "field");
  require_result(frame, settings.frame(), "frame");
  pipeline_.reload(Stage::kCalibrate);  // Its files may have changed.
  std::vector<FieldStrength> strengths;
  copy_out(pipeline_.encode(bring_field(field), strengths).bytes().bytes(), frame);
  Report report{.laser_weights = laser_weights(strengths), .notes = pipeline_.modulation().notes};
  std::ranges::copy(pipeline_.calibration().notes, std::back_inserter(report.notes));
  return report;
}

Report Workplace::reconstruct(Input hologram, const Settings& settings, Output image, const Control& control) {
  stage(settings, control);
  const holosum::Settings& values = settings.state().values;
  const bool is_field = hologram.type == Type::kComplex64;
  require_layout(hologram, is_field ? settings.field() : settings.frame(), is_field ? "field" : "frame");
  require_result(image, settings.image(), "image");
  pipeline_.reload(Stage::kCalibrate);
  const DeviceSpan<const Complex> light = is_field ? bring_field(hologram) : DeviceSpan<const Complex>();
  if (!is_field) upload_frame(hologram, frame_shape(pipeline_.modulation(), pipeline_.calibration()));

  const int64_t planes = values.reconstruction.images();
  const int64_t batch = planes_per_batch(values, image.count / planes * int64_t{sizeof(float)});
  for (int64_t first = 0; first < planes; first += batch) {
    if (control.on_progress) control.on_progress(static_cast<double>(first) / static_cast<double>(planes));
    pipeline_.set_settings(batch_of_planes(with_encoding(values), first, batch));
    const Reconstructor& images = is_field ? pipeline_.reconstruct_stored(light) : pipeline_.reconstruct_stored(frame_);
    for (int plane = 0; plane < std::min(batch, planes - first); ++plane) {
      copy_out(images.intensity(plane).bytes(), image, (first + plane) * (image.count / planes));
    }
  }
  return {.notes = is_field ? std::vector<std::string>() : pipeline_.calibration().notes};
}

}  // namespace holosum::api
