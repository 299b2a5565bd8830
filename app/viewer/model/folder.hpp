#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace holosum::viewer {

struct FolderEntry {
  std::string name;
  bool is_folder = false;
  std::uintmax_t bytes = 0;
};

/// In lower case, with the dot.
std::string extension_of(const std::filesystem::path& file);

/// Folders first, then the files with one of the `extensions`, or all of them if there are none; each by name, in any
/// letter case. Hidden ones are left out. Throws std::filesystem::filesystem_error.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder, const std::vector<std::string>& extensions);

/// What a user means by typing `text` while looking at `folder`: a name, a path, or a path from "~".
std::filesystem::path resolve_typed(const std::filesystem::path& folder, const std::string& text);

std::filesystem::path home_folder();

}  // namespace holosum::viewer
