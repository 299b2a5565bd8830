#include "app/viewer/model/relevance.hpp"

#include <algorithm>

#include "core/io/read/samples.hpp"

namespace holosum::viewer {
namespace {

bool is_among(const Setting& setting, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, setting.name) > 0;
}

bool is_array(const Settings& settings) { return settings.file.scene.string().starts_with(kArrayPrefix); }
bool shapes_array(const Setting& setting) { return is_among(setting, {"spots", "spacing", "array-centre"}); }

std::string_view by_settings(const Setting& setting, const Settings& settings) {
  const SceneSettings& scene = settings.scene;
  if (!frame_source(settings).has_scene &&
      (setting.group == SettingGroup::kFile || setting.group == SettingGroup::kScene ||
       is_among(setting, {"optimise", "add-to", "moved-from"}))) {
    return "A test pattern takes the place of the scene.";
  }
  if (shapes_array(setting)) return is_array(settings) ? "" : "Only a generated array of spots has this.";
  if (setting.group == SettingGroup::kFile && is_built_in(settings.file.scene)) return "This scene is no file.";
  if (settings.hologram.fourier_lens) {
    if (is_among(setting, {"distance", "side"})) return "Behind a Fourier lens, the scene lies about the back focus.";
    if (is_among(setting, {"views", "compensate", "pupil", "eye", "eyepiece"})) return "Not behind a Fourier lens.";
  } else if (is_among(setting, {"field-of-view", "look-at"}) && !settings.reconstruction.has_eye()) {
    return "Only behind a Fourier lens, or for an eye.";
  }
  if (scene.depth_range && is_among(setting, {"distance", "depth-scale"})) return "Depth range takes its place.";
  if (scene.scale && setting.name == "fill") return "Scale takes its place.";
  if (!scene.scale && is_among(setting, {"scale-of", "origin"})) return "Only with a scale.";
  if (!scene.hide && setting.name == "views") return "Only with hiding.";
  if (settings.hologram.plane.corners && is_among(setting, {"position", "tilt", "pitch"})) {
    return "The corners take its place.";
  }
  return {};
}

std::string_view by_scene(const Setting& setting, const Cloud& cloud, const Sketch& sketch) {
  if (setting.name == "field-pitch") return cloud.field ? "" : "Only a complex field has this.";
  if (!cloud.from_picture && is_among(setting, {"depth", "depth-kind", "depth-in", "depth-levels"})) {
    return "Only a picture has a depth map.";
  }
  if (!sketch.is_physical()) {
    const bool has_surface = !cloud.triangles.empty() || !cloud.splats.empty() || cloud.from_picture;
    if (!has_surface && is_among(setting, {"surface", "samples", "resample"})) return "This scene has only points.";
    return setting.name == "moved-from" ? "Only a list of spots can keep its phases." : "";
  }
  const bool needs_depth = cloud.field || !cloud.has_z;
  if (setting.group != SettingGroup::kScene || is_among(setting, {"units", "seed", "side"}) ||
      (needs_depth && is_among(setting, {"distance", "depth-range"}))) {
    return {};
  }
  return "This scene is summed as it stands. To place it, set Units to model.";
}

}  // namespace

std::string_view why_unused(const Setting& setting, const Settings& settings, const Results& results) {
  if (setting.name == "scene") return {};
  if (const std::string_view reason = by_settings(setting, settings); !reason.empty()) return reason;
  const LoadedScene& loaded = results.loaded;
  const bool known = loaded.scene && loaded.file.scene == settings.file.scene && results.error.empty() &&
                     results.sketch && results.sketch->placement;
  return known ? by_scene(setting, loaded.scene->cloud(), *results.sketch) : "";
}

bool is_prominent(const Setting& setting, const Settings& settings) {
  return !setting.rare || (is_array(settings) && shapes_array(setting)) ||
         (settings.hologram.fourier_lens && setting.name == "beam");
}

}  // namespace holosum::viewer
