// Modulators and lasers by name. A preset is a settings file that sets only a few things.
#pragma once

#include <span>
#include <string_view>

#include "core/settings/settings.hpp"

namespace holosum {

enum class PresetKind { kSlm, kLaser };

struct Preset {
  std::string_view name;   ///< As --slm or --laser spells it: "holoeye-pluto".
  std::string_view title;  ///< "Holoeye PLUTO".
  std::string_view toml;
};

std::span<const Preset> presets(PresetKind kind);

/// Applies a built-in preset or a user's file. Throws InputError, which lists the names.
void apply_preset(Settings& settings, PresetKind kind, std::string_view name_or_file);

}  // namespace holosum
