#include "core/io/settings/presets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "core/base/error.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/settings/text.hpp"

namespace holosum {
namespace {

// dependencies.cmake writes these lists from assets/.
constexpr std::array kModulators{
#include "presets/slm.inc"
};
constexpr std::array kLasers{
#include "presets/lasers.inc"
};

}  // namespace

std::span<const Preset> presets(PresetKind kind) {
  return kind == PresetKind::kSlm ? std::span<const Preset>(kModulators) : kLasers;
}

void apply_preset(Settings& settings, PresetKind kind, std::string_view name_or_file) {
  if (is_settings_file(name_or_file)) {
    settings = read_equipment_file(name_or_file, settings);
    return;
  }
  const std::string wanted = typed::keyword(name_or_file);
  std::vector<std::string_view> names;
  for (const Preset& preset : presets(kind)) {
    // The maker's name may be left out.
    if (wanted == preset.name || wanted == preset.name.substr(preset.name.find('-') + 1)) {
      settings = parse_settings(preset.toml, preset.name, settings);
      return;
    }
    names.push_back(preset.name);
  }
  throw InputError(fmt::format("{}: there is no preset \"{}\"; give a .toml file or one of {}",
                               kind == PresetKind::kSlm ? "slm" : "laser", name_or_file, fmt::join(names, ", ")));
}

}  // namespace holosum
