// The eye view through an eyepiece, and a sweep of the eye.
#include <numeric>

#include "core/settings/table.hpp"
#include "core/settings/validate.hpp"
#include "tests/pictures/pictured.hpp"

namespace holosum::test {
namespace {

using Eyepiece = Pictured;

TEST_P(Eyepiece, ShowsTheWholePictureWhereABarePupilIsAKeyhole) {
  stage(picture_of(kWidth, kHeight, patches));
  settings.scene.distance = 0.003;
  settings.reconstruction.pupil = 0.4e-3;
  EXPECT_LT(psnr(image(), patches), 15);
  settings.reconstruction.eyepiece = 0.02;
  EXPECT_GT(psnr(image(), patches), 35);
}

// From a pupil at x behind a lens f, a point that is d beyond the plane in focus appears at d x / f.
TEST_P(Eyepiece, GivesTheParallaxOfThePupilsDirection) {
  stage(cloud_of({{0, 0, -0.009}}));
  settings.scene.units = Units::kMetre;
  settings.reconstruction = {.focus = {0.005}, .pupil = 0.6e-3, .eye = Triple{0.8e-3, 0.4e-3, 0}, .eyepiece = 0.05};
  const std::vector<float> seen = download(backend().memory(), imager().mean(1, Lit::kField).intensity());
  const Grid& grid = pipeline().modulation().grid;
  double total = 0, x = 0, y = 0;
  for (int64_t i = 0; i < grid.texels(); ++i) {
    const int64_t row = i / kWidth;
    total += square(seen[i]);
    x += square(seen[i]) * grid.x(i % kWidth);
    y += square(seen[i]) * grid.y(row);
  }
  EXPECT_NEAR(x / total, 64e-6, 3e-6);
  EXPECT_NEAR(y / total, 32e-6, 3e-6);

  settings.reconstruction.eye = {3e-3, 0, 0};
  EXPECT_THAT([&] { image(); }, refused_with("longer --eyepiece"));
}

HOLOSUM_ON_EACH_BACKEND(Eyepiece);

TEST(EyeSweep, HasAnImageForEachPlace) {
  Settings settings;
  const Setting& eye = find_setting("eye");
  eye.parse(settings, "-1mm,0mm,0mm:1mm,2mm,0mm:3");
  EXPECT_EQ(settings.reconstruction.images(), 3);
  EXPECT_EQ(eye.format(with_one_image(settings, 0)), "-1mm,0mm,0mm");
  EXPECT_EQ(eye.format(with_one_image(settings, 1)), "0mm,1mm,0mm");
  EXPECT_THAT([&] { eye.parse(settings, "-1mm:1mm:3"); }, refused_with("3 numbers each"));
  EXPECT_THAT([&] { eye.parse(settings, "1mm,1mm,1mm,1mm"); }, refused_with("sets of 3"));
  settings.reconstruction.focus = {0.1, 0.2};
  EXPECT_THAT([&] { validate(settings); }, refused_with("one --focus"));
}

}  // namespace
}  // namespace holosum::test
