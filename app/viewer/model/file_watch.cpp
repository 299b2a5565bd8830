#include "app/viewer/model/file_watch.hpp"

namespace holosum::viewer {

// A missing file has a stamp too, so that its return counts as a change.
FileWatch::Stamp FileWatch::stamp(const std::filesystem::path& file) {
  std::error_code ignored;
  return {std::filesystem::last_write_time(file, ignored), std::filesystem::file_size(file, ignored)};
}

void FileWatch::follow(const Paths& inputs) {
  decltype(files_) files;
  for (const std::filesystem::path& file : inputs) {
    const auto known = files_.find(file);
    files[file] = known != files_.end() ? known->second : Watched{stamp(file), stamp(file)};
  }
  files_ = std::move(files);
}

bool FileWatch::poll() {
  bool changed = false;
  for (auto& [file, watched] : files_) {
    const Stamp now = stamp(file);
    if (now == watched.seen && now != watched.read) {
      watched.read = now;
      changed = true;
    }
    watched.seen = now;
  }
  return changed;
}

}  // namespace holosum::viewer
