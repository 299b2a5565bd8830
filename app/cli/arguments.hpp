// The command line, parsed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/io/settings/settings_file.hpp"
#include "core/scene/scene.hpp"
#include "core/settings/table.hpp"

namespace holosum::cli {

struct Arguments {
  struct Option {
    const Setting* setting;
    std::string text;
  };

  void (*run)(const Arguments&) = nullptr;  ///< The command.

  std::filesystem::path file;  ///< A scene or a settings file.
  std::filesystem::path config;
  std::string slm, laser;
  std::vector<Option> options;

  std::vector<std::filesystem::path> files;      ///< render: `file`, and the rest of a numbered set.
  std::vector<std::filesystem::path> holograms;  ///< reconstruct
  std::vector<std::string> scenes;               ///< bench
  std::filesystem::path folder;                  ///< calibrate, as are the next two.
  std::string camera_pitch;
  bool patterns = false;
  std::vector<std::filesystem::path> outputs;
  std::filesystem::path report;
  int64_t turntable = 0;
  double fps = 0;  ///< Of a video, or 0 for that of its source.
  bool sequence = false, resume = false, afresh = false;
  bool verify = false, json = false, quiet = false;
};

/// Returns nothing after printing the help or the version. Throws InputError.
std::optional<Arguments> parse_arguments(int argc, char** argv);

struct Resolved {
  Settings settings;
  bool wavelengths_given = false;

  /// If the user gave no wavelength, a list of sources brings its own.
  void use_wavelengths_of(const Scene& scene) {
    if (!wavelengths_given && !scene.wavelengths().empty()) settings.hologram.wavelengths = scene.wavelengths();
  }
};

using ReadSettings = Settings (*)(const std::filesystem::path&, Settings);

/// `settings` with the file, then Openholo's configuration, then the presets, then the options. Throws InputError.
Resolved resolve_settings(const Arguments& arguments, Settings settings = {}, ReadSettings read = read_settings_file);

}  // namespace holosum::cli
