#include "app/cli/commands.hpp"
#include "app/viewer/viewer.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/settings/validate.hpp"

namespace holosum::cli {

void run_viewer(const Arguments& arguments) {
  const Settings settings = resolve_settings(arguments, {.engine = {.launch_budget = viewer::kLaunchBudget}});
  validate(settings);
  viewer::run(settings, is_settings_file(arguments.file) ? arguments.file : std::filesystem::path());
}

}  // namespace holosum::cli
