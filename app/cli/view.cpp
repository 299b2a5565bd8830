#include "app/cli/commands.hpp"
#include "app/viewer/viewer.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/settings/validate.hpp"

namespace holosum::cli {

void run_viewer(const Arguments& arguments) {
  const auto [settings, wavelengths_given] =
      resolve_settings(arguments, {.engine = {.launch_budget = viewer::kLaunchBudget}}, viewer::read_settings);
  validate(settings);
  viewer::run(settings, is_settings_file(arguments.file) ? arguments.file : std::filesystem::path(), wavelengths_given);
}

}  // namespace holosum::cli
