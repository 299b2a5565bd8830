#include "core/io/settings/settings_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <sstream>

#define TOML_HEADER_ONLY 1
#include <toml++/toml.h>

#include "core/base/error.hpp"
#include "core/io/read/samples.hpp"
#include "core/io/write/output_file.hpp"
#include "core/settings/table.hpp"
#include "core/settings/text.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kFormat = 3;
constexpr std::string_view kFormatKey = "format";
constexpr std::string_view kRecordedTable = "recorded";
constexpr std::string_view kRecipeTable = "recipe";

/// Paths are written relative to the file, which survives moving a folder that holds both. Where one leads out of
/// the file's folder, this key holds that folder as it was, which survives moving the file alone.
constexpr std::string_view kWrittenInKey = "written-in";

/// Neither an empty path nor a built-in scene's name is on the disk.
bool names_a_file(const Setting& setting, const std::string& text) {
  return setting.is_path(text) && !is_built_in(text);
}

fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

/// A value as the command line would spell it.
std::string spelling(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
  if (!node.is_array()) throw InputError("a setting holds text, a number, true or false, or a list of those");
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(spelling(item));
  return fmt::to_string(fmt::join(items, ","));
}

class Reader {
 public:
  Reader(const fs::path& file, const toml::table& root)
      : file_(file), written_in_(root[kWrittenInKey].value_or(std::string())) {}

  void apply(const toml::table& table, Settings& settings) {
    for (const auto& [key, node] : table) {
      const std::string name = typed::keyword(key.str());
      if (name == kRecordedTable && node.is_table()) {
        apply(*node.as_table(), settings);
      } else if (name != kFormatKey && name != kWrittenInKey && name != kRecipeTable) {
        try {
          apply(find_setting(key.str()), spelling(node), settings);
        } catch (const InputError& error) {
          throw InputError(fmt::format("{}, line {}: {}", file_.string(), node.source().begin.line, error.what()));
        }
      }
    }
  }

 private:
  void apply(const Setting& setting, const std::string& text, Settings& settings) {
    if (std::ranges::count(seen_, setting.name) > 0) throw InputError(fmt::format("{} is set twice", setting.name));
    seen_.push_back(setting.name);
    setting.parse(settings, names_a_file(setting, text) ? locate(text).string() : text);
  }

  [[nodiscard]] fs::path locate(const fs::path& stored) const {
    const fs::path beside = (folder_of(file_) / stored).lexically_normal();
    const fs::path as_written = (written_in_ / stored).lexically_normal();
    std::error_code unreadable;
    const bool left_behind =
        !written_in_.empty() && !fs::exists(beside, unreadable) && fs::exists(as_written, unreadable);
    return left_behind ? as_written : beside;
  }

  fs::path file_, written_in_;
  std::vector<std::string_view> seen_;
};

/// A file that names none has the present one.
int64_t format_of(const toml::table& root, const fs::path& file) {
  for (const auto& [key, node] : root) {
    if (typed::keyword(key.str()) != kFormatKey) continue;
    const std::string format = node.is_table() ? "a table" : spelling(node);
    for (int64_t known = 1; known <= kFormat; ++known) {
      if (format == fmt::to_string(known)) return known;
    }
    const bool newer = node.value_or(int64_t{0}) > kFormat;
    throw InputError(fmt::format("{}, line {}: format is {}, and this holosum reads formats 1 to {}{}", file.string(),
                                 node.source().begin.line, format, kFormat,
                                 newer ? "; the file needs a newer holosum" : ""));
  }
  return kFormat;
}

/// What format 1 took for granted: plain phase frames, from a random source for each point or pixel that the middle
/// view sees.
void assume_format_1(Settings& settings) {
  settings.scene.resample = false;
  settings.scene.views = 1;
  settings.scene.source_phase = SourcePhase::kRandom;
  settings.encoding.optimise = 0;
  if (!settings.encoding.encoding) settings.encoding.encoding = Encoding::kPhase;
}

/// What a render of formats 1 and 2 took for granted: it named any encoding but phase, put no iris after a phase frame,
/// added any correction to the levels, kept views that its geometry cannot take, and had a paraxial lens.
/// It aimed at a picture, put no carrier on two levels, and read one page of a TIFF.
void assume_format_2(Settings& settings) {
  const Recorded& found = settings.recorded;
  const bool rendered = found.scene_centre || !found.rms.empty() || settings.encoding.pattern != Pattern::kNone;
  const bool is_phase = settings.encoding.encoding ? settings.encoding.encoding == Encoding::kPhase : rendered;
  if (is_phase && settings.encoding.carrier && !given_aperture(settings)) {
    settings.reconstruction.aperture.kind = BandLimitSetting::Kind::kNone;
  }
  const CalibrationSettings& levels = settings.calibration;
  if (!levels.correction.empty() && (levels.invert || !levels.lut.empty()))
    settings.calibration.correction_kind = CorrectionKind::kLevels;
  settings.hologram.objective.paraxial |= settings.hologram.fourier_lens.has_value();
  settings.encoding.aim = AimKind::kPicture;
  if (count_levels(settings) == 2 && usual_encoding(settings) == Encoding::kPhase && !settings.encoding.carrier &&
      !settings.encoding.reference && settings.encoding.pattern == Pattern::kNone) {
    settings.encoding.carrier = Pair{};
  }
  if (typed::keyword(settings.file.scene.extension().string()).starts_with(".tif") && settings.file.variable.empty())
    settings.file.variable = "1";
  if (rendered) settings.reconstruction = usable_views(settings);
}

/// A setting that still has the value which auto came to is auto again. One that was edited since is the user's.
void read_recipe(const toml::table& table, Settings& settings) {
  RecipeRecord& record = settings.recorded.recipe = {table["method"].value_or(std::string())};
  for (const Setting& setting : all_settings()) {
    const auto decision_in = [&](std::string_view list) -> std::optional<Decision> {
      const auto entry = table[list][setting.name];
      if (!entry.is_table()) return std::nullopt;
      return Decision{std::string(setting.name), entry["value"].value_or(""), entry["reason"].value_or("")};
    };
    if (std::optional<Decision> choice = decision_in("chosen")) {
      choice->binds =
          setting.format(settings) == choice->value && table["chosen"][setting.name]["binds"].value_or(false);
      if (choice->binds) setting.reset(settings);
      if (setting.is_default(settings) || !table["chosen"][setting.name]["binds"].value_or(false))
        record.chosen.push_back(std::move(*choice));
    }
    if (std::optional<Decision> unused = decision_in("unused")) record.unused.push_back(std::move(*unused));
  }
}

std::string toml_string(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  try {
    if (toml::parse("text = " + out.str())["text"] == text) return out.str();
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): the same refusal follows.
  }
  throw InputError(fmt::format("{}: a settings file holds only UTF-8, which this name is not", text));
}

/// Switches and lone numbers are TOML's own. All else is a string, spelt as on the command line.
std::string toml_value(const Setting& setting, const Settings& settings) {
  const std::string text = setting.format(settings);
  const bool lone_number = setting.unit.empty() && setting.get(settings).numbers.size() == 1;
  return lone_number || setting.kind() == SettingKind::kSwitch ? text : toml_string(text);
}

std::string recipe_text(const RecipeRecord& record) {
  if (record.method.empty()) return "";
  std::string text =
      fmt::format("\n# What each auto came to, and the settings that had nothing to act on.\n[{}]\nmethod = {}\n",
                  kRecipeTable, toml_string(record.method));
  for (const auto& [name, list] : {std::pair{"chosen", &record.chosen}, std::pair{"unused", &record.unused}}) {
    for (const Decision& decision : *list) {
      text +=
          fmt::format("{}.{} = {{ value = {}, {}reason = {} }}\n", name, decision.setting, toml_string(decision.value),
                      decision.binds ? "binds = true, " : "", toml_string(decision.reason));
    }
  }
  return text;
}

/// Only the folder is resolved: a link may have the extension that its target lacks.
fs::path relative_to(const fs::path& folder, const fs::path& file) {
  return (folder_of(file) / file.filename()).lexically_proximate(folder);
}

std::string text_of(const fs::path& file) {
  std::error_code failure;
  const auto size = static_cast<int64_t>(fs::file_size(file, failure));
  if (failure) throw InputError(fmt::format("{}: {}", file.string(), failure.message()));
  if (size > kMostSettingsFileBytes) {
    throw InputError(fmt::format("{}: {} bytes is over the limit of {} for a settings file", file.string(), size,
                                 kMostSettingsFileBytes));
  }
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), size)) {
    throw InputError(fmt::format("{}: {}", file.string(), std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace

bool is_settings_file(const fs::path& file) { return typed::keyword(file.extension().string()) == ".toml"; }

fs::path settings_file_beside(const fs::path& output) { return fs::path(output) += ".toml"; }

Settings parse_settings(std::string_view text, const fs::path& file, Settings settings, Describes what) {
  try {
    const toml::table root = toml::parse(text);
    const int64_t format = format_of(root, file);
    if (format == 1 && what == Describes::kHologram) assume_format_1(settings);
    if (format <= 2 && what == Describes::kHologram) find_setting("bench").parse(settings, "ideal");
    Reader(file, root).apply(root, settings);
    if (format <= 2 && what == Describes::kHologram) assume_format_2(settings);
    if (const toml::table* const recipe = root[kRecipeTable].as_table()) read_recipe(*recipe, settings);
    return settings;
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}, line {}: {}. A settings file is TOML in UTF-8, with lines such as pitch = \"8um\"",
                    file.string(), error.source().begin.line, error.description()));
  }
}

Settings read_settings_file(const fs::path& file, Settings settings) {
  return parse_settings(text_of(file), file, std::move(settings));
}

Settings read_equipment_file(const fs::path& file, Settings settings) {
  return parse_settings(text_of(file), file, std::move(settings), Describes::kEquipment);
}

std::string format_settings(const Settings& given, const fs::path& file) {
  const Settings settings = with_choices(given);
  const fs::path folder = folder_of(file);
  bool leaves_folder = false;
  std::string body;
  std::optional<SettingGroup> group;
  for (const Setting& setting : all_settings()) {
    if (std::exchange(group, setting.group) != setting.group) {
      body += group == SettingGroup::kRecorded ? fmt::format("\n# What the render found.\n[{}]\n", kRecordedTable)
                                               : fmt::format("\n# {}\n", title(setting.group));
    }
    std::string value = toml_value(setting, settings);
    if (const std::string path = setting.get(settings).text; names_a_file(setting, path)) {
      const fs::path relative = relative_to(folder, path);
      leaves_folder |= *relative.begin() == "..";
      value = toml_string(relative.generic_string());
    }
    body += fmt::format("{} = {}\n", setting.name, value);
  }
  std::string head = fmt::format("# holosum settings\n{} = {}\n", kFormatKey, kFormat);
  if (leaves_folder) head += fmt::format("{} = {}\n", kWrittenInKey, toml_string(folder.generic_string()));
  return head + body + recipe_text(settings.recorded.recipe);
}

void write_settings_file(const Settings& settings, const fs::path& file) {
  OutputFile output(file);
  output.write(format_settings(settings, file));
  output.commit();
}

}  // namespace holosum
