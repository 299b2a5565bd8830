#include "app/viewer/viewer.hpp"

#include "app/viewer/application.hpp"

namespace holosum::viewer {

void run(const Settings& settings, const std::filesystem::path& settings_file) {
  Application application({settings, settings_file, preferences_file()});
  while (!application.workbench().has_quit()) application.step();
}

}  // namespace holosum::viewer
