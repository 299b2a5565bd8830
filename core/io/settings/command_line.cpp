// Settings as the command that renders with them.
#include <algorithm>

#include "core/io/settings/settings_file.hpp"
#include "core/settings/table.hpp"

namespace holosum {
namespace {

/// Single quotes keep everything plain in POSIX shells and in PowerShell, which differ in how they hold a quote.
std::string shell_word(std::string_view text) {
#ifdef _WIN32
  constexpr std::string_view kQuote = "''", kPlainMarks = "_-./:\\";
#else
  constexpr std::string_view kQuote = "'\\''", kPlainMarks = "_-./:,=+";
#endif
  const auto is_plain = [&](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           kPlainMarks.find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char& c : text) word += c == '\'' ? kQuote : std::string_view(&c, 1);
  return word + "'";
}

std::string file_word(const std::string& path) { return shell_word(path.starts_with('-') ? "./" + path : path); }

std::string option(const Setting& setting, const std::string& value) {
  const std::string name(setting.name);
  if (setting.kind() == SettingKind::kSwitch) return (value == "true" ? "--" : "--no-") + name;
  if (setting.is_path(value)) return "--" + name + " " + file_word(value);
  return value.starts_with('-') ? shell_word("--" + name + "=" + value) : "--" + name + " " + shell_word(value);
}

}  // namespace

std::string as_command_line(const Settings& settings, const std::filesystem::path& output) {
  std::string line = "holosum render";
  if (!settings.file.scene.empty()) line += " " + file_word(settings.file.scene.string());
  line += " -o " + file_word(output.string());
  for (const Setting& setting : all_settings()) {
    if (setting.name == "scene" || setting.group == SettingGroup::kRecorded) continue;
    if (setting.get(settings) != setting.get(Settings{})) line += " " + option(setting, setting.format(settings));
  }
  return line;
}

}  // namespace holosum
