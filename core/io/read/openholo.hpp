#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/settings/settings.hpp"

namespace holosum {

/// Applies Openholo's configuration of a point cloud, a mesh or a depth map, in any of its XML schemas, onto
/// `settings`. Returns the names of the file's settings that were ignored. After an InputError, `settings` is
/// unchanged.
std::vector<std::string> apply_openholo_config(const std::filesystem::path& path, Settings& settings);

/// The same for a file's bytes in memory.
std::vector<std::string> apply_openholo_xml(std::string_view bytes, Settings& settings);

}  // namespace holosum
