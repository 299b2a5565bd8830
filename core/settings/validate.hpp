#pragma once

#include "core/settings/settings.hpp"

namespace holosum {

/// The stated limits. The first two bound a hologram; a settings file is refused before it is read.
inline constexpr int64_t kMostTexelsPerSide = int64_t{1} << 24;
inline constexpr int64_t kMostTexels = int64_t{1} << 40;
inline constexpr int64_t kMostSettingsFileBytes = int64_t{1} << 20;

/// Throws InputError if a setting is outside its range, or if two of them contradict each other.
void validate(const Settings& settings);

}  // namespace holosum
