#include "app/viewer/viewer.hpp"

#include "app/viewer/application.hpp"
#include "core/export/sidecar.hpp"
#include "core/io/settings/settings_file.hpp"

namespace holosum::viewer {

Settings read_settings(const std::filesystem::path& file, Settings settings) {
  const double budget = settings.engine.launch_budget;
  settings = read_settings_file(file, std::move(settings));
  if (is_sidecar(file)) settings.engine.launch_budget = std::min(settings.engine.launch_budget, budget);
  return settings;
}

void run(const Settings& settings, const std::filesystem::path& settings_file, bool wavelengths_given) {
  Application application({.settings = settings,
                           .settings_file = settings_file,
                           .preferences = preferences_file(),
                           .wavelengths_given = wavelengths_given});
  while (!application.workbench().has_quit()) application.step();
}

}  // namespace holosum::viewer
