// Keeps the tables of docs/settings.md in step with the declarations.
#include <fmt/format.h>

#include <cstdlib>

#include "core/io/settings/presets.hpp"
#include "core/settings/table.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

constexpr std::string_view kMarker =
    "<!-- The rest is generated: HOLOSUM_UPDATE_DOCS=1 build/bin/settings_tests writes it again. -->\n";

std::string settings_tables() {
  std::string text;
  std::optional<SettingGroup> group;
  for (const Setting& setting : all_settings()) {
    if (std::exchange(group, setting.group) != setting.group) {
      text +=
          fmt::format("\n## {}\n\n| setting | meaning | values | default |\n|---|---|---|---|\n", title(setting.group));
    }
    const std::string usual = setting.format({});
    text += fmt::format("| `{}` | {} | {} | {} |\n", setting.name, setting.help, setting.accepted(),
                        usual.empty() ? "" : "`" + usual + "`");
  }
  return text;
}

std::string presets_table(PresetKind kind, std::string_view flag, const std::vector<std::string_view>& shown) {
  std::string text = fmt::format("\n| `{}` | name | sets |\n|---|---|---|\n", flag);
  for (const Preset& preset : presets(kind)) {
    Settings settings;
    apply_preset(settings, kind, preset.name);
    text += fmt::format("| `{}` | {} |", preset.name, preset.title);
    for (const auto name : shown) text += fmt::format(" `--{} {}`", name, find_setting(name).format(settings));
    text += " |\n";
  }
  return text;
}

TEST(Manual, ListsEverySettingAsItIsDeclared) {
  const std::filesystem::path file = HOLOSUM_SOURCE_DIR "/docs/settings.md";
  const std::string page = test::read_file(file);
  const size_t marker = page.find(kMarker);
  ASSERT_NE(marker, std::string::npos);
  const std::string expected = page.substr(0, marker + kMarker.size()) + settings_tables() + "\n## Built-in presets\n" +
                               presets_table(PresetKind::kSlm, "--slm", {"size", "pitch", "bits", "controller"}) +
                               presets_table(PresetKind::kLaser, "--laser", {"wavelength"});
  if (std::getenv("HOLOSUM_UPDATE_DOCS") != nullptr) std::ofstream(file, std::ios::binary) << expected;
  EXPECT_EQ(test::read_file(file), expected) << kMarker;
}

}  // namespace
}  // namespace holosum
