// The TOML file that holds every setting, and the same settings as a command line.
#pragma once

#include <filesystem>
#include <string>

#include "core/settings/settings.hpp"

namespace holosum {

/// An older file of a hologram brings back the defaults of its time. One of a modulator or a laser does not.
enum class Describes { kHologram, kEquipment };

/// By its extension, ".toml".
bool is_settings_file(const std::filesystem::path& file);

/// "a.png.toml" for "a.png".
std::filesystem::path settings_file_beside(const std::filesystem::path& output);

/// `settings` with what the file sets. Relative paths in it are taken from its own folder. Throws InputError.
Settings read_settings_file(const std::filesystem::path& file, Settings settings = {});
Settings read_equipment_file(const std::filesystem::path& file, Settings settings);

/// The same for TOML in memory. `file` is where it would lie, for its paths and for messages.
Settings parse_settings(std::string_view toml, const std::filesystem::path& file, Settings settings = {},
                        Describes what = Describes::kHologram);

/// The contents of a settings file that is to lie at `file`.
std::string format_settings(const Settings& settings, const std::filesystem::path& file);

/// Replaces the file whole, or not at all.
void write_settings_file(const Settings& settings, const std::filesystem::path& file);

/// "holosum render SCENE -o OUTPUT" and each setting that is not at its default, quoted for this platform's shell.
std::string as_command_line(const Settings& settings, const std::filesystem::path& output = "hologram.png");

}  // namespace holosum
