#include "core/io/settings/settings_file.hpp"

#include "core/io/read/samples.hpp"
#include "core/settings/table.hpp"
#include "core/settings/validate.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;
using test::refusal;
using test::Scratch;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal_of(std::string_view toml) {
  return refusal([&] { parse_settings(toml, "a.toml"); });
}

TEST(SettingsFile, HoldsEverySetting) {
  const Scratch folder;
  Settings settings;
  for (const Setting& setting : all_settings()) {
    setting.parse(settings,
                  setting.kind() == SettingKind::kPath ? (folder / setting.example).string() : setting.example);
  }
  write_settings_file(settings, folder / "a.toml");
  EXPECT_EQ(read_settings_file(folder / "a.toml"), settings);
  EXPECT_THAT(folder.read("a.toml"), HasSubstr("\nformat = 3\n"));

  write_settings_file({}, folder / "a.toml");
  EXPECT_EQ(read_settings_file(folder / "a.toml", settings), Settings{});
}

// Users keep their files. This one is never edited: if the test fails, the reader is wrong.
TEST(SettingsFile, OfFormatOneStillOpens) {
  const fs::path folder = fs::canonical(HOLOSUM_SOURCE_DIR "/tests/settings");
  const Settings settings = read_settings_file(folder / "format-1.toml");
  EXPECT_NO_THROW(validate(settings));
  EXPECT_EQ(settings.file.scene, folder / "scenes/bunny.ply");
  EXPECT_EQ(settings.scene.distance, 0.15);
  EXPECT_EQ(settings.scene.side, Side::kFront);
  EXPECT_DOUBLE_EQ(settings.scene.rotate[1], kPi / 6);
  EXPECT_FALSE(settings.scene.hide);
  EXPECT_THAT(settings.hologram.size, ElementsAre(3840, 2160));
  EXPECT_THAT(settings.hologram.wavelengths, ElementsAre(638e-9, 520e-9, 450e-9));
  EXPECT_EQ(settings.encoding.encoding, Encoding::kDoublePhase);
  EXPECT_THAT(settings.calibration.two_pi, ElementsAre(250, 204, 176));
  EXPECT_THAT(settings.recorded.laser_weights, ElementsAre(1, 0.4, 0.1));
  EXPECT_EQ(settings.recorded.scene_centre, 0.15);
}

TEST(SettingsFile, FindsItsSceneAfterEitherMoves) {
  const Scratch folder;
  const fs::path scene = folder.write("project/scenes/a.ply", "");
  fs::create_directory(folder / "project/out");
  write_settings_file({.file = {.scene = fs::relative(scene)}}, folder / "project/out/a.toml");

  fs::copy_file(folder / "project/out/a.toml", folder / "alone.toml");
  EXPECT_EQ(read_settings_file(folder / "alone.toml").file.scene, scene);

  fs::copy(folder / "project", folder / "copy", fs::copy_options::recursive);
  EXPECT_EQ(read_settings_file(fs::relative(folder / "copy/out/a.toml")).file.scene, folder / "copy/scenes/a.ply");
}

TEST(SettingsFile, KeepsNamesAsPlainText) {
  const Scratch folder;
  for (const fs::path& scene : {folder / "a \"b\" 'c' 100%s ##{0} \\n\n兔子 ø.ply", kSampleScene}) {
    write_settings_file({.file = {.scene = scene}}, folder / "a.toml");
    EXPECT_EQ(read_settings_file(folder / "a.toml").file.scene, scene);
  }
  EXPECT_THAT(refusal([] { format_settings({.file = {.scene = "caf\xE9.ply"}}, "a.toml"); }), HasSubstr("UTF-8"));
}

TEST(SettingsFile, OfFormatOneKeepsItsPlainFramesUnlessItIsAPreset) {
  const Settings old = parse_settings("format = 1", "a.toml");
  EXPECT_EQ(old.encoding.optimise, 0);
  EXPECT_EQ(old.encoding.encoding, Encoding::kPhase);
  EXPECT_EQ(old.scene.source_phase, SourcePhase::kRandom);
  EXPECT_FALSE(old.scene.resample);
  EXPECT_EQ(parse_settings(format_settings(old, "a.toml"), "a.toml"), old);
  EXPECT_EQ(parse_settings("format = 1", "a.toml", {}, Describes::kEquipment), Settings{});
}

TEST(SettingsFile, OfFormatTwoKeepsItsFramesWithoutAnIris) {
  const Settings old = read_settings_file(HOLOSUM_SOURCE_DIR "/tests/settings/format-2.toml");
  EXPECT_EQ(old.reconstruction.aperture.kind, BandLimitSetting::Kind::kNone);
  EXPECT_FALSE(old.reconstruction.field_of_view);  // No eye was given.
  EXPECT_EQ(old.recorded.scene_centre, -0.02);
  EXPECT_EQ(parse_settings(format_settings(old, "a.toml"), "a.toml"), old);
  const Settings doubled = parse_settings("format = 2\nencoding = 'double-phase'\ncarrier = '0.5deg'", "a.toml");
  EXPECT_FALSE(given_aperture(doubled));
}

TEST(SettingsFile, OfFormatTwoKeepsItsAimItsTwinAndItsFirstPage) {
  const std::string text = "\nscene = 'pages.TIF'\nlevels = 2\nscene-centre = '0mm'";
  const Settings old = parse_settings("format = 2" + text, "a.toml");
  EXPECT_EQ(old.encoding.aim, AimKind::kPicture);
  EXPECT_EQ(old.encoding.carrier, Pair{});
  EXPECT_EQ(old.file.variable, "1");
  const Settings today = parse_settings("format = 3" + text, "a.toml");
  EXPECT_EQ(today.encoding.aim, AimKind::kAuto);
  EXPECT_FALSE(today.encoding.carrier);
}

TEST(SettingsFile, ShowsWhatAutoCameToAndTakesAnEditAsTheUsers) {
  Settings settings;
  settings.recorded.recipe = {"picture",
                              {{"encoding", "double-phase", "It is \"close\".", true}, {"aperture", "0.5,0.5", "Why."}},
                              {{"spacing", "60um", "Why not."}}};
  std::string text = format_settings(settings, "a.toml");
  const std::string line = "\nencoding = \"double-phase\"";
  ASSERT_THAT(text, HasSubstr(line));
  EXPECT_EQ(parse_settings(text, "a.toml"), settings);
  EXPECT_EQ(as_rendered(settings).encoding.encoding, Encoding::kDoublePhase);

  const Settings edited = parse_settings(text.replace(text.find(line), line.size(), "\nencoding = 'phase'"), "a.toml");
  EXPECT_EQ(as_rendered(edited).encoding.encoding, Encoding::kPhase);
  EXPECT_EQ(edited.recorded.recipe.choice("encoding"), nullptr);
}

TEST(SettingsFile, MayBeTypedByHand) {
  const Settings settings = parse_settings(
      "\xEF\xBB\xBF# mine\r\n\r\nSize = [640, 480]\r\nwavelength = ['638 nm', '450 nm']\r\nband_limit = 0.5\r\nbits = "
      "16",
      "a.toml");
  EXPECT_THAT(settings.hologram.size, ElementsAre(640, 480));
  EXPECT_THAT(settings.hologram.wavelengths, ElementsAre(638e-9, 450e-9));
  EXPECT_EQ(settings.hologram.band_limit.given, (BandLimit{0.5, 0.5}));
  EXPECT_EQ(settings.calibration.bits, 16);
}

TEST(SettingsFile, NamesTheLineAndTheCause) {
  EXPECT_THAT(refusal_of("format = 1\npich = '8um'"), AllOf(HasSubstr("a.toml, line 2"), HasSubstr("\"pitch\"")));
  EXPECT_THAT(refusal_of("\n\npitch = 8e-6"), AllOf(HasSubstr("line 3"), HasSubstr("8um")));
  EXPECT_THAT(refusal_of("pitch = 8um"), AllOf(HasSubstr("line 1"), HasSubstr("pitch = \"8um\"")));
  EXPECT_THAT(refusal_of("a-new-setting = 1\nformat = 4"), HasSubstr("newer holosum"));
  EXPECT_THAT(refusal_of("flip-x = true\nflip_x = false"), HasSubstr("twice"));
  EXPECT_THAT(refusal_of("[size]\nwidth = 4"), HasSubstr("line 1"));
}

TEST(SettingsFile, OverTheLimitIsRefusedUnread) {
  const Scratch folder;
  fs::resize_file(folder.write("a.toml", ""), kMostSettingsFileBytes + 1);
  EXPECT_THAT(refusal([&] { read_settings_file(folder / "a.toml"); }), HasSubstr("limit"));
  EXPECT_THAT(refusal([&] { read_settings_file(folder / "b.toml"); }), HasSubstr("b.toml"));
}

TEST(CommandLine, NamesWhatIsNotAtItsDefault) {
  const Settings settings{.file = {.scene = "it's $HOME.ply"},
                          .scene = {.offset = {-1e-3, 0}, .hide = false},
                          .hologram = {.pitch = {3.74e-6, 3.74e-6}},
                          .recorded = {.rms = {3}}};
  EXPECT_EQ(as_command_line(settings, "-a.png"),
            "holosum render 'it'\\''s $HOME.ply' -o ./-a.png --offset=-1mm,0mm --no-hide --pitch 3.74um");
}

}  // namespace
}  // namespace holosum
