#include "core/optics/correction.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>

#include "core/io/write/image.hpp"
#include "tests/optics/optical_bench.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Map = std::vector<uint16_t>;
constexpr int kWidth = 120, kHeight = 90;

Map map_of(const std::function<double(int column, int row)>& level) {
  Map map(kWidth * kHeight);
  for (int i = 0; i < kWidth * kHeight; ++i) map[i] = static_cast<uint16_t>(level(i % kWidth, i / kWidth));
  return map;
}

/// In turns: 1 at the far corner.
double bowl(int column, int row) { return (square(column - 50.3) + 1.7 * square(row - 40.6)) / 8700; }

Map wrapped_bowl(double turns, int two_pi) {
  return map_of([=](int column, int row) { return std::lround(bowl(column, row) * turns * two_pi) % two_pi; });
}

TEST(WrapLevel, IsFoundHoweverSteepTheMap) {
  for (const int level : {17, 207, 208, 224, 256, 1024}) {
    for (const double turns : {1.3, 3.0, 6.0})
      EXPECT_EQ(wrap_level(wrapped_bowl(turns, level), kWidth), level) << turns;
  }
  EXPECT_EQ(wrap_level(map_of([](int column, int) { return 16 * column % 256; }), kWidth), 256);
  EXPECT_EQ(wrap_level(map_of([](int, int row) { return 195 - 13 * row % 208; }), kWidth), 208);
}

TEST(WrapLevel, IsNotSeenInNoiseStepsOrMasks) {
  const std::vector<std::function<double(int, int)>> others{
      [](int, int) { return 0; },
      [](int column, int row) { return 200 * bowl(column, row); },
      [](int column, int row) { return 200 * random_unit(column, row); },
      [](int column, int) { return column < 60 ? 0 : 128; },
      [](int column, int row) { return (column / 7 + row / 7) % 2 * 128; },
      [](int column, int row) { return 60 * bowl(column, row) + (column < 60 ? 0 : 128); },
      [](int column, int row) { return bowl(column, row) < 0.2 ? 750 * bowl(column, row) : 0; }};
  for (size_t i = 0; i < others.size(); ++i) EXPECT_EQ(wrap_level(map_of(others[i]), kWidth), std::nullopt) << i;
}

class Correct : public OpticalBench {
 protected:
  Correct() { resize(kWidth, kHeight); }

  void store(const std::string& name, const Map& map, int bits, Controller controller = Controller::kGeneric) {
    Frame frame{{kWidth, kHeight, 1, bits}};
    frame.bytes.resize(frame.shape.bytes());
    for (size_t i = 0; i < map.size(); ++i) Levels{frame.bytes.data(), bits > 8}.set(i, map[i]);
    OutputFile file(settings.calibration.correction = folder / name);
    write_image(file, raster_of(frame, std::array{0}), {8e-6, 8e-6}, controller);
    file.commit();
  }

  double two_pi() { return load_calibration(settings).channels[0].correction->two_pi; }
  std::vector<std::string> notes() { return load_calibration(settings).notes; }

  /// How far, in levels, the frame's change is from the map times `scale`, at worst.
  double miss(const Map& map, double scale, double period) {
    const Field field = speckle(grid().texels());
    Calibration calibration = load_calibration(settings);
    const Frame corrected = encode(field, calibration).to_host();
    calibration.channels[0].correction.reset();
    const Frame plain = encode(field, calibration).to_host();
    double worst = 0;
    for (int i = 0; i < kWidth * kHeight; ++i) {
      const int change = corrected.level(0, i % kWidth, i / kWidth) - plain.level(0, i % kWidth, i / kWidth);
      worst = std::max(worst, std::abs(std::remainder(change - scale * map[i], period)));
    }
    return worst;
  }

  Scratch folder;
};

TEST_P(Correct, AddsTheMakersLevelsWhateverTheInversionFlipOrEncoding) {
  const Map map = wrapped_bowl(3, 208);
  store("a.bmp", map, 8);
  settings.calibration.two_pi = {208};
  for (const Encoding encoding : {Encoding::kPhase, Encoding::kDoublePhase}) {
    settings.encoding.encoding = encoding;
    for (const bool invert : {false, true}) {
      settings.calibration.invert = settings.calibration.flip_x = settings.calibration.flip_y = invert;
      EXPECT_EQ(miss(map, 1, 208), 0);
    }
  }
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("wraps at 208")));

  const Map whole = wrapped_bowl(3, 256);
  store("b.bmp", whole, 8);
  EXPECT_LE(miss(whole, 208.0 / 256, 208), 1);
  EXPECT_THAT(notes(), IsEmpty());
}

TEST_P(Correct, RaisesTheGreyLevelWhicheverWayALookUpTableRuns) {
  const Map map = wrapped_bowl(3, 200);
  store("a.png", map, 8);
  for (const char* table : {"grey,phase_deg\n10,0\n210,360\n", "grey,phase_deg\n210,0\n10,360\n"}) {
    settings.calibration.lut = folder.write("lut.csv", table);
    for (const bool invert : {false, true}) {
      settings.calibration.invert = invert;
      EXPECT_LE(miss(map, 1, 200), 1) << table << invert;
    }
  }
}

TEST_P(Correct, OfTenBitsHasItsFullStrengthInEachFormat) {
  for (const Map& map : {wrapped_bowl(3, 1024), wrapped_bowl(0.8, 1024)}) {
    for (const auto& [name, controller] : {std::pair{"a.png", Controller::kGeneric},
                                           {"a.tif", Controller::kGeneric},
                                           {"a.csv", Controller::kGeneric},
                                           {"b.csv", Controller::kSantec}}) {
      store(name, map, 10, controller);
      settings.calibration.bits = 10;
      EXPECT_EQ(miss(map, 1, 1024), 0) << name;
      settings.calibration.bits = 8;
      EXPECT_LE(miss(map, 0.25, 256), 1) << name;
    }
  }
  store("c.png", wrapped_bowl(3, 65536), 16);
  EXPECT_EQ(two_pi(), 65536);
}

TEST_P(Correct, NamesItsOwnLevelWhereTheFileCannotTell) {
  const Map map = wrapped_bowl(0.7, 208);
  store("a.bmp", map, 8);
  EXPECT_THAT(notes(), IsEmpty());
  settings.calibration.two_pi = {208};
  EXPECT_EQ(two_pi(), 256);
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("--correction-two-pi")));
  settings.calibration.correction_two_pi = {208};
  EXPECT_EQ(miss(map, 1, 208), 0);
  EXPECT_THAT(notes(), IsEmpty());

  settings.calibration.correction_two_pi = {208, 170};
  EXPECT_THAT(refusal([&] { notes(); }), HasSubstr("--correction-two-pi is for 2 wavelengths"));
  settings.hologram.wavelengths = {638e-9, 520e-9};
  EXPECT_EQ(load_calibration(settings).channels[1].correction->two_pi, 170);
}

TEST_P(Correct, IsTakenOutAgainByDecoding) {
  store("a.png", wrapped_bowl(1.5, 208), 8);
  const Field field = sum({source_at(40, 50, -0.02)});
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    for (const bool invert : {false, true}) {
      settings.calibration.invert = invert;
      Settings flat = settings;
      flat.calibration.correction.clear();
      const DeviceFrame corrected = encode(field);
      const float peak = std::ranges::max(image_of(corrected, {{-0.02}}));
      std::swap(settings, flat);
      EXPECT_NEAR(peak / std::ranges::max(image_of(encode(field), {{-0.02}})), 1, 0.05) << static_cast<int>(encoding);
      std::swap(settings, flat);
    }
  }
}

TEST_P(Correct, InRadiansIsRefused) {
  resize(2, 2);
  settings.calibration.correction = folder.write("a.csv", "0,1\n3.14,2\n");
  EXPECT_THAT(refusal([&] { notes(); }), HasSubstr("3.14 in row 2, column 1 is not a whole grey level"));
}

HOLOSUM_ON_EACH_BACKEND(Correct);

}  // namespace
}  // namespace holosum::test
