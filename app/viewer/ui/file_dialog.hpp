#pragma once

#include <functional>
#include <optional>

#include "app/viewer/model/folder.hpp"

namespace holosum::viewer::ui {

struct FileQuest {
  std::string title;
  const char* verb = "Open";
  bool saving = false;
  /// When opening, the files to list; all if empty. When saving, the formats to choose from.
  std::vector<std::string> extensions;
  std::string suggested_name;
  std::function<void(const std::filesystem::path&)> chosen;
};

/// Picks a file by mouse, or by typing its name or path. It comes back to the folder where it was left.
class FileDialog {
 public:
  void open(FileQuest quest);
  void draw();

 private:
  void go_to(const std::filesystem::path& folder);
  void draw_place();
  bool draw_entries();
  void draw_formats();
  std::optional<std::filesystem::path> resolve_name();

  std::optional<FileQuest> quest_;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::string name_, problem_;
  bool all_files_ = false, focus_name_ = false;
};

}  // namespace holosum::viewer::ui
