// The window. Link holosum_viewer.
#pragma once

#include <filesystem>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

/// The launch budget in the viewer, in seconds, where neither the user nor a settings file gives one.
inline constexpr double kLaunchBudget = 8e-3;

/// `settings` with what the file sets. An export's sidecar cannot raise the launch budget: its own was not chosen with
/// a window to keep alive.
Settings read_settings(const std::filesystem::path& file, Settings settings);

/// Opens the window on `settings`, or on the sample scene if they name no scene, and returns when it is closed.
/// `settings_file` is where they came from, if anywhere: Save writes there. A scene that cannot be read is reported in
/// the window. Throws std::runtime_error, with the cause, where there is no display or its OpenGL is too old.
/// Unless `wavelengths_given`, a list of sources brings its own.
void run(const Settings& settings, const std::filesystem::path& settings_file, bool wavelengths_given);

}  // namespace holosum::viewer
