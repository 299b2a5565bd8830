// What the window remembers from one start to the next. None of it changes a hologram.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace holosum::viewer {

struct Preferences {
  std::vector<std::filesystem::path> recent;  ///< The latest first.
  double zoom = 1;                            ///< Of the interface, on top of the monitor's own scale.
  std::string monitor;                        ///< The SLM's; empty for a window.
  bool operator==(const Preferences&) const = default;

  void add_recent(const std::filesystem::path& file);
};

inline constexpr double kLeastZoom = 0.5, kMostZoom = 3;

/// In the user's configuration folder. Empty if there is none.
std::filesystem::path preferences_file();

/// A missing or damaged file gives the defaults.
Preferences read_preferences(const std::filesystem::path& file);
void write_preferences(const Preferences& preferences, const std::filesystem::path& file);

}  // namespace holosum::viewer
