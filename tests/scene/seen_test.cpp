// The default focus, and things that are thinner than a texel.
#include "tests/pictures/pictured.hpp"

namespace holosum::test {
namespace {

using Focus = Staged;

/// A white square of this half side, with a larger one of that grey behind it.
Cloud card_before_wall(double half, float grey) {
  Cloud mesh;
  add_square(mesh, half, 1);
  add_square(mesh, 1, -1);
  mesh.colours.assign(4, {1, 1, 1});
  mesh.colours.resize(8, {grey, grey, grey});
  return mesh;
}

Cloud splats_at(Cloud cloud, const std::array<float, 3>& radii) {
  cloud.splats.assign(cloud.size(), {radii, {1, 0, 0, 0}, 1});
  cloud.colours.assign(cloud.size(), {1, 1, 1});
  return cloud;
}

// Half of a ball's outline lies within 1 / sqrt(2) of its radius, and the surface there is as far before its centre.
TEST_P(Focus, LiesOnTheSideOfABallThatIsSeen) {
  Cloud cloud = scattered(100'000, on_sphere);
  for (const auto& [x, y, z] : cloud.positions) cloud.normals.push_back({float(x), float(y), float(z)});
  const auto before_centre = [&] { return (placement().focus - placement().centre(2)) / (placement().size(2) / 2); };
  for (const Side side : {Side::kBehind, Side::kFront}) {
    settings.scene.side = side;
    for (const Cloud& ball : {globe(48), cloud}) {
      stage(ball);
      EXPECT_NEAR(before_centre(), 0.79, 0.04);  // The light from the upper left favours the middle.
    }
    // Without normals, points count by their number.
    stage(splats_at(scattered(20'000, on_sphere), {0.02F, 0.02F, 0.02F}));
    EXPECT_NEAR(before_centre(), 0.45, 0.1);
  }
}

TEST_P(Focus, IsWhereMostOfTheVisibleLightIsInEveryFrame) {
  stage(card_before_wall(0.8, 1));  // It hides 64% of the wall.
  EXPECT_NEAR(placement().focus, placement().max[2], 1e-8);
  settings.scene.hide = false;
  EXPECT_NEAR(placement().focus, placement().min[2], 1e-8);
  settings.scene.hide = true;
  stage(card_before_wall(0.4, 1));
  EXPECT_NEAR(placement().focus, placement().min[2], 1e-8);
  settings.scene.fill = 4;  // The card now fills the picture.
  settings.scene.depth_scale = 0.1;
  EXPECT_NEAR(placement().focus, placement().max[2], 1e-8);
  settings.scene = {};
  stage(card_before_wall(0.4, 0.2F));
  EXPECT_NEAR(placement().focus, placement().max[2], 1e-8);

  stage(globe(24));
  const double late = pipeline().placement(3).focus;
  EXPECT_EQ(pipeline().placement(0).focus, late);
}

TEST_P(Focus, IsAFlatPicturesOwnDistance) {
  stage(picture_of(8, 8, [](int64_t column, int64_t) { return column / 8.0; }));
  settings.scene.rotate = {0, kPi, 0};
  EXPECT_EQ(placement().focus, -0.2);
}

HOLOSUM_ON_EACH_BACKEND(Focus);

class Thin : public Pictured {
 protected:
  Thin() { settings.scene.fill = 0.8; }

  /// Expects light all along the middle half of a line through the centre, and next to none away from it.
  void expect_line(const std::vector<float>& image, bool upright, double slope = 0) const {
    const int64_t length = upright ? kHeight : kWidth, breadth = upright ? kWidth : kHeight;
    std::vector<double> along(4);
    double on = 0, all = 0;
    for (int64_t i = 0; i < kWidth * kHeight; ++i) {
      const int64_t place = upright ? i / kWidth : i % kWidth, aside = upright ? i % kWidth : i / kWidth;
      all += image[i];
      if (std::abs(aside - 0.5 * (breadth - 1) + slope * (place - 0.5 * (length - 1))) > 4) continue;
      on += image[i];
      if (4 * place >= length && 4 * place < 3 * length) along[8 * place / length - 2] += image[i];
    }
    EXPECT_GT(on, 0.8 * all);
    EXPECT_GT(std::ranges::min(along), 0.3 * std::ranges::max(along));
  }

  void expect_lines(const Cloud& cloud, bool upright = false, double slope = 0) {
    stage(cloud);
    std::vector<float> target;
    for (const Seen& seen : sight()) target.push_back(seen.light);
    expect_line(target, upright, slope);
    expect_line(download(backend().memory(), imager().mean(1, Lit::kField).intensity()), upright, slope);
  }
};

double white(int64_t /*column*/, int64_t /*row*/) { return 1; }

Cloud ribbon(double height, double depth) {
  Cloud mesh;
  add_square(mesh, 1, 0);
  for (Cloud::Position& at : mesh.positions) at = {at[0], height * at[1], depth * at[1]};
  return mesh;
}

TEST_P(Thin, APictureIsALineOfLight) {
  expect_lines(picture_of(400, 1, white));
  expect_line(image(), false);
  expect_lines(picture_of(2, 900, white), true);

  Cloud on_glass = picture_of(400, 1, white);  // The rest of it is transparent.
  on_glass.picture_size = {400, 201};
  expect_lines(on_glass);

  settings.scene.rotate = {0, 0, 0.2};
  expect_lines(picture_of(900, 1, white), false, std::tan(0.2));
}

TEST_P(Thin, SoAreARibbonAndASheetSeenEdgeOn) {
  for (const SourcePhase phase : {SourcePhase::kRandom, SourcePhase::kSmooth}) {
    settings.scene.source_phase = phase;
    expect_lines(ribbon(1e-3, 0));
    expect_lines(ribbon(0, 0.1));
  }
}

TEST_P(Thin, SoIsARowOfSplats) {
  const Cloud row = scattered(200, [](double u, double, double) { return Cloud::Position{u, 0, 0}; });
  expect_lines(splats_at(row, {0.1F, 1e-7F, 1e-7F}));
  expect_lines(splats_at(row, {0.1F, 0, 0.05F}));
}

HOLOSUM_ON_EACH_BACKEND(Thin);

}  // namespace
}  // namespace holosum::test
