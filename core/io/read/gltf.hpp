#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/io/read/formats.hpp"

namespace holosum {

/// The default scene of glTF 2, posed as its nodes, skins and morph weights stand. Nothing for glTF 1.
std::optional<Cloud> read_gltf(const SceneFile& file);

/// glTF names its files by URI.
std::string percent_decoded(std::string_view uri);

}  // namespace holosum
