// The Examples menu. Their scenes are built in, so their settings can be saved and run anywhere.
#pragma once

#include <span>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

struct Example {
  const char* title;
  const char* hint;  ///< What to look at, and what to try.
  const char* toml;
  bool average = true;

  /// With the device and the engine of `current`.
  [[nodiscard]] Settings settings(const Settings& current) const;
};

std::span<const Example> examples();

}  // namespace holosum::viewer
