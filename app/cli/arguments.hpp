// The command line, parsed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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
  std::vector<std::filesystem::path> outputs;
  std::filesystem::path report;
  int64_t turntable = 0;
  bool sequence = false, resume = false;
  bool verify = false, json = false, quiet = false;
};

/// Returns nothing after printing the help or the version. Throws InputError.
std::optional<Arguments> parse_arguments(int argc, char** argv);

/// `settings` with the file, then Openholo's configuration, then the presets, then the options. Throws InputError.
Settings resolve_settings(const Arguments& arguments, Settings settings = {});

}  // namespace holosum::cli
