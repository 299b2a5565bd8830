// The part of a recipe that finds the settings with nothing to act on.
#include <algorithm>

#include "core/io/read/film.hpp"
#include "core/io/read/samples.hpp"
#include "core/pipeline/recipe.hpp"

namespace holosum {
namespace {

using enum SettingGroup;

bool is_among(const Setting& setting, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, setting.name) > 0;
}

std::string_view by_frame(const Setting& setting, const Settings& settings) {
  const CalibrationSettings& calibration = settings.calibration;
  if (setting.name == "two-pi" && !modulates_phase(usual_encoding(settings))) {
    return "An amplitude frame has no level for 2 pi.";
  }
  if (is_among(setting, {"correction-two-pi", "correction-kind"}) && calibration.correction.empty())
    return "There is no correction.";
  if (is_among(setting, {"zernike-radius", "zernike-centre"}) && calibration.zernike.empty())
    return "There are no Zernike terms.";
  if (setting.name == "level-codes" && !drives_plm(settings.controller)) return "Only a PLM's controller takes codes.";
  if (setting.name == "split-channels" && settings.hologram.wavelengths.size() != 3) {
    return "Only three wavelengths share an image.";
  }
  if (settings.hologram.plane.corners && is_among(setting, {"position", "tilt", "pitch"})) {
    return "The corners take its place.";
  }
  return {};
}

std::string_view by_bench(const Setting& setting, const Settings& settings) {
  const bool is_flaw = is_among(setting, {"fill-factor", "crosstalk", "zero-order"});
  if (!settings.bench.file.empty()) {
    const bool fitted = is_flaw || is_among(setting, {"beam", "two-pi", "lut", "invert", "correction",
                                                      "correction-two-pi", "correction-kind"});
    return fitted ? "The fitted bench takes its place." : "";
  }
  if (settings.bench.ideal && (is_flaw || setting.name == "iris")) return "The ideal bench has no flaws.";
  const bool of_phase = is_among(setting, {"crosstalk", "zero-order"});
  return of_phase && !modulates_phase(usual_encoding(settings)) ? "It is for a phase modulator." : "";
}

std::string_view by_geometry(const Setting& setting, const Settings& settings) {
  const ReconstructionSettings& views = settings.reconstruction;
  if (!settings.hologram.fourier_lens && is_among(setting, {"index", "na", "paraxial"}))
    return "There is no Fourier lens.";
  if (settings.hologram.wall && is_among(setting, {"distance", "side", "depth-scale", "depth-range"})) {
    return "The scene lies flat on the wall.";
  }
  if (!geometry_of(settings.hologram).traits().is_far_field) {
    const bool unframed = is_among(setting, {"field-of-view", "look-at"}) && (!views.has_eye() || views.eyepiece);
    return unframed ? "It is for a plane behind a Fourier lens, or for an eye without an eyepiece." : "";
  }
  if (is_among(setting, {"distance", "side"})) return "Behind a Fourier lens, the scene lies about the back focus.";
  if (is_among(setting, {"views", "compensate"})) return "Behind a Fourier lens, every texel lights every point.";
  return is_among(setting, {"pupil", "eye", "eyepiece"}) ? "An eye does not look behind a Fourier lens." : "";
}

std::string_view by_other_settings(const Setting& setting, const Settings& settings) {
  const SceneSettings& scene = settings.scene;
  if (is_pattern(settings) && (setting.group == kFile || setting.group == kScene ||
                               is_among(setting, {"optimise", "aim", "add-to", "moved-from", "rearrange", "hold-phases",
                                                  "band-limit", "position", "tilt", "engine", "tolerance"}))) {
    const bool focuses = settings.encoding.pattern == Pattern::kLens && !settings.encoding.lens;
    if (!focuses || !is_among(setting, {"distance", "depth-range"})) return "A test pattern replaces the scene.";
  }
  if (is_among(setting, {"spots", "spacing", "array-centre"})) {
    const std::filesystem::path& target = settings.rearrange.target;
    const bool generated =
        settings.file.scene.string().starts_with(kArrayPrefix) || (is_built_in(target) && target != kBlockOfTraps);
    return generated ? "" : "Only a generated array of spots has this.";
  }
  if (settings.rearrange.target.empty()) {
    if (is_among(setting, {"loading", "step", "move-frame"})) return "There is no --rearrange.";
    if (setting.name == "hold-depth" && settings.encoding.moved_from.empty())
      return "There is no --rearrange or --moved-from.";
  }
  if (!settings.file.depths.empty() && is_among(setting, {"distance", "depth-scale", "depth-range"}))
    return "The depths take its place.";
  if (is_among(setting, {"aim", "dump"}) && settings.encoding.optimise == 0 &&
      settings.encoding.aim != AimKind::kPicture)
    return "The frames are not optimised.";
  if (setting.name == "dump" && settings.encoding.aim != AimKind::kAuto && settings.encoding.aim != AimKind::kShape)
    return "Only a shape dumps its light.";
  if (scene.depth_range && is_among(setting, {"distance", "depth-scale"})) return "The depth range takes its place.";
  if (scene.scale && setting.name == "fill") return "The scale takes its place.";
  if (!scene.scale && is_among(setting, {"scale-of", "origin"})) return "There is no scale.";
  if (scene.scale_of != ScaleOf::kUnit && setting.name == "origin")
    return "The centre of the model's box is the origin.";
  if (!scene.hide && setting.name == "views") return "Nothing is hidden.";
  if (setting.name == "moved-from" && settings.encoding.optimise == 0) return "The spots are not solved for.";
  return {};
}

std::string_view by_file(const Setting& setting, const Settings& settings, const Cloud* cloud) {
  if (setting.name == "variable") {
    const bool other_files = !settings.hologram.add_to.empty() || !settings.calibration.correction.empty();
    return other_files || (cloud != nullptr && cloud->took.variable) ? ""
                                                                     : "No file has a variable or layer of that name.";
  }
  if (setting.name == "film-frame") return is_film(settings.file.scene) ? "" : "This scene is no film.";
  if (is_among(setting, {"depths", "values", "negative", "dump"})) {
    if (cloud == nullptr || !cloud->from_picture) return "This scene is no picture.";
    return setting.name == "dump" && !cloud->dumps ? "Only a flat picture dumps its light." : "";
  }
  if (cloud == nullptr || is_built_in(settings.file.scene)) return "This scene is no file.";
  if (is_among(setting, {"columns", "table"})) return cloud->took.table ? "" : "This file is no table.";
  if (!cloud->from_picture) return "Only a picture has a depth map.";
  return is_among(setting, {"depth-kind", "depth-levels"}) && cloud->took.depth_kind == nullptr
             ? "There is no depth map."
             : "";
}

std::string_view by_model(const Setting& setting, const Settings& settings, const Cloud& cloud,
                          const Reading& reading) {
  if (setting.name == "surface" && cloud.triangles.empty() && cloud.splats.empty()) return "This scene has no faces.";
  if (setting.name == "samples" && !reading.surface && !reading.splats) return "No faces or splats are sampled.";
  if (setting.name == "resample" && !cloud.from_picture && cloud.splats.empty())
    return "This scene has no pixels or splats.";
  if (setting.name == "moved-from") return "Only a list of spots can keep its phases.";
  const bool smooth = settings.scene.source_phase == SourcePhase::kSmooth;
  if (smooth && is_among(setting, {"views", "compensate"})) return "Smooth sources send their light straight on.";
  if (smooth && setting.name == "source-phase" && geometry_of(settings.hologram).traits().is_far_field &&
      settings.encoding.optimise > 0 && settings.encoding.aim != AimKind::kShape) {
    return "Behind a Fourier lens, only a flat shape can have smooth light.";
  }
  return {};
}

std::string_view by_scene(const Setting& setting, const Settings& settings, const SceneFacts& facts) {
  const Cloud* const cloud = facts.scene != nullptr ? &facts.scene->cloud() : nullptr;
  const bool is_field = cloud != nullptr && cloud->field;
  if (setting.group == kFile) {
    if (facts.solves_spots) return {};  // Its caller may have read them from a file.
    return is_among(setting, {"spots", "spacing", "array-centre"}) ? "" : by_file(setting, settings, cloud);
  }
  if (setting.name == "hold-phases" && !facts.solves_spots) {
    if (cloud != nullptr ? cloud->phases.empty() : facts.arrays->phases.empty()) return "The scene gives no phases.";
    return settings.encoding.optimise == 0 ? "The spots are not solved for." : "";
  }
  // A settings file of format 2 says that any scene is a picture.
  if (setting.name == "aim" && settings.encoding.aim != AimKind::kPicture &&
      (cloud == nullptr || read_as(*facts.scene, settings.scene).kind == Placement::Kind::kPhysical)) {
    return "A list is aimed at as spots.";
  }
  if (setting.name == "field-pitch") return is_field ? "" : "Only a complex field has this.";
  if (cloud != nullptr) {
    const Reading reading = read_as(*facts.scene, settings.scene);
    if (reading.kind == Placement::Kind::kModel) return by_model(setting, settings, *cloud, reading);
  }
  // The side and the distance also tell a reconstruction of a caller's own points where to focus.
  const bool has_no_depth = cloud == nullptr || is_field || !cloud->has_z;
  if (has_no_depth && is_among(setting, {"side", "distance", "depth-range"})) {
    return geometry_of(settings.hologram).traits().is_far_field ? "It lies in the lens's back focal plane." : "";
  }
  if (is_field) return setting.group == kScene || setting.name == "moved-from" ? "A field is summed as it stands." : "";
  if (setting.group != kScene || is_among(setting, {"units", "seed"})) return {};
  return "This scene is summed as it stands; with units of model it would be placed.";
}

}  // namespace

std::string_view why_unused(const Setting& setting, const Settings& settings, const SceneFacts& facts) {
  if (setting.name == "scene") return {};
  for (const auto rule : {by_bench, by_frame, by_geometry, by_other_settings}) {
    if (const std::string_view reason = rule(setting, settings); !reason.empty()) return reason;
  }
  const bool known = !is_pattern(settings) && (facts.scene != nullptr || facts.arrays != nullptr);
  return known ? by_scene(setting, settings, facts) : "";
}

}  // namespace holosum
