// A list of sources brings its own wavelengths, unless the user has given some: even the default's.
#pragma once

#include <utility>

#include "core/settings/settings.hpp"

namespace holosum {

/// Runs edit(settings), which must not look at the wavelengths, and returns whether it set them.
template <class Edit>
bool gives_wavelengths(Settings& settings, Edit edit) {
  std::vector<double> before = std::exchange(settings.hologram.wavelengths, {});
  edit(settings);
  const bool given = !settings.hologram.wavelengths.empty();
  if (!given) settings.hologram.wavelengths = std::move(before);
  return given;
}

}  // namespace holosum
