#include "app/viewer/model/folder.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/io/read/input.hpp"

namespace holosum::viewer {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& file) { return lower_case(file.extension().string()); }

std::vector<FolderEntry> list_folder(const fs::path& folder, const std::vector<std::string>& extensions) {
  std::vector<FolderEntry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    std::string name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    std::error_code unreadable;
    if (entry.is_directory(unreadable)) {
      entries.push_back({std::move(name), true});
    } else if (extensions.empty() || std::ranges::count(extensions, extension_of(name)) > 0) {
      const std::uintmax_t bytes = entry.file_size(unreadable);
      entries.push_back({std::move(name), false, unreadable ? 0 : bytes});
    }
  }
  std::ranges::sort(entries, {},
                    [](const FolderEntry& entry) { return std::pair(!entry.is_folder, lower_case(entry.name)); });
  return entries;
}

fs::path resolve_typed(const fs::path& folder, const std::string& text) {
  if (text == "~") return home_folder();
  return (text.starts_with("~/") ? home_folder() / text.substr(2) : folder / text).lexically_normal();
}

fs::path home_folder() {
  for (const char* variable : {"HOME", "USERPROFILE"}) {
    if (const char* folder = std::getenv(variable)) return folder;
  }
  return fs::current_path();
}

}  // namespace holosum::viewer
