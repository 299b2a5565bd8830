#pragma once

#include <filesystem>
#include <string_view>

namespace holosum {

/// The colour model that the viewer opens on its first start. It is built into the program, and load_cloud() knows it
/// by this path, which names no file: a settings file that holds it works on any machine.
inline const std::filesystem::path kSampleScene = "sample:knot.ply";

/// The bytes of assets/scenes/knot.ply.
std::string_view sample_scene_bytes();

}  // namespace holosum
