#include "core/settings/table.hpp"

#include <cmath>

#include "core/base/random.hpp"
#include "core/io/settings/presets.hpp"
#include "core/settings/validate.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using test::refusal;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Settings with(std::string_view name, std::string_view text) {
  Settings settings;
  find_setting(name).parse(settings, text);
  return settings;
}

std::string refusal_of(std::string_view name, std::string_view text) {
  return refusal([&] { with(name, text); });
}

TEST(Quantity, IsTheDoubleThatTheSameDigitsMakeInSI) {
  EXPECT_EQ(parse_quantity("3.74um", Quantity::kLength), 3.74e-6);
  EXPECT_EQ(parse_quantity("632.8nm", Quantity::kLength), 632.8e-9);
  EXPECT_EQ(parse_quantity(" +2.2e1 CM ", Quantity::kLength), 0.22);
  EXPECT_EQ(parse_quantity("6.4 µm", Quantity::kLength), 6.4e-6);
  EXPECT_EQ(parse_quantity("6.4μm", Quantity::kLength), 6.4e-6);
  EXPECT_EQ(parse_quantity("8ms", Quantity::kTime), 8e-3);
  EXPECT_EQ(parse_quantity("180°", Quantity::kAngle), kPi);
  EXPECT_EQ(parse_quantity("2GiB", Quantity::kBytes), 2147483648.0);
}

TEST(Quantity, IsDescribedInAUnitThatSuitsIt) {
  EXPECT_EQ(describe_quantity(0.015363, Quantity::kLength), "15.4 mm");
  EXPECT_EQ(describe_quantity(-0.9999, Quantity::kLength), "-1 m");
  EXPECT_EQ(describe_quantity(0, Quantity::kLength), "0 mm");
  EXPECT_EQ(describe_quantity(1234, Quantity::kLength), "1234 m");
  EXPECT_EQ(describe_quantity(kPi / 360, Quantity::kAngle), "0.5 deg");
}

TEST(Setting, HasTheDocumentedDefault) {
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{{"size", "1920x1080"},
                                                                                   {"pitch", "8um"},
                                                                                   {"wavelength", "532nm"},
                                                                                   {"distance", "200mm"},
                                                                                   {"side", "behind"},
                                                                                   {"engine", "auto"},
                                                                                   {"device", "auto"},
                                                                                   {"tolerance", "0.001"},
                                                                                   {"launch-budget", "50ms"},
                                                                                   {"encoding", "auto"},
                                                                                   {"seed", "0"},
                                                                                   {"frames", "1"},
                                                                                   {"workspace", "2000MB"}}) {
    EXPECT_EQ(find_setting(name).format({}), text);
  }
}

TEST(Setting, ReachesItsOwnMember) {
  EXPECT_THAT(with("size", "640 X 481").hologram.size, ElementsAre(640, 481));
  EXPECT_THAT(with("size", "640×481").hologram.size, ElementsAre(640, 481));
  EXPECT_THAT(with("pitch", "8um, 6um").hologram.pitch, ElementsAre(8e-6, 6e-6));
  EXPECT_THAT(with("pitch", "5um").hologram.pitch, ElementsAre(5e-6, 5e-6));
  EXPECT_THAT(with("focus", "100mm:130mm:4").reconstruction.focus, ElementsAre(0.1, 0.11, 0.12, 0.13));
  EXPECT_EQ(with("Band_Limit", "1,0.45").hologram.band_limit.given, (BandLimit{1, 0.45}));
  EXPECT_EQ(with("band-limit", "None").hologram.band_limit.kind, BandLimitSetting::Kind::kNone);
  EXPECT_EQ(with("encoding", "Double_Phase").encoding.encoding, Encoding::kDoublePhase);
  EXPECT_EQ(with("carrier", "5mrad").encoding.carrier, (Pair{0, 5e-3}));
  EXPECT_EQ(with("units", "mm").scene.units, Units::kMillimetre);
  EXPECT_EQ(with("up", "-z").scene.up, UpAxis::kMinusZ);
  EXPECT_EQ(with("device", "cuda:3").device, (DeviceChoice{DeviceChoice::Kind::kCuda, 3, 0, true}));
  EXPECT_TRUE(with("device", "cuda:0").device.numbered);
  EXPECT_FALSE(with("device", "cuda").device.numbered);
  EXPECT_EQ(with("samples", "1e6").scene.samples, 1'000'000);
  EXPECT_EQ(with("bits", "10").calibration.bits, 10);
  EXPECT_FALSE(with("hide", "off").scene.hide);
}

TEST(Setting, ChangesNoOtherSetting) {
  for (const Setting& setting : all_settings()) {
    Settings settings;
    setting.parse(settings, setting.example);
    for (const Setting& other : all_settings()) {
      if (&other != &setting) {
        EXPECT_EQ(other.get(settings), other.get({})) << setting.name << " changed " << other.name;
      }
    }
  }
}

TEST(Setting, KeepsEachOfItsWords) {
  for (const Setting& setting : all_settings()) {
    for (const std::string_view word : setting.words()) EXPECT_EQ(setting.format(with(setting.name, word)), word);
  }
}

TEST(Setting, KeepsEveryBitThroughItsText) {
  uint64_t draw = 0;
  for (const Setting& setting : all_settings()) {
    if (setting.kind() != SettingKind::kReals && setting.kind() != SettingKind::kIntegers) continue;
    for (int trial = 0; trial < 200; ++trial) {
      SettingValue value;
      for (int i = 0; i < std::min(setting.counts().most, 12); ++i) {
        const double share = std::pow(static_cast<double>(random_bits(1, draw++) >> 11) * 0x1p-53, 1 + trial % 8);
        const double number = std::lerp(setting.range.least, setting.range.most, share);
        value.numbers.push_back(setting.kind() == SettingKind::kIntegers ? std::round(number) : number);
      }
      Settings settings;
      setting.set(settings, value);
      ASSERT_EQ(setting.get(with(setting.name, setting.format(settings))), value) << setting.format(settings);
    }
  }
}

TEST(Setting, ShowsABareNumberWithItsUnit) {
  EXPECT_EQ(refusal_of("pitch", "8"), "pitch: \"8\" needs a unit, as in 8um");
  EXPECT_THAT(refusal_of("wavelength", "532e-9"), HasSubstr("as in 532nm"));
  EXPECT_THAT(refusal_of("launch-budget", "8"), HasSubstr("as in 8ms"));
  EXPECT_THAT(refusal_of("rotate", "0deg,30,0deg"), HasSubstr("as in 30deg"));
  EXPECT_THAT(refusal_of("workspace", "500"), HasSubstr("as in 500MB"));
}

TEST(Setting, SaysWhatItTakes) {
  EXPECT_THAT(refusal_of("size", "0x100"), HasSubstr("WxH, each from 1 to"));
  EXPECT_THAT(refusal_of("size", "1920"), HasSubstr("WxH"));
  EXPECT_THAT(refusal_of("tolerance", "1e-5"), HasSubstr("from 0.0001 to 0.1"));
  EXPECT_THAT(refusal_of("frames", "1.5"), HasSubstr("whole number"));
  EXPECT_THAT(refusal_of("side", "left"), HasSubstr("behind or front"));
  EXPECT_THAT(refusal_of("pitch", "8ms"), HasSubstr("nm, um, mm, cm, m"));
  EXPECT_THAT(refusal_of("pitch", "3,74um"), HasSubstr("the decimal mark is a point"));
  EXPECT_THAT(refusal_of("device", "cuda:x"), HasSubstr("cuda:N"));
  EXPECT_THAT(refusal_of("wavelenght", "1nm"), HasSubstr("did you mean \"wavelength\""));
  for (const char* text : {"", "nan", "infmm", "1e999mm", "-1mm", "1mm,", "3,5mm", "1mm:2mm:3", "+-1mm"}) {
    EXPECT_NE(refusal_of("distance", text), "accepted") << text;
  }
}

TEST(Validate, ChecksSettingsThatWereNeverText) {
  EXPECT_NO_THROW(validate({}));
  EXPECT_THAT(refusal([] { validate({.hologram = {.pitch = {NAN, 1e-6}}}); }), HasSubstr("pitch"));
  EXPECT_THAT(refusal([] { validate({.hologram = {.wavelengths = {}}}); }), HasSubstr("wavelength"));
  EXPECT_THAT(refusal([] { validate({.calibration = {.bits = 7}}); }), HasSubstr("bits"));
  EXPECT_THAT(refusal([] { validate(with("wavelength", "532nm,0.532um")); }), HasSubstr("twice"));
  EXPECT_THAT(refusal([] { validate(with("size", "9000000x9000000")); }), HasSubstr("limit"));
}

TEST(Preset, SetsOnlyWhatItNames) {
  Settings settings = with("distance", "1m");
  apply_preset(settings, PresetKind::kSlm, "SLM-200");
  apply_preset(settings, PresetKind::kLaser, "hene");
  EXPECT_EQ(settings, (Settings{.scene = {.distance = 1},
                                .hologram = {.size = {1920, 1200}, .wavelengths = {632.8e-9}},
                                .calibration = {.bits = 10},
                                .controller = Controller::kSantec,
                                .bench = {.fill_factor = 0.95, .crosstalk = 2e-6, .typical_crosstalk = true}}));
}

TEST(Preset, EachBuiltInOneIsValid) {
  for (const PresetKind kind : {PresetKind::kSlm, PresetKind::kLaser}) {
    for (const Preset& preset : presets(kind)) {
      Settings settings;
      apply_preset(settings, kind, preset.name);
      EXPECT_NO_THROW(validate(settings));
      EXPECT_FALSE(preset.title.empty());
    }
  }
}

TEST(Preset, MayBeAUsersFile) {
  const test::Scratch folder;
  Settings settings;
  apply_preset(settings, PresetKind::kSlm, folder.write("ours.toml", "pitch = '9.2um'\nlut = 'ours.csv'").string());
  EXPECT_EQ(settings.hologram.pitch[1], 9.2e-6);
  EXPECT_EQ(settings.calibration.lut, folder / "ours.csv");
  EXPECT_THAT(refusal([&] { apply_preset(settings, PresetKind::kSlm, "ours"); }),
              AllOf(HasSubstr("holoeye-pluto"), HasSubstr(".toml")));
}

}  // namespace
}  // namespace holosum
