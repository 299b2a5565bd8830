#pragma once

#include <filesystem>
#include <string_view>

namespace holosum {

/// The colour model that the viewer opens on its first start. It is built into the program, and load_cloud() knows it
/// by this path, which names no file: a settings file that holds it works on any machine.
inline const std::filesystem::path kSampleScene = "sample:knot.ply";

/// What the name of a generated array of spots starts with, as in "array:square".
inline constexpr std::string_view kArrayPrefix = "array:";

/// And that of a generated picture of a flat top, as in "shape:disc".
inline constexpr std::string_view kShapePrefix = "shape:";

/// As the target of a rearrangement: a square in the middle of the traps.
inline const std::filesystem::path kBlockOfTraps = "array:block";

/// Whether a scene's path names no file.
inline bool is_built_in(const std::filesystem::path& scene) {
  return scene == kSampleScene || scene.string().starts_with(kArrayPrefix) || scene.string().starts_with(kShapePrefix);
}

/// The bytes of assets/scenes/knot.ply.
std::string_view sample_scene_bytes();

}  // namespace holosum
