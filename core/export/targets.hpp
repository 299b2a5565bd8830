// Which files are inputs, and so must never be written.
#pragma once

#include <filesystem>
#include <vector>

#include "core/scene/scene.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

using Paths = std::vector<std::filesystem::path>;

/// The files that the settings name, such as a look-up table, and then those that their loaded scene does.
Paths files_read(const Settings& settings, const Scene* scene = nullptr);

/// Throws InputError if one of `files` cannot be written, is there twice, or is one of the `inputs`.
void check_targets(const Paths& files, const Paths& inputs);

}  // namespace holosum
