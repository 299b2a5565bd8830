// Every setting of the table, against the stage that it names.
#include <map>
#include <set>

#include "core/io/write/npy_writer.hpp"
#include "core/settings/table.hpp"
#include "tests/scene/staged.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {
namespace {

/// The settings with this one at another value: its example, or else the first of its words that differs.
Settings with_another(const Setting& setting, Settings settings) {
  const SettingValue before = setting.get(settings);
  setting.parse(settings, setting.example);
  for (const std::string_view word : setting.words()) {
    if (setting.get(settings) == before) setting.parse(settings, word);
  }
  if (setting.get(settings) == before) setting.set(settings, {.numbers = {before.numbers.at(0) / 2}});
  return settings;
}

TEST(Changes, StartAtTheStageThatTheSettingNames) {
  EXPECT_FALSE(Changes({}, {}).any());
  for (const Setting& setting : all_settings()) {
    const Changes changes({}, with_another(setting, {}));
    for (int index = 0; index <= static_cast<int>(Stage::kWrite); ++index) {
      const auto stage = static_cast<Stage>(index);
      EXPECT_EQ(changes.start_at(stage), stage == setting.stage) << setting.name;
      EXPECT_EQ(changes.reach(stage), stage >= setting.stage) << setting.name;
    }
  }
}

class EverySetting : public Staged {
 protected:
  struct Results {
    std::vector<Complex> field;
    Frame frame;
    std::vector<float> image;
    bool operator==(const Results&) const = default;
  };

  Results results_of(Stages& stages) {
    stages.pipeline.set_scene(scene);
    Results results{.frame = stages.frames.frame().to_host()};
    if (stages.pipeline.recipe().has_scene()) {
      results.field = download(backend().memory(), stages.pipeline.field());
    }
    results.image = download(backend().memory(), stages.images.mean().intensity());
    return results;
  }

  /// As with_another(), with a value that suits a small hologram.
  Settings changed(const Setting& setting) {
    const std::map<std::string_view, std::string> suitable{
        {"size", "80x48"},
        {"offset", "0.1mm,0mm"},
        {"scale", "0.1mm"},
        {"samples", "50"},
        {"na", "0.001"},
        {"units", "model"},
        {"corners", "-0.3mm,0.2mm,0mm,0.3mm,0.2mm,0mm,0.3mm,-0.2mm,0mm,-0.3mm,-0.2mm,0mm"},
        {"band-rows", "16"},
        {"eyepiece", "0.5m"},
        {"field-pitch", "5um"},
        {"add-to", (folder_ / "start.npy").string()},
        {"lut", folder_.write("lut.csv", "0,255\n255,0\n").string()}};
    const auto value = suitable.find(setting.name);
    if (value == suitable.end()) return with_another(setting, settings);
    Settings other = settings;
    setting.parse(other, value->second);
    return other;
  }

  Scratch folder_;
};

TEST_P(EverySetting, RepeatsItsStageAndLeavesThoseBeforeIt) {
  settings.hologram.size = {96, 64};
  settings.scene.distance = 0.02;
  stage(scattered(60, on_sphere));
  OutputFile start(folder_ / "start.npy");
  const NpyWriter<Complex> npy(1, 64, 96);
  npy.write_header(start);
  npy.write_values(start, 0, std::vector(96 * 64, Complex{1, 2}));
  start.commit();

  for (const Setting& setting : all_settings()) {
    SCOPED_TRACE(setting.name);
    Stages used(backend(), settings), fresh(backend(), changed(setting));
    const Results before = results_of(used);
    const Sum sum_before = used.pipeline.modulation().sum(0);
    bool summed = false;
    used.pipeline.set_settings(fresh.pipeline.settings());
    used.pipeline.monitor = {.on_launch = [&](const Launch&, double) { summed = true; }};
    EXPECT_EQ(used.pipeline.log.scene == nullptr, setting.stage == Stage::kLoad);

    Results after;
    const std::string refused = refusal([&] { after = results_of(fresh); });
    if (after.image.empty()) {
      EXPECT_EQ(refusal([&] { results_of(used); }), refused);
      continue;
    }
    EXPECT_TRUE(results_of(used) == after);
    if (after.field.empty()) continue;
    EXPECT_EQ(summed, setting.stage <= Stage::kLaunch || used.pipeline.modulation().sum(0) != sum_before);
    if (setting.stage == Stage::kLaunch || setting.stage > Stage::kModulate) {
      EXPECT_TRUE(after.field == before.field);
    }
    if (setting.stage > Stage::kCalibrate) {
      EXPECT_TRUE(after.frame == before.frame);
    }
    if (setting.stage > Stage::kReconstruct) {
      EXPECT_TRUE(after.image == before.image);
    }
  }
}

// Whatever a setting is meant for, it must change something that is handed over, or be named, or be refused.
TEST_P(EverySetting, IsUsedOrNamedAsUnused) {
  // These may leave the first frame as it is.
  const std::set<std::string_view> elsewhere{"scene", "frames", "controller", "engine", "tolerance", "workspace"};
  const std::set<std::string_view> of_modulator{"pitch", "corners", "encoding", "band-rows"};
  Cloud list = scattered(30, on_sphere), flat = list, mesh, field{.field = ComplexArray{1, 8, 8, Bulk<Complex>(64)}};
  for (Cloud::Position& spot : list.positions) spot = {2e-4 * spot[0], 2e-4 * spot[1], 1e-3 * spot[2] - 0.02};
  for (Cloud::Position& spot : flat.positions) spot = {2e-4 * spot[0], 2e-4 * spot[1], 0};
  list.metres_per_unit = flat.metres_per_unit = 1;
  flat.has_z = false;
  add_square(mesh, 1, 0);
  add_square(mesh, 0.4, 0.6);
  for (Cloud::Position& corner : mesh.positions)
    corner = {corner[0] + 0.3 * corner[1], corner[1], corner[2] + 0.5 * corner[0] * corner[1]};
  std::ranges::fill(field.field->values, Complex{1, 0});

  const std::vector<std::tuple<const char*, const Cloud*, std::optional<double>, Pattern>> cases{
      {"a mesh", &mesh, {}, Pattern::kNone},   {"a mesh behind a lens", &mesh, 0.1, Pattern::kNone},
      {"a list", &list, {}, Pattern::kNone},   {"spots", &flat, 0.1, Pattern::kNone},
      {"a field", &field, {}, Pattern::kNone}, {"a pattern", &mesh, {}, Pattern::kRamp}};
  for (const auto& [kind, cloud, lens, pattern] : cases) {
    settings = {.scene = {.distance = lens || pattern != Pattern::kNone || cloud == &list ? 0.2 : 0.02},
                .hologram = {.size = {48, 32}, .fourier_lens = lens},
                .encoding = {.pattern = pattern}};
    stage(*cloud);
    Stages usual(backend(), settings);
    const Results before = results_of(usual);
    EXPECT_THAT(usual.pipeline.recipe().record.unused, testing::IsEmpty()) << kind;
    for (const Setting& setting : all_settings()) {
      if (setting.group == SettingGroup::kRecorded || setting.stage == Stage::kLaunch) continue;
      SCOPED_TRACE(std::string(kind) + " with " + std::string(setting.name));
      Stages other(backend(), changed(setting));
      Results after;
      if (setting.is_default(other.pipeline.settings())) continue;
      refusal([&] {
        other.pipeline.set_scene(scene);
        after.frame = other.frames.frame().to_host();
      });
      if (after.frame.bytes.empty()) continue;
      const RecipeRecord& record = other.pipeline.recipe().record;
      if (std::ranges::count(record.unused, setting.name, &Decision::setting) > 0) {
        EXPECT_TRUE(after.frame == before.frame);
        EXPECT_THAT(other.frames.notes(), testing::Contains(testing::HasSubstr(setting.name)));
      } else if (after.frame == before.frame && !elsewhere.contains(setting.name)) {
        const Decision* const was = usual.pipeline.recipe().record.choice(setting.name);
        // Levels of a pattern are the same on any modulator, and spots inside a band limit are as they were.
        if (pattern != Pattern::kNone && of_modulator.contains(setting.name)) continue;
        if (cloud == &flat && setting.name == "band-limit") continue;
        if (cloud == &flat && (setting.name == "index" || setting.name == "paraxial")) continue;  // They act on depths.
        if (was != nullptr && was->value == setting.format(other.pipeline.settings())) continue;
        refusal([&] { after = results_of(other); });
        EXPECT_FALSE(after == before);
      }
    }
  }
}

HOLOSUM_ON_EACH_BACKEND(EverySetting);

}  // namespace
}  // namespace holosum::test
