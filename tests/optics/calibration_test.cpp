#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/io/write/image.hpp"
#include "core/optics/response.hpp"
#include "tests/optics/optical_bench.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Response> responses(std::vector<std::string> names, int64_t columns, const std::vector<double>& values,
                                Encoding encoding = Encoding::kPhase) {
  const NumberTable table{std::move(names), {}, std::ssize(values) / columns, columns, {values.begin(), values.end()}};
  return responses_from_table(table, encoding, 8);
}

TEST(LookUpTable, IsAListOfGreysWithOrWithoutAnIndex) {
  EXPECT_THAT(responses({}, 1, {10, 20, 40, 80})[0].grey, ElementsAre(10, 20, 40, 80));
  EXPECT_THAT(responses({}, 4, {10, 20, 40, 80})[0].grey, ElementsAre(10, 20, 40, 80));
  const std::vector<Response> each = responses({"in", "red", "blue"}, 3, {0, 10, 5, 1, 20, 6, 2, 40, 7, 3, 80, 8});
  ASSERT_EQ(each.size(), 2);
  EXPECT_THAT(each[1].grey, ElementsAre(5, 6, 7, 8));
  EXPECT_FLOAT_EQ(each[0].value[40], 0.5);
  EXPECT_FLOAT_EQ(each[0].value[30], 0.375);
}

TEST(LookUpTable, IsAMeasuredCurveInEitherOrderAndAnyUnit) {
  for (const auto& curve : {responses({"Gray", "Phase (rad)"}, 2, {0, 1, 100, 1 + kPi, 250, 1 + 2 * kPi}),
                            responses({"phase_deg", "level"}, 2, {360, 250, 180, 100, 0, 0}),
                            responses({"grey", "PHASE / pi"}, 2, {0, 0, 100, 1, 250, 2}),
                            responses({"grey", "phase (2 pi)"}, 2, {0, 0, 100, 0.5, 250, 1}),
                            responses({"grey", "phase, 0 to 2pi"}, 2, {0, 0, 100, kPi, 250, kTwoPi}),
                            responses({"grey", "phase at this wavelength"}, 2, {0, 0, 100, kPi, 250, kTwoPi}),
                            responses({"level", "degrees"}, 2, {0, 0, 100, 180, 250, 360})}) {
    const std::vector<uint16_t>& grey = curve[0].grey;
    EXPECT_EQ(grey[grey.size() / 4], 50);
    EXPECT_EQ(grey[grey.size() * 3 / 4], 175);
    EXPECT_FLOAT_EQ(curve[0].value[175], 0.75);
  }
}

TEST(LookUpTable, IsRefusedWithItsCause) {
  const auto refused = [](const char* cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); };
  EXPECT_THAT([] { responses({}, 1, {0, 300}); }, refused("300 in data row 2"));
  EXPECT_THAT([] { responses({}, 2, {0, 0, 1, 0.03, 2, 0.07}); }, refused("head it 'phase'"));
  EXPECT_THAT([] { responses_from_table(decode_number_table("grey,phase\n0,\n9,\n"), Encoding::kPhase, 8); },
              refused("\"phase\" holds no numbers"));
  EXPECT_THAT([] { responses({}, 1, {7, 7}); }, refused("two grey levels"));
  EXPECT_THAT([] { responses({"grey", "phase"}, 2, {0, 3, 100, 6, 110, 0, 255, 3}); }, refused("unwrap"));
  EXPECT_THAT([] { responses({"grey", "phase"}, 2, {0, 0, 255, 360}); }, refused("degrees"));
  EXPECT_THAT([] { responses({"grey", "phase"}, 2, {0, 0, 255, 6}, Encoding::kOffAxisAmplitude); },
              refused("does not suit"));
}

TEST(LoadCalibration, RefusesToCalibrateTwiceOrForOtherWavelengths) {
  Settings settings;
  settings.calibration.two_pi = {200, 180};
  EXPECT_THAT([&] { load_calibration(settings); }, ThrowsMessage<InputError>(HasSubstr("2 wavelengths")));
  settings.calibration.lut = "table.csv";
  EXPECT_THAT([&] { load_calibration(settings); }, ThrowsMessage<InputError>(HasSubstr("leave out --two-pi")));
}

TEST(LoadCalibration, SendsATableOfDriveLevelsToTheModulator) {
  const Scratch folder;
  const auto table = [](int first, int step) {
    std::string text;
    for (int grey = 0; grey < 256; ++grey) text += fmt::format("{} {}\r\n", grey, first + step * grey);
    return text;
  };
  Settings settings;
  for (const int bits : {8, 10, 16}) {
    settings.calibration = {.bits = bits, .lut = folder.write("slm1234.LUT", table(600, 6))};
    EXPECT_THAT(refusal([&] { load_calibration(settings); }), HasSubstr("loaded into the modulator"));
  }
  settings.calibration = {.lut = folder.write("mine.lut", table(255, -1))};
  EXPECT_EQ(load_calibration(settings).channels[0].response->grey[5], 250);
}

TEST(LoadCalibration, ReadsACorrectionOfTheFramesSizeWithTheLongestWavelengthInRed) {
  const Scratch folder;
  Settings settings;
  settings.calibration.correction = folder / "flatness.png";
  OutputFile file(settings.calibration.correction);
  write_image(file, raster_of({{2, 1, 3, 8}, {1, 2, 3, 4, 128, 255}}, std::array{0, 1, 2}), {8e-6, 8e-6});
  file.commit();
  EXPECT_THAT(refusal([&] { load_calibration(settings); }), HasSubstr("is 2x1, but the hologram is 1920x1080"));

  settings.hologram.size = {2, 1};
  settings.hologram.wavelengths = {450e-9, 638e-9, 520e-9};
  const Calibration calibration = load_calibration(settings);
  EXPECT_THAT(calibration.channels[0].correction->levels, ElementsAre(128, 255));
  EXPECT_THAT(calibration.channels[1].correction->levels, ElementsAre(1, 2));
}

class Calibrate : public OpticalBench {
 protected:
  /// 3 x 2 texels.
  std::vector<uint8_t> greys(const Calibration& calibration) {
    Field field;
    for (const float turns : {0.0F, 0.25F, 0.5F, 0.75F, 0.9F, 0.999F}) field.push_back(phasor(turns));
    resize(3, 2);
    return encode(field, calibration).to_host().bytes;
  }
  std::vector<uint8_t> greys() { return greys(load_calibration(settings)); }
};

TEST_P(Calibrate, ScalesInvertsAndFlips) {
  EXPECT_THAT(greys(), ElementsAre(0, 64, 128, 192, 230, 0));
  settings.calibration = {.two_pi = {200}};
  EXPECT_THAT(greys(), ElementsAre(0, 50, 100, 150, 180, 0));
  settings.calibration = {.two_pi = {400}};
  EXPECT_THAT(greys(), ElementsAre(0, 100, 200, 255, 0, 0));
  settings.calibration = {.invert = true};
  EXPECT_THAT(greys(), ElementsAre(0, 192, 128, 64, 26, 0));
  settings.calibration = {.flip_x = true};
  EXPECT_THAT(greys(), ElementsAre(128, 64, 0, 0, 230, 192));
  settings.calibration = {.flip_y = true};
  EXPECT_THAT(greys(), ElementsAre(192, 230, 0, 0, 64, 128));
}

TEST_P(Calibrate, AddsTheCorrectionWhereItLiesOnTheModulator) {
  settings.calibration = {.two_pi = {200}, .flip_x = true};
  Calibration calibration = load_calibration(settings);
  for (const int quarters : {1, 3}) {
    calibration.channels[0].correction =
        std::make_shared<Correction>(Correction{{static_cast<uint16_t>(64 * quarters), 0, 0, 0, 0, 0}});
    EXPECT_THAT(greys(calibration), ElementsAre((100 + 50 * quarters) % 200, 50, 0, 0, 180, 150));
  }
}

TEST_P(Calibrate, ReadsALookUpTableFromAFile) {
  const Scratch folder;
  settings.calibration.lut = folder.write("lut.csv", "step;grey\r\n0;10\r\n1;20\r\n2;40\r\n3;80\r\n");
  EXPECT_THAT(greys(), ElementsAre(10, 20, 40, 80, 10, 10));
}

TEST_P(Calibrate, IsUndoneByDecoding) {
  resize(61, 40);
  const Field field = speckle(grid().texels());
  const auto correction = rough_correction(field.size());
  for (const Encoding encoding : {Encoding::kPhase, Encoding::kDoublePhase, Encoding::kOffAxisAmplitude}) {
    settings.encoding = {encoding, Pair{0.002, 0.01}};
    Calibration plain = load_calibration(settings), calibrated = plain;
    calibrated.invert = calibrated.flip_x = calibrated.flip_y = true;
    const bool cyclic = modulates_phase(encoding);
    const double range = cyclic ? kTwoPi : 1;
    const Response curve =
        responses({"grey", cyclic ? "phase" : "transmission"}, 2, {250, 0, 100, range / 2, 5, range}, encoding)[0];
    calibrated.channels[0].response = std::make_shared<Response>(curve);
    if (cyclic) calibrated.channels[0].correction = correction;  // An amplitude frame's twin would keep it.

    const Field expected = light_of(encode(field, plain), setup(plain)),
                light = light_of(encode(field, calibrated), setup(calibrated));
    for (size_t i = 0; i < field.size(); ++i) {
      ASSERT_LT(std::abs(exact(light[i] - expected[i])), range * (0.5 / 255 + 0.5 / 190) + 1e-3) << i;
    }
  }
}

TEST_P(Calibrate, AnAmplitudeFrameCarriesTheCorrectionInItsFringes) {
  resize(96, 96);
  settings.encoding.encoding = Encoding::kOffAxisAmplitude;
  const Field field = sum({source_at(40, 50, -0.02)});
  const auto astigmatism = std::make_shared<Correction>(std::vector<uint16_t>(field.size()), 65536);
  for (int i = 0; i < 96 * 96; ++i) astigmatism->levels[i] = 50 * square(i % 96 - 48);
  Calibration calibration = load_calibration(settings);
  calibration.channels[0].correction = astigmatism;
  const DeviceFrame frame = encode(field, calibration);

  Reconstructor reconstructor(backend().optics());
  reconstructor.start(modulation(), {{-0.02}});
  reconstructor.add_frame(frame, setup(calibration));
  const float peak = std::ranges::max(image_of(encode(field), {{-0.02}}));
  EXPECT_NEAR(std::ranges::max(download(backend().memory(), reconstructor.intensity())), peak, 0.02 * peak);
  EXPECT_LT(std::ranges::max(image_of(frame, {{-0.02}})), 0.5 * peak);
}

HOLOSUM_ON_EACH_BACKEND(Calibrate);

}  // namespace
}  // namespace holosum::test
