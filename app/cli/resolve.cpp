#include <fmt/ranges.h>

#include "app/cli/arguments.hpp"
#include "app/cli/console.hpp"
#include "core/base/error.hpp"
#include "core/io/read/openholo.hpp"
#include "core/io/settings/presets.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/optics/setup.hpp"
#include "core/settings/wavelengths.hpp"

namespace holosum::cli {
namespace {

void apply(const Arguments& arguments, ReadSettings read, Settings& settings) {
  if (is_settings_file(arguments.file)) {
    settings = read(arguments.file, settings);
  } else {
    settings.file.scene = arguments.file;
  }
  if (!arguments.config.empty()) {
    const std::vector<std::string> ignored = apply_openholo_config(arguments.config, settings);
    if (!ignored.empty()) {
      Console(arguments.quiet)
          .say(fmt::format("Ignored in {}: {}.", arguments.config.string(), fmt::join(ignored, ", ")));
    }
  }
  for (const auto& [setting, text] : arguments.options) {
    if (setting->name == "bench" && setting->is_path(text)) use_bench(settings, text);
  }
  if (!arguments.slm.empty()) apply_preset(settings, PresetKind::kSlm, arguments.slm);
  if (!arguments.laser.empty()) apply_preset(settings, PresetKind::kLaser, arguments.laser);
  for (const auto& [setting, text] : arguments.options) {
    try {
      setting->parse(settings, text);
    } catch (const InputError& error) {
      throw InputError(std::string("--") + error.what());
    }
  }
}

}  // namespace

Resolved resolve_settings(const Arguments& arguments, Settings settings, ReadSettings read) {
  const bool given = gives_wavelengths(settings, [&](Settings& edited) { apply(arguments, read, edited); });
  return {std::move(settings), given};
}

}  // namespace holosum::cli
