// The Examples menu. Their scenes are built into the program.
#pragma once

#include <span>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

struct Example {
  const char* title;
  const char* hint;  ///< What to look at, and what to try.
  const char* toml;
  bool average = true;
  const char* file = nullptr;  ///< A resource that is its scene.

  /// With the device and the engine of `current`. Its file, if it has one, is written into `folder`.
  [[nodiscard]] Settings settings(const Settings& current, const std::filesystem::path& folder) const;
};

std::span<const Example> examples();

}  // namespace holosum::viewer
