// Every setting of the table, against the stage that it names.
#include <map>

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

  Results results_of(Pipeline& pipeline) {
    pipeline.set_scene(scene);
    Results results{.frame = pipeline.frame().to_host()};
    if (frame_source(pipeline.settings()).has_field) {
      results.field = download(backend().memory(), pipeline.field());
    }
    results.image = download(backend().memory(), pipeline.reconstruction().intensity());
    return results;
  }

  /// As with_another(), with a value that suits a small hologram.
  Settings changed(const Setting& setting) {
    const std::map<std::string_view, std::string> suitable{
        {"size", "80x48"},
        {"offset", "0.1mm,0mm"},
        {"scale", "0.1mm"},
        {"samples", "50"},
        {"units", "model"},
        {"corners", "-0.3mm,0.2mm,0mm,0.3mm,0.2mm,0mm,0.3mm,-0.2mm,0mm,-0.3mm,-0.2mm,0mm"},
        {"band-rows", "16"},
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
    Pipeline used(backend(), settings), fresh(backend(), changed(setting));
    const Results before = results_of(used);
    const Sum sum_before = used.modulation().sum(0);
    bool summed = false;
    used.set_settings(fresh.settings());
    used.set_monitor({.on_launch = [&](const Launch&, double) { summed = true; }});
    EXPECT_EQ(used.loaded_scene() == nullptr, setting.stage == Stage::kLoad);

    Results after;
    const std::string refused = refusal([&] { after = results_of(fresh); });
    if (after.image.empty()) {
      EXPECT_EQ(refusal([&] { results_of(used); }), refused);
      continue;
    }
    EXPECT_TRUE(results_of(used) == after);
    if (after.field.empty()) continue;
    EXPECT_EQ(summed, setting.stage <= Stage::kLaunch || used.modulation().sum(0) != sum_before);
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

HOLOSUM_ON_EACH_BACKEND(EverySetting);

}  // namespace
}  // namespace holosum::test
