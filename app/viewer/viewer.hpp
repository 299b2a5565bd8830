// The window. Link holosum_viewer.
#pragma once

#include <filesystem>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

/// The launch budget in the viewer, in seconds, where neither the user nor a settings file gives one.
inline constexpr double kLaunchBudget = 8e-3;

/// Opens the window on `settings`, or on the sample scene if they name no scene, and returns when it is closed.
/// `settings_file` is where they came from, if anywhere: Save writes there. A scene that cannot be read is reported in
/// the window. Throws std::runtime_error, with the cause, where there is no display or its OpenGL is too old.
void run(const Settings& settings, const std::filesystem::path& settings_file = {});

}  // namespace holosum::viewer
