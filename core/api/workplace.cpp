#include "core/api/workplace.hpp"

#include <cmath>

#include "core/api/source_arrays.hpp"
#include "core/api/views.hpp"
#include "core/io/read/input.hpp"
#include "core/pipeline/band_renderer.hpp"
#include "core/scene/picking.hpp"
#include "core/solve/operator.hpp"

namespace holosum::api {
namespace {

/// Reports the progress of one of `parts` equal parts.
Monitor monitor_of(const Control& control, int part = 0, int parts = 1) {
  if (!control.on_progress) return {control.stop};
  return {control.stop, [=, &control](const Launch&, double done) { control.on_progress((part + done) / parts); }};
}

void add_evaluation(const Evaluation& evaluation, Report& report) {
  report.evaluate_ms += evaluation.evaluate_ms;
  if (report.engine != "envelope") report.engine = evaluation.engine == Engine::kEnvelope ? "envelope" : "direct";
}

/// Arrays are read as a file would be whose header says metres.
Reading read_arrays_as(const SceneSettings& settings) {
  static const holosum::Scene in_metres(Cloud{.positions = {{0, 0, 0}}, .metres_per_unit = 1});
  return read_as(in_metres, settings);
}

void gather(Backend& backend, const SourceArrays& arrays, DeviceSpan<Source> sources) {
  if (backend.description().gpu) return gather_on_gpu(backend, arrays, sources);
  for (int64_t i = 0; i < std::ssize(sources); ++i) sources[i] = arrays[i];
}

}  // namespace

const Modulation& Workplace::plan(const Settings& settings) {
  pipeline_.set_settings(settings.state().values);
  return pipeline_.modulation();
}

Report Workplace::evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  const holosum::Settings& values = settings.state().values;
  const Reading reading = read_arrays_as(values.scene);
  if (reading.kind == Placement::Kind::kPhysical && sources.colours.count == 0 && values.hologram.add_to.empty() &&
      values.encoding.pattern == Pattern::kNone) {
    Report report{.notes = plan(settings).notes};
    require_layout(as_input(field), settings.field(), "field");
    if (sum_arrays(sources, reading.metres_per_unit, field, frame, control, report)) return report;
  }
  // The pipeline does all else, and says why where nothing would light the hologram.
  return evaluate(scene_of(sources), settings, field, frame, control);
}

bool Workplace::sum_arrays(const Sources& sources, double metres_per_unit, Output field, int64_t frame,
                           const Control& control, Report& report) {
  const holosum::Settings& settings = pipeline_.settings();
  const Modulation& modulation = pipeline_.modulation();
  const auto reals = [&](const Input& array, Buffer<std::byte>& spare) {
    return Reals{bring(array, spare), array.type == Type::kFloat64, array.count == 1 ? 0 : 1};
  };
  sources_.resize(count_points(sources));
  gather(*backend_,
         {reals(sources.points, points_), reals(sources.amplitudes, amplitudes_), reals(sources.phases, phases_),
          metres_per_unit, receiving_plane(settings.hologram), phase_seed(settings.scene.seed, frame)},
         sources_.span());

  const bool in_place = is_here(as_input(field));
  const int64_t texels = modulation.grid.texels();
  const int channels = static_cast<int>(modulation.channels.size());
  // The command line's bands, for its bytes.
  const Bands bands = plan_bands(settings);
  const int parts = channels * static_cast<int>(bands.count());
  bool lit = false;
  for (int part = 0; part < parts; ++part) {
    const int channel = part % channels;
    const auto [sum, row] = band_sum(modulation.sum(channel), bands, part / channels, settings.calibration.flip_y);
    const int64_t first = channel * texels + row * sum.grid.width;
    if (!in_place) field_.resize(sum.grid.texels() * sizeof(Complex));
    Complex* const start =
        in_place ? static_cast<Complex*>(field.data) + first : reinterpret_cast<Complex*>(field_.data());
    const Evaluation evaluation =
        backend_->sums().evaluate(sources_.span(), sum, DeviceSpan<Complex>(start, sum.grid.texels()), settings.engine,
                                  Start::kFromZero, monitor_of(control, part, parts));
    if (!in_place) copy_out(field_.span(), field, first);
    add_evaluation(evaluation, report);
    lit |= evaluation.direct_sources + evaluation.envelope_sources + evaluation.near_sources > 0;
  }
  return lit;
}

Report Workplace::evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame,
                           const Control& control) {
  plan(settings);
  require_layout(as_input(field), settings.field(), "field");
  if (!pipeline_.settings().hologram.add_to.empty()) pipeline_.reload();  // The file may have changed.
  pipeline_.set_scene(scene.state().scene);
  pipeline_.set_monitor(monitor_of(control));
  Report report;
  if (is_banded(pipeline_.settings()) && pipeline_.settings().encoding.pattern == Pattern::kNone) {
    sum_bands(field, frame, control, report);
  } else {
    copy_out(pipeline_.field(frame).bytes(), field);
    for (const Evaluation& evaluation : pipeline_.evaluations()) add_evaluation(evaluation, report);
  }
  const Placement& placement = pipeline_.placement(frame);
  report.placement = describe(placement);
  report.scene_centre = placement.focus;
  report.notes = pipeline_.notes();
  return report;
}

void Workplace::sum_bands(Output field, int64_t frame, const Control& control, Report& report) {
  BandRenderer renderer(pipeline_);
  const Grid& grid = pipeline_.modulation().grid;
  const int channels = static_cast<int>(pipeline_.modulation().channels.size());
  const int parts = channels * static_cast<int>(renderer.bands().count());
  for (int part = 0; part < parts; ++part) {
    const int band = part / channels, channel = part % channels;
    add_evaluation(renderer.sum(frame, band, channel, monitor_of(control, part, parts)), report);
    copy_out(renderer.field().bytes(), field, channel * grid.texels() + renderer.field_row(band) * grid.width);
  }
  memory_.finish();  // The renderer's field is about to go.
}

Report Workplace::encode(Input field, const Settings& settings, Output frame) {
  const Modulation& modulation = plan(settings);
  const Pattern pattern = pipeline_.settings().encoding.pattern;
  if (pattern == Pattern::kNone) require_layout(field, settings.field(), "field");
  require_layout(as_input(frame), settings.frame(), "frame");
  const Calibration calibration = load_calibration(pipeline_.settings());  // Afresh: its files may have changed.
  frame_.reshape(frame_shape(modulation, calibration));

  Encoder& optics = backend_->encoder();
  const int64_t texels = modulation.grid.texels();
  const auto* const light = static_cast<const Complex*>(bring(field, field_));
  std::vector<FieldStrength> strengths;
  for (int channel = 0; channel < frame_.shape().channels; ++channel) {
    if (pattern != Pattern::kNone) {
      optics.draw_pattern(pattern, modulation, calibration, channel, frame_);
      continue;
    }
    const DeviceSpan<const Complex> colour(light + channel * texels, texels);
    const double rms = strengths.emplace_back(optics.measure(colour, modulation.encoding)).rms;
    if (!std::isfinite(rms)) refuse("the field holds a value that is not a finite number, or is too large");
    optics.encode(colour, rms, modulation, calibration, channel, frame_);
  }
  copy_out(frame_.bytes().bytes(), frame);
  return {.laser_weights = laser_weights(strengths), .notes = modulation.notes};
}

Report Workplace::reconstruct(Input hologram, const Settings& settings, Output image, const Control& control) {
  const Modulation& modulation = plan(settings);
  const holosum::Settings& values = pipeline_.settings();
  const bool is_field = hologram.type == Type::kComplex64;
  require_layout(hologram, is_field ? settings.field() : settings.frame(), is_field ? "field" : "frame");
  require_layout(as_input(image), settings.image(), "image");
  const Calibration calibration = is_field ? Calibration{} : load_calibration(values);
  const auto* const light = static_cast<const Complex*>(is_field ? bring(hologram, field_) : nullptr);
  if (!is_field) upload_frame(hologram, frame_shape(modulation, calibration));

  const int64_t planes = std::max<int64_t>(1, std::ssize(values.reconstruction.focus));
  const int64_t plane_bytes = image.count / planes * int64_t{sizeof(float)};
  const int64_t batch = planes_per_batch(values.engine.workspace, plane_bytes);
  for (int64_t first = 0; first < planes; first += batch) {
    if (control.on_progress) control.on_progress(static_cast<double>(first) / static_cast<double>(planes));
    reconstructor_.start(modulation,
                         plan_views(batch_of_planes(values, first, batch), is_field ? std::nullopt : modulation.lens));
    if (is_field) {
      reconstructor_.add_field({light, static_cast<size_t>(hologram.count)}, control.stop);
    } else {
      reconstructor_.add_frame(frame_, calibration, values.recorded.laser_weights, control.stop);
    }
    for (int plane = 0; plane < std::min(batch, planes - first); ++plane) {
      copy_out(reconstructor_.intensity(plane).bytes(), image, (first + plane) * (image.count / planes));
    }
  }
  return {};
}

}  // namespace holosum::api
