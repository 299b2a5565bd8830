// The pipeline's settings, and its stages up to the sources.
#include "core/pipeline/pipeline.hpp"

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/io/read/load.hpp"
#include "core/optics/wall.hpp"
#include "core/scene/fit.hpp"
#include "core/scene/lighting.hpp"
#include "core/solve/spots/list.hpp"

namespace holosum {
namespace {

/// Fitted as a model, its spots would be in the wrong places.
void require_unit(const Scene& scene, const SceneSettings& settings) {
  const Cloud& cloud = scene.cloud();
  const bool is_list = !cloud.has_z || (!cloud.amplitudes.empty() && cloud.colours.empty() && cloud.triangles.empty());
  if (!is_list || cloud.metres_per_unit || settings.units != Units::kFromFile) return;
  refuse(
      "{}: a list of spots needs a unit. Give --units m, mm or um, or name a column as in x_um. --units model fits it "
      "to the field",
      scene.name());
}

}  // namespace

void Pipeline::forget(Stage first) {
  if (first <= Stage::kLoad) {
    log.scene.reset();
    emitter_.reset();
    resolved_ = Resolved::kNot;
  }
  if (first <= Stage::kPlace) {
    placed_frame_.reset();
    emitted_.reset();
    arrays_staged_ = false;
  }
  if (first <= Stage::kLaunch) {
    drop_pieces();
    timed_frame_.reset();
    log.has_near_sources = false;
  }
  if (first <= Stage::kCalibrate) ++log.revision.frames;
  if (first <= Stage::kReconstruct) ++log.revision.images;
}

// A band limit, a cut into bands or a source phase that has moved is found by modulation(), which every stage calls
// first.
void Pipeline::set_settings(const Settings& settings) {
  const Changes changes(settings_, settings);
  if (!changes.any()) return;
  for (const Stage stage : {Stage::kLoad, Stage::kPlace, Stage::kLaunch, Stage::kCalibrate, Stage::kReconstruct}) {
    if (changes.reach(stage)) forget(stage);
  }
  if (settings.file.variable != settings_.file.variable || settings.hologram.add_to != settings_.hologram.add_to) {
    start_field_.reset();
  }
  resolved_ = Resolved::kNot;
  settings_ = settings;
}

void Pipeline::require_memory(MemoryDemand demand) {
  modulation();
  if (demand.field > 0 && recipe_.has_scene()) {
    demand.points = arrays_ ? point_bytes(settings_, nullptr, arrays_->count) : point_bytes(settings_, log.scene.get());
  }
  ledger_.require(*backend_, settings_, demand);
}

std::shared_ptr<const Scene> Pipeline::scene() {
  if (log.scene) return log.scene;
  const Stopwatch watch;
  log.scene = std::make_shared<const Scene>(load_cloud(settings_.file, monitor.stop), path_text(settings_.file.scene));
  log.times.load_ms = watch.elapsed_ms();
  return log.scene;
}

void Pipeline::set_scene(std::shared_ptr<const Scene> scene) {
  if (std::exchange(arrays_, std::nullopt)) {
    forget(Stage::kPlace);
    resolved_ = Resolved::kNot;
  }
  if (scene == log.scene) return;
  forget(Stage::kLoad);
  log.scene = std::move(scene);
}

void Pipeline::set_arrays(const SourceArrays& arrays) {
  forget(Stage::kPlace);
  if (!arrays_ || arrays_->count != arrays.count || arrays_->phases.empty() != arrays.phases.empty()) {
    resolved_ = Resolved::kNot;
  }
  arrays_.reset();
  if (!array_emitter_) array_emitter_ = backend_->preparer().make_array_emitter();
  array_notes_ = array_emitter_->borrow(arrays);
  arrays_ = arrays;
}

void Pipeline::repaint(const Repainting& with) {
  place(0);
  emitted_.reset();
  forget(Stage::kLaunch);
  emitter_->repaint(with);
}

void Pipeline::reload(Stage first) {
  if (first <= Stage::kSum) start_field_.reset();
  forget(std::min(first, Stage::kCalibrate));
  ++log.revision.files;
}

const Modulation& Pipeline::modulation() {
  if (resolved_ != Resolved::kNot) return recipe_.modulation;
  if (!arrays_ && !is_pattern(settings_) && !settings_.file.scene.empty()) scene();
  Recipe next = resolve(settings_, arrays_ ? SceneFacts{.arrays = &*arrays_} : SceneFacts{log.scene.get()});
  std::vector<Sum> sums(next.modulation.channels.size());
  for (int channel = 0; channel < std::ssize(sums); ++channel) sums[channel] = next.modulation.sum(channel);
  if (sums != sums_ || next.settings.scene != recipe_.settings.scene || next.depths != recipe_.depths)
    forget(Stage::kPlace);
  if (next.bands != recipe_.bands) forget(Stage::kSum);
  sums_ = std::move(sums);
  recipe_ = std::move(next);
  resolved_ = recipe_.has_scene() && !recipe_.is_list ? Resolved::kButForPlacement : Resolved::kWholly;
  return recipe_.modulation;
}

const Recipe& Pipeline::recipe() {
  modulation();
  if (resolved_ == Resolved::kWholly) return recipe_;
  recipe_ = resolve(settings_, {.scene = log.scene.get(), .placement = &place(0)});
  resolved_ = Resolved::kWholly;
  return recipe_;
}

Staging Pipeline::staging() const {
  const Geometry& geometry = recipe_.geometry();
  Staging staging{recipe_.settings.scene, settings_.hologram};
  for (const Sum& sum : sums_) {
    // Behind a lens, a channel's band limit is already in the outline that a model is fitted to.
    const bool own = !geometry.traits().is_far_field;
    const Grid grid = recipe_.modulation.on_wall ? geometry.outline(recipe_.modulation) : geometry.scene_grid(sum);
    staging.channels.push_back(own ? sum : Sum{grid, sum.wavelength});
  }
  if (!arrays_) staging.scene = settled_for(log.scene->cloud(), staging.scene);
  if (!arrays_ && geometry.traits().is_far_field) require_unit(*log.scene, staging.scene);
  const bool flat = !arrays_ && recipe_.is_list && !log.scene->cloud().has_z;
  geometry.place(recipe_.modulation, flat, staging.scene, staging.hologram);
  if (recipe_.depths) {  // Each plane is a sheet of light, which hides nothing.
    SceneSettings& scene = staging.scene;
    scene.depth_range = recipe_.depths;
    scene.depth_scale = geometry.z_of_focus(scene, 1);
    scene.side = scene.depth_scale > 0 ? Side::kFront : Side::kBehind;
    scene.resample = true;
    scene.views = 1;
  }
  return staging;
}

void Pipeline::stage_arrays() {
  if (arrays_staged_) return;
  const std::optional<double> unit = metres_per_unit(1, settings_.scene.units);
  if (!unit) refuse("units: arrays are summed as they stand; make a Scene of them to fit them as a model");
  ledger_.require(*backend_, settings_, {.points = point_bytes(settings_, nullptr, arrays_->count)});
  array_emitter_->stage(staging(), *unit);
  arrays_staged_ = true;
}

const Placement& Pipeline::place(int64_t number) {
  modulation();
  if (placed_frame_ && (placed_frame_ == number || !placement_.sampled)) return placement_;
  const Stopwatch watch;
  placed_frame_.reset();
  if (arrays_) {
    stage_arrays();
  } else {
    ledger_.require(*backend_, settings_, {.points = point_bytes(settings_, scene().get())});
    if (const Reading wanted = read_as(*log.scene, settings_.scene); !emitter_ || wanted != reading_) {
      emitter_.reset();
      emitter_ = backend_->preparer().upload(log.scene, wanted);
      reading_ = wanted;
    }
  }
  placement_ = emitter().place(staging(), number, monitor.stop);
  placement_.about_focus = recipe_.geometry().traits().is_far_field;
  // Such a spot is refused by name, with the sources.
  if (placement_.about_focus && recipe_.is_list) placement_.missing = 0;
  placed_frame_ = number;
  log.times.prepare_ms = watch.elapsed_ms();
  return placement_;
}

const Placement& Pipeline::placement(int64_t number) {
  if (!arrays_ && !allows_darkness && !scene()->cloud().darkness.empty()) {
    refuse("{}: {}, so nothing would light the hologram", log.scene->name(), log.scene->cloud().darkness);
  }
  place(number);
  // A caller's own amplitudes may all be 0, as where a fit begins.
  if (!allows_darkness && (placement_.lit() == 0 || !arrays_ || arrays_->amplitudes.empty())) {
    require_light(placement_, arrays_ ? kArraysName : log.scene->name(),
                  recipe_.geometry().outline(recipe_.modulation));
  }
  return placement_;
}

DeviceSpan<const Source> Pipeline::sources(int channel, int64_t number) {
  modulation();
  if (arrays_) stage_arrays();
  const int64_t count = arrays_ ? arrays_->count : placement(number).sources();
  const std::pair wanted(arrays_ && !array_emitter_->is_coloured() ? 0 : channel, number);
  if (emitted_ == wanted) return sources_.span();
  emitted_.reset();
  sources_.resize(count);
  visibility_ = emitter().emit(channel, number, sources_.span(), monitor.stop);
  if (const std::optional<double> wall = settings_.hologram.wall) {
    std::vector<Source> on_wall = sources_.to_host();
    Wall{*wall}.draw_in(on_wall);
    sources_.assign(on_wall);
  }
  emitted_ = wanted;
  return sources_.span();
}

Sum Pipeline::sum(int channel, int64_t number) {
  sources(channel, number);
  Sum whole = sums_[channel];
  whole.visibility = visibility_;
  return whole;
}

SpotList Pipeline::spots(int channel, int64_t number) {
  if (recipe().method == Method::kSpots && !recipe_.is_list) {
    const Placement& placed = placement(0);
    const vec3 response = colour_response(sums_, channel);
    SpotList dots{{}, log.scene->name()};
    for (const auto& [place, light] : log.scene->cloud().drawing.dots) {
      dots.spots.push_back({placed.of_pixel(place, 0), placed.of_pixel(place, 1), placed.of_pixel(place, 2),
                            std::sqrt(std::max(glm::dot(vec3(light[0], light[1], light[2]), response), 0.0F))});
    }
    if (recipe_.geometry().traits().is_far_field) spots::require_reach(dots, sums_[channel]);
    return dots;
  }
  SpotList list{download(backend_->memory(), sources(channel, number)), arrays_ ? kArraysName : log.scene->name()};
  list.holds_phases =
      settings_.encoding.hold_phases && (arrays_ ? !arrays_->phases.empty() : !log.scene->cloud().phases.empty());
  if (!recipe_.geometry().traits().is_far_field) return list;
  spots::require_reach(list, sums_[channel]);
  if (arrays_ || recipe_.method != Method::kSpots) return list;
  const Cloud& cloud = log.scene->cloud();
  list.shapes.resize(std::max(cloud.charges.size(), cloud.radii.size()));
  for (size_t i = 0; i < cloud.charges.size(); ++i) list.shapes[i].charge = cloud.charges[i];
  for (size_t i = 0; i < cloud.radii.size(); ++i)
    list.shapes[i].radius = static_cast<float>(cloud.radii[i] * reading_.metres_per_unit);
  return list;
}

std::vector<PreviewPoint> Pipeline::preview(int64_t most, int64_t number) {
  preview_.resize(std::min(most, place(number).points));
  emitter().preview(preview_.span());
  return preview_.to_host();
}

DeviceSpan<const Seen> Pipeline::sight(int channel, int plane) {
  placement(0);
  sight_.resize(recipe_.modulation.grid.texels());
  emitter().look(channel, plane, sight_.span(), monitor.stop);
  if (const std::optional<double> wall = settings_.hologram.wall) {
    const Geometry& geometry = recipe_.geometry();
    sight_.assign(Wall{*wall}.drawn_in(sight_.to_host(), geometry.outline(recipe_.modulation),
                                       geometry.scene_grid(sums_[channel])));
  }
  return sight_.span();
}

DeviceSpan<const Seen> Pipeline::behind_sight(int channel) {
  if (sum(channel).visibility.entries == nullptr) return {};
  behind_.resize(sight_.size());
  emitter().look_behind(channel, sources_.span(), visibility_, sight_.span(), behind_.span(), monitor.stop);
  return behind_.span();
}

std::vector<std::string> Pipeline::notes() const {
  std::vector<std::string> notes = arrays_ ? array_notes_ : std::vector<std::string>();
  const auto add = [&](const std::vector<std::string>& more) { notes.insert(notes.end(), more.begin(), more.end()); };
  if (!arrays_ && log.scene) {
    add(log.scene->cloud().notes);
    if (placed_frame_) add(placement_notes(placement_, log.scene->cloud()));
  }
  if (resolved_ != Resolved::kNot) add(recipe_.notes);
  return notes;
}

}  // namespace holosum
