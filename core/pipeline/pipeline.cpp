// The pipeline's settings, and its stages up to the sources.
#include "core/pipeline/pipeline.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/io/read/load.hpp"
#include "core/pipeline/stages.hpp"
#include "core/pipeline/staging.hpp"
#include "core/scene/plane.hpp"
#include "core/settings/stage.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

/// A calibration's tables are for one encoding and size, and go to the channels by the order of their wavelengths.
bool share_calibration(const Modulation& a, const Modulation& b) {
  if (a.encoding != b.encoding || a.grid.width != b.grid.width || a.grid.height != b.grid.height) return false;
  const auto longer_than = [](const Modulation& all, const Channel& one) {
    return std::ranges::count_if(all.channels, [&](const Channel& other) { return other.wavelength > one.wavelength; });
  };
  return std::ranges::equal(a.channels, b.channels, [&](const Channel& of_a, const Channel& of_b) {
    return longer_than(a, of_a) == longer_than(b, of_b);
  });
}

}  // namespace

void Pipeline::Stages::stage_arrays() {
  if (arrays_staged) return;
  const std::optional<double> unit = metres_per_unit(1, settings.scene.units);
  if (!unit) throw InputError("units: arrays are summed as they stand; make a Scene of them to fit them as a model");
  ledger.require(backend, settings, {.points = point_bytes(settings, nullptr, arrays->count)});
  array_emitter->stage(plan_staging(settings, modulation, nullptr), *unit);
  arrays_staged = true;
}

const Placement& Pipeline::Stages::place(int64_t number) {
  if (placed_frame && (placed_frame == number || !placement.sampled)) return placement;
  const Stopwatch watch;
  placed_frame.reset();
  if (!arrays) ledger.require(backend, settings, {.points = point_bytes(settings, scene.get())});
  if (arrays) {
    stage_arrays();
  } else if (const Reading wanted = read_as(*scene, settings.scene); !emitter || wanted != reading) {
    emitter.reset();
    emitter = backend.preparer().upload(scene, wanted);
    reading = wanted;
  }
  Staging staging = plan_staging(settings, modulation, arrays ? nullptr : scene.get());
  if (staging.scene.source_phase == SourcePhase::kAuto && smooth && !arrays &&
      is_for_looking_at(*scene, staging.scene)) {
    staging.scene.source_phase = SourcePhase::kSmooth;
  }
  placement = active_emitter().place(staging, number, monitor.stop);
  placement.about_focus = settings.hologram.fourier_lens.has_value();
  // Such a spot is refused by name, with the sources.
  if (placement.about_focus && placement.kind == Placement::Kind::kPhysical) placement.missing = 0;
  placed_frame = number;
  times.prepare_ms = watch.elapsed_ms();
  return placement;
}

Pipeline::Pipeline(Backend& backend, const Settings& settings) : stages_(std::make_unique<Stages>(backend, settings)) {}
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;
Pipeline::~Pipeline() = default;

Backend& Pipeline::backend() const { return stages_->backend; }
const Settings& Pipeline::settings() const { return stages_->settings; }
void Pipeline::set_monitor(Monitor monitor) { stages_->monitor = std::move(monitor); }

// A band limit or a cut into bands that has moved is found by modulation(), which every stage calls first.
void Pipeline::set_settings(const Settings& settings) {
  Stages& s = *stages_;
  if (s.imaged && s.imaged->stored) s.forget_images();
  const Changes changes(s.settings, settings);
  if (!changes.any()) return;
  if (changes.reach(Stage::kLoad)) s.forget_scene();
  if (changes.reach(Stage::kPlace)) s.forget_placement();
  if (changes.reach(Stage::kLaunch)) s.forget_field();
  if (changes.reach(Stage::kCalibrate)) s.forget_frame();
  if (changes.reach(Stage::kReconstruct)) s.forget_images();
  // Files other than the scene are read again only for their own sake.
  const bool other_variable = settings.file.variable != s.settings.file.variable;
  if (other_variable || settings.hologram.add_to != s.settings.hologram.add_to) s.start_field.reset();
  if (other_variable || changes.start_at(Stage::kCalibrate)) s.calibration.reset();
  if (!settings.calibration.zernike.empty() && settings.hologram != s.settings.hologram) s.calibration.reset();
  s.planned = false;
  s.settings = settings;
}

void Pipeline::require_memory(MemoryDemand demand) {
  Stages& s = *stages_;
  modulation();
  if (demand.field > 0 && frame_source(s.settings).has_scene) {
    demand.points =
        s.arrays ? point_bytes(s.settings, nullptr, s.arrays->count) : point_bytes(s.settings, scene().get());
  }
  s.ledger.require(s.backend, s.settings, demand);
}

std::shared_ptr<const Scene> Pipeline::scene() {
  Stages& s = *stages_;
  if (s.scene) return s.scene;
  const Stopwatch watch;
  s.scene =
      std::make_shared<const Scene>(load_cloud(s.settings.file, s.monitor.stop), path_text(s.settings.file.scene));
  s.times.load_ms = watch.elapsed_ms();
  return s.scene;
}

std::shared_ptr<const Scene> Pipeline::loaded_scene() const { return stages_->scene; }

void Pipeline::set_scene(std::shared_ptr<const Scene> scene) {
  Stages& s = *stages_;
  if (std::exchange(s.arrays, std::nullopt)) {
    s.forget_placement();
    s.planned = false;
  }
  if (scene == s.scene) return;
  s.forget_scene();
  s.scene = std::move(scene);
}

void Pipeline::set_arrays(const SourceArrays& arrays) {
  Stages& s = *stages_;
  s.forget_placement();
  s.planned = s.planned && s.arrays;
  s.arrays.reset();
  if (!s.array_emitter) s.array_emitter = s.backend.preparer().make_array_emitter();
  s.array_notes = s.array_emitter->borrow(arrays);
  s.arrays = arrays;
}

void Pipeline::reload(Stage first) {
  Stages& s = *stages_;
  if (first <= Stage::kLoad) s.forget_scene();
  if (first <= Stage::kSum) {
    s.start_field.reset();
    s.forget_field();
  }
  s.calibration.reset();
  s.first_spots.clear();
  s.forget_frame();
}

const Modulation& Pipeline::modulation() {
  Stages& s = *stages_;
  if (s.planned) return s.modulation;
  validate(s.settings);
  const Grid grid = receiving_plane(s.settings.hologram).grid;
  Settings chosen = s.settings;
  if (!s.arrays && (s.scene || !chosen.file.scene.empty()) && suits_double_phase(chosen, grid) &&
      is_for_looking_at(*scene(), chosen.scene)) {
    chosen.encoding.encoding = Encoding::kDoublePhase;
  }
  Modulation next = plan_modulation(chosen, grid);
  std::vector<Sum> sums(next.channels.size());
  for (int channel = 0; channel < std::ssize(sums); ++channel) sums[channel] = next.sum(channel);

  const bool smooth = suits_smooth_sources(s.settings, next);
  if (std::exchange(s.smooth, smooth) != smooth || sums != s.sums) s.forget_placement();
  if (!share_calibration(next, s.modulation)) s.calibration.reset();
  if (const Bands cut = plan_bands(s.settings); std::exchange(s.bands, cut) != cut) s.forget_field();
  s.sums = std::move(sums);
  s.modulation = std::move(next);
  s.planned = true;
  return s.modulation;
}

Settings Pipeline::settled() {
  const Modulation& chosen = modulation();
  Settings settings = stages_->settings;
  if (chosen.encoding != Encoding::kPhase) settings.encoding.encoding = chosen.encoding;
  return settings;
}

const Bands& Pipeline::bands() {
  modulation();
  return stages_->bands;
}

const Calibration& Pipeline::calibration() {
  Stages& s = *stages_;
  modulation();
  if (!s.calibration) s.calibration = load_calibration(s.settings);
  return *s.calibration;
}

Figures Pipeline::figures(int channel) {
  const Sum sum = modulation().sum(channel);
  const Stages& s = *stages_;
  if (sum.fourier_lens) return focal_figures(sum);
  return derive_figures(sum, s.placed_frame ? s.placement.focus : s.settings.scene.distance);
}

const Placement& Pipeline::placement(int64_t number) {
  Stages& s = *stages_;
  const Grid grid = fitting_grid(modulation());
  const std::string name = s.arrays ? kArraysName : scene()->name();
  // A caller's own amplitudes may all be 0, as where a fit begins.
  if (s.place(number).lit() == 0 || !s.arrays || s.arrays->amplitudes.empty()) require_light(s.placement, name, grid);
  return s.placement;
}

DeviceSpan<const Source> Pipeline::sources(int channel, int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (s.arrays) s.stage_arrays();
  const int64_t count = s.arrays ? s.arrays->count : placement(number).sources();
  const std::pair wanted(s.arrays && !s.array_emitter->is_coloured() ? 0 : channel, number);
  if (s.emitted == wanted) return s.sources.span();
  s.emitted.reset();
  s.sources.resize(count);
  s.visibility = s.active_emitter().emit(channel, number, s.sources.span(), s.monitor.stop);
  s.emitted = wanted;
  return s.sources.span();
}

Sum Pipeline::sum(int channel, int64_t number) {
  sources(channel, number);
  Sum whole = stages_->sums[channel];
  whole.visibility = stages_->visibility;
  return whole;
}

std::vector<PreviewPoint> Pipeline::preview(int64_t most, int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (!s.arrays) scene();
  s.preview.resize(std::min(most, s.place(number).points));
  s.active_emitter().preview(s.preview.span());
  return s.preview.to_host();
}

const std::vector<Evaluation>& Pipeline::evaluations() const { return stages_->evaluations; }
const StageTimes& Pipeline::times() const { return stages_->times; }

std::vector<std::string> Pipeline::notes() const {
  const Stages& s = *stages_;
  std::vector<std::string> notes;
  const auto add = [&](const std::vector<std::string>& more) { notes.insert(notes.end(), more.begin(), more.end()); };
  if (s.arrays) {
    add(s.array_notes);
  } else if (s.scene) {
    add(s.scene->cloud().notes);
    if (s.placed_frame) add(placement_notes(s.placement, s.scene->cloud()));
  }
  if (s.planned) add(s.modulation.notes);
  if (s.planned && !s.settings.encoding.encoding && s.modulation.encoding == Encoding::kDoublePhase) {
    notes.push_back(aperture_note(s.modulation));
  }
  if (s.steps && !s.steps->note.empty()) notes.push_back(s.steps->note);
  add(s.spot_notes);
  if (s.calibration) add(s.calibration->notes);
  if (s.has_drawn && s.has_near_sources && frame_source(s.settings).has_field &&
      s.modulation.encoding == Encoding::kPhase) {
    notes.emplace_back(
        "A phase frame cannot show the brightness of sources this near the hologram: use --encoding "
        "double-phase or off-axis-amplitude.");
  }
  return notes;
}

}  // namespace holosum
