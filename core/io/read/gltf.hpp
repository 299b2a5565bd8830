// What assimp needs done to a glTF file before it reads it.
#pragma once

#include <string>
#include <string_view>

#include "core/io/read/mesh_text.hpp"

namespace holosum {

/// assimp takes every attribute for floats, and passes over the extensions that a file requires. So those are checked
/// here, and a file whose meshes are quantised or packed is rewritten as a plain GLB.
CheckedMesh check_gltf(const SceneFile& file);

/// glTF names its files by URI.
std::string percent_decoded(std::string_view uri);

}  // namespace holosum
