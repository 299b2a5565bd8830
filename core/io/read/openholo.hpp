#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/settings/settings.hpp"

namespace holosum {

/// Applies an Openholo point-cloud configuration, in either of its XML schemas, onto `settings`.
/// Returns the names of the file's settings that were ignored. After an InputError, `settings` is unchanged.
std::vector<std::string> apply_openholo_config(const std::filesystem::path& path, Settings& settings);

}  // namespace holosum
