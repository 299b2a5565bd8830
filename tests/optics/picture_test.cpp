#include <gmock/gmock.h>

#include "core/data/colour.hpp"
#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

using testing::ElementsAre;

TEST(WavelengthColour, FollowsTheRainbowAndShowsInfraredAsWhite) {
  EXPECT_THAT(wavelength_colour(638e-9), ElementsAre(1, 0, 0));
  EXPECT_THAT(wavelength_colour(532e-9), ElementsAre(0, 1, 0));
  EXPECT_THAT(wavelength_colour(450e-9), ElementsAre(0, 0, 1));
  EXPECT_THAT(wavelength_colour(589e-9), ElementsAre(1, testing::FloatNear(0.35, 0.1), 0));
  EXPECT_THAT(wavelength_colour(1550e-9), ElementsAre(1, 1, 1));
}

class Pictures : public OpticalBench {
 protected:
  std::vector<Rgba> paint(const Field& field, FieldPicture kind) {
    const Buffer<Rgba> picture(backend().memory(), field.size());
    backend().painter().paint_field(upload(field).span(), grid(), kind, 1, picture.span());
    return picture.to_host();
  }
};

TEST_P(Pictures, IntensityIsSrgbAndKeepsItsHueAboveWhite) {
  const Buffer<Rgba> picture(backend().memory(), 3);
  backend().painter().paint_intensity(upload(Image{0, 1, 20, 0, 0, 10}).span(), std::array{638e-9, 450e-9}, 2,
                                      picture.span());
  EXPECT_THAT(picture.to_host(), ElementsAre(Rgba{0, 0, 0, 255}, Rgba{188, 0, 0, 255}, Rgba{255, 0, 188, 255}));
}

TEST_P(Pictures, ExposureFollowsTheLitPartsAndNotTheDarkOrOneGlint) {
  const std::array green{532e-9};
  Image image;
  for (const Complex u : speckle(10'000)) image.push_back(intensity(u));
  const double white = backend().painter().expose(upload(image).span(), green);
  const auto clipped = std::ranges::count_if(image, [&](float value) { return value > white; });
  EXPECT_TRUE(clipped > 10 && clipped < 1000) << clipped;
  image.resize(100'000, 0);
  image.back() = 200;
  EXPECT_NEAR(backend().painter().expose(upload(image).span(), green), white, 0.15 * white);
  EXPECT_EQ(backend().painter().expose(upload(Image(4)).span(), green), 0);
}

TEST_P(Pictures, AFrameKeepsItsLevels) {
  DeviceFrame frame(backend().memory());
  const Buffer<Rgba> picture(backend().memory(), 2);
  frame.assign({{2, 1, 3, 8}, {1, 2, 3, 4, 254, 255}});
  backend().painter().paint_frame(frame, {}, picture.span());
  EXPECT_THAT(picture.to_host(), ElementsAre(Rgba{1, 3, 254, 255}, Rgba{2, 4, 255, 255}));
  frame.assign({{2, 1, 2, 1}, {1, 1, 0, 1}});
  backend().painter().paint_frame(frame, 1, picture.span());
  EXPECT_THAT(picture.to_host(), ElementsAre(Rgba{0, 0, 0, 255}, Rgba{255, 255, 255, 255}));
}

TEST_P(Pictures, PhaseIsCyclicAndMagnitudeIsGrey) {
  const std::vector<Rgba> phase = paint({{-1, 1e-5F}, {-9, -1e-5F}, {1, 0}, {0, 1}}, FieldPicture::kPhase);
  EXPECT_EQ(phase[0], phase[1]);
  EXPECT_GT(phase[2].r, phase[0].r + 150);
  EXPECT_NE(phase[3], phase[2]);
  EXPECT_THAT(paint({{0, 0.5}, {9, 0}}, FieldPicture::kMagnitude),
              ElementsAre(Rgba{51, 51, 51, 255}, Rgba{255, 255, 255, 255}));
}

TEST_P(Pictures, TheSpectrumShowsLightThatGoesUpAndRightThere) {
  resize(33, 22);
  Field wave(grid().texels());
  for (int i = 0; i < grid().texels(); ++i) {
    const int row = i / 33;
    wave[i] = phasor(5.0F * (i % 33) / 33 - 3.0F * row / 22);
  }
  const std::vector<Rgba> spectrum = paint(wave, FieldPicture::kSpectrum);
  EXPECT_EQ(spectrum[(11 - 3) * 33 + 16 + 5], (Rgba{255, 255, 255, 255}));
  EXPECT_EQ(std::ranges::count(spectrum, Rgba{0, 0, 0, 255}), grid().texels() - 1);

  backend().propagator().release_workspace();
  resize(1, 1);
  EXPECT_GT(paint({{1, 0}}, FieldPicture::kSpectrum)[0].r, 0);
}

HOLOSUM_ON_EACH_BACKEND(Pictures);

}  // namespace
}  // namespace holosum::test
