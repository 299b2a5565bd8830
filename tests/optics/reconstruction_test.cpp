#include <gmock/gmock.h>

#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

using Reconstruct = OpticalBench;

TEST_P(Reconstruct, OneSourceFocusesOnItsOwnTexelOnEitherSideThroughEachEncoding) {
  resize(157, 120);
  settings.hologram.pitch = {8e-6, 6e-6};
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    for (const double z : {-0.025, 0.025}) {
      const Field field = sum({source_at(100, 41, z)});
      EXPECT_EQ(brightest(image_of(field, {{z}})), 41 * 157 + 100);
      EXPECT_EQ(brightest(image_of(encode(field), {{z}})), 41 * 157 + 100);
    }
  }
}

TEST_P(Reconstruct, StopsWhenAsked) {
  resize(64, 64);
  Buffer<Complex> field(backend().memory(), 64 * 64);
  field.zero();
  Reconstructor reconstructor(backend().optics());
  reconstructor.start(plan_modulation(settings, grid()), {{-0.01, -0.02}});
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(reconstructor.add_field(field.span(), stop.get_token()), Cancelled);
  EXPECT_EQ(reconstructor.holograms(), 0);
}

TEST_P(Reconstruct, TwoSourcesGiveYoungsFringes) {
  resize(513, 513);
  const double separation = 40 * 8e-6, distance = 0.09;
  const Image image = image_of(sum({source_at(236, 256, -0.055), source_at(276, 256, -0.055)}), {{distance - 0.055}});
  for (int column = 206; column <= 306; ++column) {
    const double fringes = grid().x(column) * separation / (532e-9 * distance);
    ASSERT_NEAR(image[256 * 513 + column] * square(distance) / 4, square(std::cos(kPi * fringes)), 0.04) << column;
  }
}

TEST_P(Reconstruct, ASquarePupilGivesASinc) {
  resize(129, 129);
  const double z = 0.03, side = 33 * 8e-6;
  Field field = sum({source_at(64, 64, z)});
  for (int i = 0; i < 129 * 129; ++i) {
    if (std::max(std::abs(i % 129 - 64), std::abs(i / 129 - 64)) > 16) field[i] = {0, 0};
  }
  const Image image = image_of(field, {{z}, 2});
  const double peak = square(square(side) / (532e-9 * z * z));
  for (int step = 0; step < 30; ++step) {
    const double phase = kPi * side * step * 8e-6 / (532e-9 * z);
    const double expected = step == 0 ? 1 : square(std::sin(phase) / phase);
    EXPECT_NEAR(image[2 * (64 * 258 + 64 + step)] / peak, expected, 0.01);
    EXPECT_NEAR(image[2 * ((64 - step) * 258 + 64)] / peak, expected, 0.01);
  }
}

TEST_P(Reconstruct, PropagationGivesTheSumInAnotherPlaneAtSteepAngles) {
  resize(400, 400);
  settings.hologram.pitch = {0.5e-6, 0.5e-6};
  settings.hologram.band_limit = {BandLimitSetting::Kind::kGiven, {0.8, 0.8}};
  const Source source = source_at(197.3, 201.6, -200e-6);
  const Grid there{40, 30, 0.5e-6, 0.5e-6, 40.2e-6, -35e-6};
  Buffer<Complex> light(backend().memory(), there.texels());
  light.zero();
  backend().propagator().propagate(upload(sum({source})).span(), {grid(), 532e-9}, 150e-6, there, light.span());
  const Field field = light.to_host();
  for (int i = 0; i < there.texels(); ++i) {
    const int row = i / 40;
    const double r = std::hypot(there.x(i % 40) - source.x, there.y(row) - source.y, 350e-6);
    ASSERT_LT(std::abs(exact(field[i]) * r - std::polar(1.0, kTwoPi * r / 532e-9)), 0.02) << i;
  }
}

TEST_P(Reconstruct, LightThatLeavesThePictureDoesNotComeBackOnTheOtherSide) {
  resize(128, 64);
  Field beam(grid().texels());
  for (int i = 0; i < grid().texels(); ++i) {
    beam[i] = phasor(0.3F * (i % 128)) * std::exp(-(square(i % 128 - 90) + square(i / 128 - 32)) / 100.0F);
  }
  const double power = total(image_of(beam, {{0}}));
  EXPECT_NEAR(power, 50 * kPi, 0.01);
  EXPECT_NEAR(total(image_of(beam, {{-0.01}})), power, 1e-3 * power);
  for (const double z : {0.04, 0.06, 0.09, 0.12, 0.5}) EXPECT_LT(total(image_of(beam, {{z}})), 1e-3 * power) << z;
}

TEST_P(Reconstruct, OversamplingFindsThePeakBetweenTexels) {
  resize(128, 128);
  const float peak = std::ranges::max(image_of(sum({source_at(60, 70, -0.012)}), {{-0.012}, 2}));
  const Image fine = image_of(sum({source_at(60.5, 70.5, -0.012)}), {{-0.012}, 2});
  EXPECT_EQ(brightest(fine), 141 * 256 + 121);
  EXPECT_NEAR(fine[brightest(fine)] / peak, 1, 0.01);
}

TEST_P(Reconstruct, PixelsCollectAPointWhereverItLies) {
  resize(128, 128);
  // The window's fade leaves the spot as wide as sinc^2(0.9 x).
  const auto spot = [](double x) { return square(std::sin(0.9 * kPi * x) / (0.9 * kPi * x)); };
  const Image centred = image_of(sum({source_at(60, 70, -0.012)}), {{-0.012}});
  const Image between = image_of(sum({source_at(60.5, 70.5, -0.012)}), {{-0.012}});
  const double collected = (0.25 + 0.5 * spot(0.5) + 0.25 * spot(1)) / (0.5 + 0.5 * spot(0.5));
  for (const int texel : {70 * 128 + 60, 70 * 128 + 61, 71 * 128 + 60, 71 * 128 + 61}) {
    EXPECT_NEAR(between[texel] / centred[70 * 128 + 60], square(collected), 0.01);
  }
  EXPECT_NEAR(total(between) / total(centred), 1, 1e-3);
}

TEST_P(Reconstruct, FringesTooFineForThePixelsGiveAnEvenGrey) {
  resize(200, 40);
  Field field(grid().texels());
  for (size_t i = 0; i < field.size(); ++i) field[i] = {std::cos(0.9F * static_cast<float>(kPi) * (i % 200)), 0};
  // At the texels alone, 0.9 cycles per texel would show as 0.1, at full contrast.
  const Image image = image_of(field, {{0}});
  for (int column = 60; column < 140; ++column) EXPECT_NEAR(image[20 * 200 + column], 0.5, 0.02) << column;
}

TEST_P(Reconstruct, APixelIsTheSameHoweverFewSamplesItNeeds) {
  resize(90, 70);
  const Field field = speckle(grid().texels());
  const Pupil pupil{0.3e-3, {0.1e-3, 0, 0.01}};
  for (auto [views, bound] : {std::pair{Views{{-0.005}}, 1e-5},
                              {{.focus = {-0.005}, .passband = Pair{0.26, 0.4}}, 1e-5},
                              {{.focus = {-0.005}, .passband = Pair{0.5, 0.25}}, 0.025},
                              {{.focus = {-0.005}, .passband = Pair{0.25, 0.25}}, 0.03},
                              {{{0.022}}, 0.05},
                              {{{-0.005}, 1, pupil}, 0.05}}) {
    const Image image = image_of(field, views);
    views.oversample = 2;
    const Image fine = image_of(field, views);
    double error = 0, norm = 0;
    for (int row = 1; row < 70; ++row) {
      for (int column = 1; column < 90; ++column) {
        double collected = 0;
        for (const int j : {-1, 0, 1}) {
          for (const int i : {-1, 0, 1}) {
            collected += fine[(2 * row + j) * 180 + 2 * column + i] * (2.0 - std::abs(i)) * (2 - std::abs(j)) / 16;
          }
        }
        error += square(image[row * 90 + column] - collected);
        norm += square(collected);
      }
    }
    EXPECT_LT(std::sqrt(error / norm), bound) << views.focus[0];
  }
}

TEST_P(Reconstruct, AFocalStackBringsEachDepthIntoFocus) {
  resize(96, 80);
  const Field field = sum({source_at(30, 30, -0.008), source_at(60, 50, -0.012), source_at(50, 20, 0.01)});
  settings.reconstruction.focus = {0.008, 0.012, -0.01};
  Reconstructor reconstructor(backend().optics());
  reconstructor.start(modulation(), plan_views(settings, {}));
  reconstructor.add_field(upload(field).span());
  EXPECT_EQ(brightest(download(backend().memory(), reconstructor.intensity(0))), 30 * 96 + 30);
  EXPECT_EQ(brightest(download(backend().memory(), reconstructor.intensity(1))), 50 * 96 + 60);
  EXPECT_EQ(brightest(download(backend().memory(), reconstructor.intensity(2))), 20 * 96 + 50);
}

TEST_P(Reconstruct, AnEyeCollectsItsSolidAngleAndSeesParallax) {
  resize(256, 256);
  const Source source = source_at(128, 128, -0.025);
  const Field field = sum({source});
  // The last pupil lies beside the hologram, where only shifted windows can follow the light.
  for (const Triple eye : {Triple{0.3e-3, -0.2e-3, 0}, {-0.5e-3, 0.4e-3, 0.02}, {2e-3, 1.2e-3, 0.1}}) {
    const double range = eye[2] - source.z;
    const Pupil pupil{0.012 * range, eye};
    const Image focused = image_of(field, {{source.z}, 1, pupil});
    EXPECT_EQ(brightest(focused), 128 * 256 + 128);
    EXPECT_NEAR(total(focused) * 64e-12 / (kPi * square(0.006)), 1, 0.07);

    const Image blurred = image_of(field, {{source.z - 0.01}, 1, pupil});
    double column = 0, row = 0;
    for (int i = 0; i < 256 * 256; ++i) {
      const int down = i / 256;
      column += static_cast<double>(i % 256) * blurred[i];
      row += static_cast<double>(down) * blurred[i];
    }
    EXPECT_NEAR(column / total(blurred), grid().column(source.x - (eye[0] - source.x) * 0.01 / range), 0.5);
    EXPECT_NEAR(row / total(blurred), grid().row(source.y - (eye[1] - source.y) * 0.01 / range), 0.5);
  }
  EXPECT_THROW(image_of(field, {{source.z}, 1, Pupil{1e-3, {0.05, 0, 0.1}}}), InputError);
}

TEST_P(Reconstruct, OnlyAnApertureTakesAwayTheLightOfAFramesDarkParts) {
  resize(400, 300);
  const auto share_in_spot = [&](Encoding encoding, BandLimitSetting aperture) {
    settings.encoding.encoding = encoding;
    settings.reconstruction.aperture = aperture;
    const Image image = image_of(encode(sum({source_at(200, 150, -0.015)})), {{-0.015}});
    double spot = 0;
    for (int row = 140; row <= 160; ++row) spot += total(std::span(image).subspan(row * 400 + 190, 21));
    return spot / total(image);
  };
  EXPECT_GT(share_in_spot(Encoding::kDoublePhase, {}), 0.9);
  EXPECT_GT(share_in_spot(Encoding::kPhase, {BandLimitSetting::Kind::kGiven, {0.96, 0.96}}), 0.9);
  // The footprint is an eighth of the frame.
  EXPECT_LT(share_in_spot(Encoding::kPhase, {}), 0.2);
  EXPECT_LT(share_in_spot(Encoding::kDoublePhase, {BandLimitSetting::Kind::kNone}), 0.2);
}

TEST_P(Reconstruct, AGivenApertureFiltersARawFieldToo) {
  resize(200, 160);
  const Field field = speckle(grid().texels());
  settings.reconstruction.focus = {0};
  settings.encoding.encoding = Encoding::kDoublePhase;
  const double all = total(image_of(field, plan_views(settings, {})));
  EXPECT_NEAR(all / grid().texels(), 1, 0.03);
  settings.reconstruction.aperture = {BandLimitSetting::Kind::kGiven, {0.8, 0.25}};
  EXPECT_NEAR(total(image_of(field, plan_views(settings, {}))) / all, 0.2, 0.01);
}

TEST_P(Reconstruct, WithNoIrisAPhaseFrameGivesAllOfItsLightWhateverItsCarrierLensOrBandLimit) {
  settings.reconstruction.aperture.kind = BandLimitSetting::Kind::kNone;
  resize(200, 160);
  for (int variant = 0; variant < 4; ++variant) {
    if (variant == 1) settings.encoding.lens = 0.2;
    if (variant == 2) settings.encoding.carrier = Pair{0, 0.015};
    if (variant == 3) settings.hologram.band_limit = {BandLimitSetting::Kind::kGiven, {0.2, 0.2}};
    // Light moves up to 2 texels on the way, so a little of it leaves the picture.
    const Image image = image_of(encode(speckle(grid().texels())), {{-0.0005}});
    EXPECT_NEAR(total(image) / grid().texels(), 0.985, 0.015) << variant;
  }
}

TEST_P(Reconstruct, AnAmplitudeFrameShowsItsMeanUnlessAnApertureBlocksIt) {
  resize(64, 64);
  settings.encoding.encoding = Encoding::kOffAxisAmplitude;
  const DeviceFrame half_open = encode(Field(grid().texels()));
  EXPECT_LT(image_of(half_open, {{0}})[32 * 64 + 32], 1e-6);
  settings.reconstruction.aperture.kind = BandLimitSetting::Kind::kNone;
  EXPECT_NEAR(image_of(half_open, {{0}})[32 * 64 + 32], 0.25, 0.01);
}

TEST_P(Reconstruct, HologramsAreAveraged) {
  resize(5, 3);
  const Image unit = image_of(Field(15, {1, 0}), {{0}});
  Reconstructor reconstructor(backend().optics());
  reconstructor.start(modulation(), {{0}});
  for (const float magnitude : {1.0F, 2.0F, 4.0F}) reconstructor.add_field(upload(Field(15, {0, magnitude})).span());
  const Image mean = download(backend().memory(), reconstructor.intensity());
  for (int i = 0; i < 15; ++i) EXPECT_NEAR(mean[i] / unit[i], 7, 1e-4);
}

TEST_P(Reconstruct, LaserWeightsBringOrangeBackOrange) {
  resize(192, 192);
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  const std::array<float, 3> orange{1, 0.25F, 0.04F};
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    const Calibration calibration = load_calibration(settings);
    DeviceFrame frame(backend().memory(), frame_shape(modulation(), calibration));
    std::vector<FieldStrength> strengths;
    for (int channel = 0; channel < 3; ++channel) {
      // A footprint grows with the wavelength, and so lights a different share of each frame.
      const float amplitude = std::sqrt(orange[channel]) * 1e-6 / settings.hologram.wavelengths[channel];
      const Buffer<Complex> field = upload(sum({source_at(96, 96, -0.018, amplitude)}, channel));
      strengths.push_back(backend().encoder().measure(field.span(), encoding));
      backend().encoder().encode(field.span(), strengths.back().rms, modulation(), calibration, channel, frame);
    }
    Reconstructor reconstructor(backend().optics());
    reconstructor.start(modulation(), {{-0.018}});
    reconstructor.add_frame(frame, setup(), laser_weights(strengths));
    const Rgba spot = reconstructor.picture(0, reconstructor.exposure())[96 * 192 + 96];
    EXPECT_EQ(spot.r, 255);
    EXPECT_NEAR(spot.g, 137, 5) << static_cast<int>(encoding);
    EXPECT_NEAR(spot.b, 56, 5) << static_cast<int>(encoding);
  }
}

TEST_P(Reconstruct, RefusesAFrameThatTheSettingsDoNotDescribe) {
  resize(4, 4);
  const DeviceFrame frame = encode(speckle(16));
  resize(4, 5);
  EXPECT_THROW(image_of(frame, {{0.1}}), InputError);
  EXPECT_THROW(image_of(speckle(20), {{0.1}, 100'000}), InputError);
}

HOLOSUM_ON_EACH_BACKEND(Reconstruct);

}  // namespace
}  // namespace holosum::test
