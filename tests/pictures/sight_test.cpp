// What the middle view sees of each kind of model, and the sources that lie on it.
#include <algorithm>

#include "tests/pictures/pictured.hpp"

namespace holosum::test {
namespace {

using Sight = Pictured;

double noise(int64_t column, int64_t row) { return random_unit(row, column); }

TEST_P(Sight, HasEachPixelOnItsOwnTexel) {
  settings.scene.depth_range = {0.010, 0.014};
  stage(picture_of(kWidth, kHeight, noise, [](int64_t column, int64_t) { return column % 5; }));
  const std::vector<Seen> seen = sight();
  for (int64_t i = 0; i < kWidth * kHeight; ++i) {
    ASSERT_NEAR(seen[i].light, noise(i % kWidth, i / kWidth), 1e-4) << i;
    ASSERT_NEAR(seen[i].z, -0.014 + 0.001 * (i % kWidth % 5), 1e-8) << i;
  }
}

TEST_P(Sight, AveragesALargePictureAndClosesASmallOne) {
  stage(picture_of(4 * kWidth, 4 * kHeight, [](int64_t column, int64_t row) { return (column + row) % 2; }));
  for (const Seen& seen : sight()) ASSERT_NEAR(seen.light, 0.5, 0.01);

  stage(picture_of(kWidth / 8, kHeight / 8, [](int64_t, int64_t) { return 0.3; }));
  for (const Seen& seen : sight()) ASSERT_NEAR(seen.light, 0.3, 1e-4);
  EXPECT_EQ(std::ranges::count_if(sources(), [](const Source& source) { return source.amplitude > 0; }),
            kWidth * kHeight);

  settings.scene.rotate = {0, 0.5, 0};
  const std::vector<Seen> turned = sight();
  for (int64_t column = 20; column < kWidth - 20; ++column) ASSERT_NEAR(turned[48 * kWidth + column].light, 0.3, 1e-4);

  settings.scene.resample = false;
  EXPECT_EQ(sources().size(), kWidth / 8 * kHeight / 8);
}

TEST_P(Sight, HasAMeshsFrontFacesWithNoHoles) {
  settings.scene.fill = 0.8;
  stage(globe(48));
  const std::vector<Seen> seen = sight();
  const double radius = 0.4 * kHeight;
  for (int64_t i = 0; i < kWidth * kHeight; ++i) {
    const int64_t row = i / kWidth;
    const double from_centre = std::hypot(i % kWidth - 0.5 * (kWidth - 1), row - 0.5 * (kHeight - 1));
    if (from_centre > radius) {
      ASSERT_FALSE(seen[i].is_something()) << i;
    } else if (from_centre < radius - 1) {
      ASSERT_NEAR(seen[i].z, -0.012 + 8e-6 * std::sqrt(square(radius) - square(from_centre)), 4e-6) << i;
      ASSERT_GE(seen[i].light, 0.0999) << i;
    }
  }
  EXPECT_GT(seen[30 * kWidth + 65].light, 2 * seen[66 * kWidth + 95].light);  // It is lit from the upper left.
}

TEST_P(Sight, ClosesADenseCloudAndKeepsASparseOnesDots) {
  Cloud dense = scattered(60'000, on_sphere);
  for (const Cloud::Position& position : dense.positions) dense.colours.push_back({1, position[2] > 0 ? 1.0F : 0, 1});
  stage(std::move(dense));
  const std::vector<Seen> solid = sight();
  const auto is_front = [](const Seen& seen) { return seen.light > 0.99 && seen.z > -0.012; };
  EXPECT_GT(std::ranges::count_if(solid, is_front), 0.97 * kPi * square(kHeight / 2));

  settings.scene.fill = 0.5;
  stage(cloud_of({{-1, 0, 0}, {1, 0.31, 0}, {0, 1, 0.5}}));
  double light = 0, lit = 0;
  for (const Seen& seen : sight()) {
    light += seen.light;
    lit += seen.is_something() ? 1 : 0;
  }
  EXPECT_NEAR(light, 3, 1e-4);
  EXPECT_LT(lit, 3 * 12);
}

TEST_P(Sight, SpansTheDepthRangeOnEitherSide) {
  stage(scattered(100, in_cube));
  settings.scene.depth_range = {0.02, 0.05};
  EXPECT_NEAR(placement().min[2], -0.05, 1e-8);
  EXPECT_NEAR(placement().max[2], -0.02, 1e-8);
  settings.scene.side = Side::kFront;
  EXPECT_NEAR(placement().min[2], 0.02, 1e-8);
  EXPECT_NEAR(placement().centre(2), 0.035, 1e-9);
  stage(picture_of(8, 8, noise));
  EXPECT_NEAR(placement().min[2], 0.035, 1e-9);
  settings.scene.depth_range = {0.05, 0.02};
  EXPECT_THAT([&] { placement(); }, refused_with("nearer distance first"));
}

TEST_P(Sight, BearsSmoothSourcesThatHaveNoSpeckle) {
  settings.scene.source_phase = SourcePhase::kSmooth;
  settings.scene.depth_range = {0.0118, 0.0122};
  stage(picture_of(kWidth, kHeight, patches, [](int64_t column, int64_t) { return column; }));
  const auto raw = [&] {
    return psnr(download(backend().memory(), imager().mean(1, Lit::kField).intensity()), patches);
  };
  for (const Side side : {Side::kBehind, Side::kFront}) {
    settings.scene.side = side;
    EXPECT_GT(raw(), 35);
    EXPECT_LT(plain(raw), 22);
  }
}

HOLOSUM_ON_EACH_BACKEND(Sight);

}  // namespace
}  // namespace holosum::test
