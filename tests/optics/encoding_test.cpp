#include "core/optics/encoding.hpp"

#include <gmock/gmock.h>

#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

using Encode = OpticalBench;

double correlation(const Image& a, const Image& b) {
  const double mean_a = total(a) / a.size(), mean_b = total(b) / b.size();
  double ab = 0, aa = 0, bb = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    ab += (a[i] - mean_a) * (b[i] - mean_b);
    aa += square(a[i] - mean_a);
    bb += square(b[i] - mean_b);
  }
  return ab / std::sqrt(aa * bb);
}

/// The mean intensity where the reference is under its median, over the overall mean.
double haze(const Image& image, const Image& reference) {
  Image sorted = reference;
  std::ranges::nth_element(sorted, sorted.begin() + sorted.size() / 2);
  double dark = 0;
  for (size_t i = 0; i < image.size(); ++i) dark += reference[i] < sorted[sorted.size() / 2] ? image[i] : 0;
  return 2 * dark / total(image);
}

TEST(ArgumentTurns, IsAsGoodAsAFloat) {
  for (const Complex u : speckle(100'000)) ASSERT_NEAR(argument_turns(u), std::arg(exact(u)) / kTwoPi, 8e-8);
  EXPECT_NEAR(argument_turns({-1, 0}), 0.5, 3e-8);
  EXPECT_NEAR(argument_turns({0, -1e-20F}), -0.25, 3e-8);
}

TEST_P(Encode, PhaseIsTheRoundedArgumentWithACheckerboardInTheDark) {
  resize(131, 77);
  const Field field = speckle(grid().texels());
  const double rms = backend().encoder().measure(upload(field).span(), Encoding::kPhase).rms;
  EXPECT_NEAR(rms, 1, 0.02);
  for (const int bits : {1, 8, 10, 16}) {
    settings.calibration.bits = bits;
    const Frame frame = encode(field).to_host();
    const double levels = 1 << bits;
    int dark = 0;
    for (int i = 0; i < grid().texels(); ++i) {
      const int column = i % 131, row = i / 131;
      const bool is_dark = std::abs(exact(field[i])) < 0.03 * rms;
      const double turns = is_dark ? 0.5 * ((column + row) % 2) : std::arg(exact(field[i])) / kTwoPi;
      ASSERT_LT(frame.level(0, column, row), levels);
      ASSERT_LE(std::abs(std::remainder(frame.level(0, column, row) - levels * turns, levels)), 0.5 + 2e-7 * levels);
      dark += is_dark;
    }
    EXPECT_GT(dark, 3);
  }
}

TEST_P(Encode, NoLightIsNoMirror) {
  resize(2, 2);
  for (const Encoding encoding : {Encoding::kPhase, Encoding::kDoublePhase}) {
    settings.encoding.encoding = encoding;
    const Frame frame = encode(Field(4)).to_host();
    EXPECT_EQ(std::abs(frame.bytes[0] - frame.bytes[1]), 128);
    EXPECT_EQ(frame.bytes[0], frame.bytes[3]);
  }
}

TEST_P(Encode, RefusesAFieldThatIsNotFinite) {
  resize(2, 1);
  EXPECT_THROW(encode({{1, 0}, {NAN, 0}}), InputError);
}

TEST_P(Encode, EachEncodingMeetsItsCorrelationAndHaze) {
  resize(512, 512);
  std::vector<Source> sources;
  for (int i = 0; i < 2000; ++i) {
    const auto within = [&](int axis) { return 0.8 * 512 * 8e-6 * (random_unit(axis, i) - 0.5); };
    sources.push_back({within(1), within(2), -0.1, 1, static_cast<float>(kTwoPi * random_unit(3, i))});
  }
  for (const auto& [encoding, least_correlation, most_haze] : {std::tuple{Encoding::kPhase, 0.985, 0.13},
                                                               {Encoding::kDoublePhase, 0.99, 0.08},
                                                               {Encoding::kOffAxisAmplitude, 0.999, 0.015},
                                                               {Encoding::kBinaryAmplitude, 0.97, 0.07}}) {
    settings.encoding.encoding = encoding;
    const Field field = sum(sources);
    const Image reference = image_of(field, {{-0.1}}), image = image_of(encode(field), {{-0.1}});
    std::cout << "correlation " << correlation(image, reference) << ", haze " << haze(image, reference) << '\n';
    EXPECT_GE(correlation(image, reference), least_correlation);
    EXPECT_LE(haze(image, reference), most_haze);
  }
}

TEST_P(Encode, ACarrierTiltsTheLightRightAndUp) {
  resize(9, 7);
  settings.encoding.carrier = Pair{std::asin(532e-9 / 8e-6 / 8), std::asin(532e-9 / 8e-6 / 4)};
  const Frame frame = encode(Field(grid().texels(), {1, 0})).to_host();
  EXPECT_EQ(frame.level(0, 4, 3), 0);
  EXPECT_EQ(frame.level(0, 5, 3), 32);
  EXPECT_EQ(frame.level(0, 4, 2), 64);
}

TEST_P(Encode, ALensIsSphericalFarFromTheAxis) {
  resize(2001, 301);
  settings.hologram.pitch = {0.5e-6, 0.7e-6};
  settings.encoding.lens = 2e-3;
  settings.calibration.bits = 16;
  const Frame frame = encode(Field(grid().texels(), {1, 0})).to_host();
  for (const auto& [column, row] : {std::pair{0, 0}, {2000, 17}, {1000, 150}, {1234, 300}}) {
    const double turns = -(std::hypot(grid().x(column), grid().y(row), 2e-3) - 2e-3) / 532e-9;
    EXPECT_NEAR(std::remainder(frame.level(0, column, row) - 65536 * turns, 65536), 0, 1);
  }
}

TEST_P(Encode, ALensMovesTheFocusWhereTheDefaultViewLooks) {
  resize(128, 128);
  settings.encoding.lens = 0.1;
  settings.recorded.scene_centre = -0.025;
  const Views views = plan_views(settings, 0.1);
  EXPECT_NEAR(views.focus[0], -0.1 / 3, 1e-12);
  const Image image = image_of(encode(sum({source_at(68, 59, -0.025)})), views);
  const int64_t column = brightest(image) % 128, row = brightest(image) / 128;
  EXPECT_NEAR(column, 63.5 + 4.5 * 4 / 3, 0.51);
  EXPECT_NEAR(row, 63.5 - 4.5 * 4 / 3, 0.51);
  EXPECT_GT(image[brightest(image)], 0.1 * total(image));
}

TEST_P(Encode, BinaryFramesAreFloydSteinbergs) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 70}, {200, 1}, {66, 33}, {203, 101}}) {
    resize(width, height);
    settings.encoding.encoding = Encoding::kBinaryAmplitude;
    // With no carrier and A = 1, these transmissions are exact in a float.
    Modulation plain = modulation();
    plain.channels[0].carrier = {};
    Field field(grid().texels());
    for (size_t i = 0; i < field.size(); ++i) field[i] = {std::round(random_unit(5, i) * 2048) / 1024 - 1, 0};
    DeviceFrame frame(backend().memory(), {width, height, 1, 1});
    backend().encoder().encode(upload(field).span(), 1 / kFullScale, plain, load_calibration(settings), 0, frame);
    const std::vector<uint8_t> lit = frame.to_host().bytes;

    std::vector<double> inherited((width + 2) * (height + 1));
    for (int i = 0; i < width * height; ++i) {
      double* const here = &inherited[i / width * (width + 2) + i % width + 1];
      const double wanted = 0.5 + 0.5 * field[i].re + *here, error = wanted - lit[i];
      ASSERT_TRUE(lit[i] == (wanted >= 0.5) || std::abs(wanted - 0.5) < 1e-5) << i << " of " << width << "x" << height;
      here[1] += error * 7 / 16;
      here[width + 1] += error * 3 / 16;
      here[width + 2] += error * 5 / 16;
      here[width + 3] += error / 16;
    }
  }
}

TEST_P(Encode, BandsJoinToTheBytesOfTheWholeFrame) {
  resize(150, 101);
  const Field field = speckle(grid().texels());
  const double rms = backend().encoder().measure(upload(field).span(), Encoding::kPhase).rms;
  const auto correction = rough_correction(field.size());
  for (const Encoding encoding : kEncodings) {
    for (const bool flipped : {false, true}) {
      settings.encoding = {encoding, Pair{0.002, 0.01}, 1.5};
      settings.calibration.flip_x = settings.calibration.flip_y = flipped;
      Calibration calibration = load_calibration(settings);
      calibration.channels[0].correction = correction;
      const Buffer<float> carry(backend().memory(), 150);
      std::vector<uint8_t> joined;
      for (const auto& [first, rows] : {std::pair{0, 37}, {37, 1}, {38, 63}}) {
        const int64_t top = std::llround(grid().row(band_grid(grid(), calibration, first, rows).y(0)));
        const Field part(field.begin() + top * 150, field.begin() + (top + rows) * 150);
        DeviceFrame band(backend().memory(), {150, rows, 1, calibration.bits});
        backend().encoder().encode(upload(part).span(), rms, modulation(), calibration, 0, band, {first, carry.span()});
        std::ranges::copy(band.to_host().bytes, std::back_inserter(joined));
      }
      EXPECT_TRUE(joined == encode(field, calibration).to_host().bytes) << static_cast<int>(encoding) << flipped;
    }
  }
}

class Patterns : public OpticalBench {
 protected:
  DeviceFrame draw(Pattern pattern) {
    settings.encoding.pattern = pattern;
    DeviceFrame frame(backend().memory(), frame_shape(modulation(), load_calibration(settings)));
    backend().encoder().draw_pattern(pattern, modulation(), load_calibration(settings), 0, frame);
    return frame;
  }
};

TEST_P(Patterns, HaveTheirLevels) {
  resize(256, 128);
  const Frame ramp = draw(Pattern::kRamp).to_host(), grating = draw(Pattern::kGrating).to_host();
  for (int column = 0; column < 256; ++column) {
    EXPECT_EQ(ramp.level(0, column, 5), column);
    EXPECT_EQ(grating.level(0, column, 5), (8 + 16 * column) % 256);
  }
  const Frame board = draw(Pattern::kCheckerboard).to_host(), dots = draw(Pattern::kDots).to_host();
  EXPECT_EQ(board.level(0, 3, 4), 128);
  EXPECT_EQ(board.level(0, 4, 4), 0);
  EXPECT_EQ(dots.level(0, 128, 64), 128);
  EXPECT_EQ(dots.level(0, 62, 1), 128);
  EXPECT_EQ(dots.level(0, 96, 64), 0);

  settings.encoding.encoding = Encoding::kOffAxisAmplitude;
  EXPECT_EQ(draw(Pattern::kRamp).to_host().level(0, 255, 0), 255);
  EXPECT_EQ(draw(Pattern::kCheckerboard).to_host().level(0, 3, 4), 255);
}

TEST_P(Patterns, TheLensFocusesOnTheAxis) {
  resize(129, 97);
  settings.scene.distance = 0.03;
  const DeviceFrame frame = draw(Pattern::kLens);
  settings.reconstruction.oversample = 2;
  const Views views = plan_views(settings, modulation().lens);
  EXPECT_EQ(views.focus, std::vector{0.03});
  const Image image = image_of(frame, views);
  EXPECT_EQ(brightest(image), 96 * 258 + 128);
  // Each texel adds pitch^2 / (wavelength f) to the focus.
  EXPECT_NEAR(image[brightest(image)] / square(129 * 97 * 64e-12 / (532e-9 * 0.03)), 1, 0.02);
}

HOLOSUM_ON_EACH_BACKEND(Encode);
HOLOSUM_ON_EACH_BACKEND(Patterns);

}  // namespace
}  // namespace holosum::test
