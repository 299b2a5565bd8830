#include "app/viewer/model/preferences.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/io/write/output_file.hpp"

namespace holosum::viewer {

namespace fs = std::filesystem;

void Preferences::add_recent(const fs::path& file) {
  constexpr size_t kMostRecent = 10;
  std::erase(recent, file);
  recent.insert(recent.begin(), file);
  recent.resize(std::min(recent.size(), kMostRecent));
}

fs::path preferences_file() {
  for (const auto& [variable, below] : {std::pair{"XDG_CONFIG_HOME", ""}, {"APPDATA", ""}, {"HOME", ".config"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return fs::path(folder) / below / "holosum" / "viewer.txt";
  }
  return {};
}

Preferences read_preferences(const fs::path& file) {
  Preferences preferences;
  std::ifstream in(file);
  for (std::string key; in >> key;) {
    if (key == "zoom") in >> preferences.zoom;
    if (key == "monitor") in >> std::quoted(preferences.monitor);
    if (fs::path recent; key == "recent" && in >> recent) preferences.recent.push_back(recent);
  }
  if (!(preferences.zoom >= kLeastZoom && preferences.zoom <= kMostZoom)) preferences.zoom = 1;
  return preferences;
}

void write_preferences(const Preferences& preferences, const fs::path& file) {
  std::ostringstream text;
  text << "zoom " << preferences.zoom << "\nmonitor " << std::quoted(preferences.monitor) << '\n';
  for (const fs::path& recent : preferences.recent) text << "recent " << recent << '\n';

  fs::create_directories(file.parent_path());
  OutputFile output(file);
  output.write(text.str());
  output.commit();
}

}  // namespace holosum::viewer
