#include "core/export/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/io/write/output_file.hpp"
#include "core/settings/table.hpp"

namespace holosum {

namespace fs = std::filesystem;

Paths files_read(const Settings& settings, const Scene* scene) {
  Paths paths;
  for (const Setting& setting : all_settings()) {
    if (const std::string text = setting.get(settings).text; setting.is_path(text)) paths.emplace_back(text);
  }
  if (scene != nullptr) std::ranges::copy(scene->cloud().named_files, std::back_inserter(paths));
  return paths;
}

void check_targets(const Paths& files, const Paths& inputs) {
  // One file has one time under all its names, which spares a long sequence comparing every pair.
  std::error_code absent;
  std::map<fs::file_time_type, std::set<fs::path>> by_time;
  for (const fs::path& input : inputs) {
    if (const auto time = fs::last_write_time(input, absent); !absent) by_time[time].insert(input);
  }
  std::set<fs::path> seen;
  for (const fs::path& file : files) {
    const auto is_file = [&](const fs::path& input) { return fs::equivalent(file, input, absent); };
    if (std::ranges::any_of(by_time[fs::last_write_time(file, absent)], is_file)) {
      throw InputError(fmt::format("cannot write {}: it is an input; choose another name", file.string()));
    }
    const OutputFile trial(file);
    if (!seen.insert(fs::weakly_canonical(fs::absolute(file))).second) {
      throw InputError(fmt::format("{} would be written twice", file.string()));
    }
  }
}

}  // namespace holosum
