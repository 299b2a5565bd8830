// What an eye sees from the side, measured on the hologram with no code of the reconstructor's.
#include <complex>

#include "core/scene/space.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

using Wide = std::complex<double>;

constexpr double kMillimetre = 1e-3, kWall = -2e-3, kSide = 0.1495;  // The tangent of 8.5 degrees.

/// A rectangle from one corner along two edges, in one grey.
void add_panel(Cloud& mesh, const dvec3& corner, const dvec3& across, const dvec3& up, float grey) {
  const auto first = static_cast<uint32_t>(mesh.size());
  for (const dvec3& at : {corner, corner + across, corner + across + up, corner + up}) {
    mesh.positions.push_back({at.x, at.y, at.z});
    mesh.colours.push_back({grey, grey, grey});
  }
  mesh.triangles.insert(mesh.triangles.end(), {{first, first + 1, first + 2}, {first, first + 2, first + 3}});
}

/// In millimetres: a black card 1 mm before a white wall. From 8.5 degrees to the right, it covers the wall from
/// x = -0.35 to 0.05, and not from -0.2 to 0.2.
Cloud card_and_wall() {
  Cloud mesh;
  add_panel(mesh, {-0.45, -0.1, 0}, {0.9, 0, 0}, {0, 0.2, 0}, 1);
  add_panel(mesh, {-0.2, -0.17, 1}, {0.4, 0, 0}, {0, 0.34, 0}, 0);
  return mesh;
}

class Parallax : public Staged {
 protected:
  Parallax() {
    settings.hologram.size = {1536, 384};
    settings.hologram.pitch = {1e-6, 1e-6};
    settings.scene.scale = {kMillimetre, kMillimetre, kMillimetre};
    settings.scene.distance = -kWall;
    settings.scene.compensate = false;
    settings.scene.samples = 60'000;
  }

  /// The mean intensity along rays of this slope through a strip of the plane at `z`, from x = `left` to `right` mm.
  /// Each is what a pupil of 40 um on the hologram collects from one point.
  double seen(const std::vector<Complex>& light, double slope, double left, double right, double z = kWall) {
    constexpr int kPoints = 100, kRadius = 40;
    const Grid grid = pipeline().modulation().grid;
    double total = 0;
    for (int i = 0; i < kPoints; ++i) {
      const double x = kMillimetre * std::lerp(left, right, (i + 0.5) / kPoints),
                   y = 0.7e-4 * (2 * fraction_of_turn(i * std::numbers::phi));
      const int64_t column = std::llround(grid.column(x - slope * z)), row = std::llround(grid.row(y));
      Wide sum;
      for (int64_t j = row - kRadius; j <= row + kRadius; ++j) {
        for (int64_t k = column - kRadius; k <= column + kRadius; ++k) {
          const double window = std::max(0.0, 1 - (square(j - row) + square(k - column)) / square<double>(kRadius));
          const double r = std::copysign(std::hypot(grid.x(k) - x, grid.y(j) - y, z), -z);
          const Complex term = light[j * grid.width + k] * phasor(-fraction_of_turn(r / 532e-9));
          sum += square(window) * Wide(term.re, term.im);
        }
      }
      total += std::norm(sum);
    }
    return total / kPoints;
  }

  struct Wall {
    double through = 0, uncovered = 0;
  };

  /// As shares of the open wall's brightness, from the right and from the left. One light's speckle scatters them
  /// by a fifth.
  Wall wall(const std::vector<std::vector<Complex>>& lights, double z = kWall) {
    double open = 0;
    Wall found;
    for (const auto& light : lights) {
      for (const double side : {1, -1}) {
        open += seen(light, side * kSide, side * 0.25, side * 0.4, z);
        found.through += seen(light, side * kSide, side * -0.3, side * -0.21, z);
        found.uncovered += seen(light, side * kSide, side * 0.1, side * 0.19, z);
      }
    }
    return {found.through / open, found.uncovered / open};
  }

  std::vector<std::vector<Complex>> fields() { return {field(0), field(1), field(2)}; }
};

TEST_P(Parallax, ABlackCardHidesWhatEachEyeCannotSee) {
  stage(card_and_wall());
  const Wall found = wall(fields());
  EXPECT_LT(found.through, 0.05);
  EXPECT_GT(found.uncovered, 0.8);
  EXPECT_LT(pipeline().verify(), 1e-3);

  settings.scene.views = 1;
  EXPECT_EQ(pipeline().sum(0).visibility.entries, nullptr);
  const Wall flat = wall(fields());
  EXPECT_GT(flat.through, 0.8);
  EXPECT_LT(flat.uncovered, 0.05);
}

TEST_P(Parallax, SoDoesOneInFrontOfTheHologram) {
  stage(card_and_wall());
  settings.scene.side = Side::kFront;
  const Wall found = wall(fields(), -kWall);
  EXPECT_LT(found.through, 0.05);
  EXPECT_GT(found.uncovered, 0.8);
}

TEST_P(Parallax, SoDoesACloudOfRandomPoints) {
  Cloud cloud = scattered(60'000, [](double u, double v, double w) {
    return w < 0 ? Cloud::Position{0.45 * u, 0.1 * v, 0} : Cloud::Position{0.2 * u, 0.17 * v, 1};
  });
  for (const Cloud::Position& at : cloud.positions) {
    const float grey = at[2] == 0 ? 1 : 0;
    cloud.colours.push_back({grey, grey, grey});
  }
  stage(std::move(cloud));
  const Wall found = wall(fields());
  EXPECT_LT(found.through, 0.05);
  EXPECT_GT(found.uncovered, 0.8);
}

// A relief has nothing behind its steps to uncover.
TEST_P(Parallax, SoDoesARelief) {
  Cloud relief{.from_picture = true, .picture_size = {450, 170}};
  for (int row = 0; row < 170; ++row) {
    for (int column = 0; column < 450; ++column) {
      const bool card = std::abs(column - 224.5) < 100;
      const float grey = card || std::abs(row - 84.5) > 50 ? 0 : 1;
      relief.positions.push_back({column - 224.5, 84.5 - row, card ? 500.0 : 0.0});
      relief.colours.push_back({grey, grey, grey});
    }
  }
  stage(std::move(relief));
  settings.scene.scale = {2e-6, 2e-6, 2e-6};
  for (const bool resample : {true, false}) {
    settings.scene.resample = resample;
    EXPECT_LT(wall(fields()).through, 0.05);
  }
}

TEST_P(Parallax, MoreViewsGiveSharperShadows) {
  stage(card_and_wall());
  double leak = std::numeric_limits<double>::infinity();
  for (const int views : {3, 9, 21}) {
    settings.scene.views = views;
    double own = 0;
    for (const auto& light : fields()) own += seen(light, 0.13, -0.315, -0.295);
    EXPECT_LT(own, leak) << views;
    leak = own;
  }
}

// The side of a box leans just away from the middle view, which would have its unlit inside.
TEST_P(Parallax, ASurfaceThatOnlyASideViewSeesIsLitAsItsOwnAngleHasIt) {
  Cloud box;
  add_panel(box, {0, -0.1, 1}, {0.3, 0, 0}, {0, 0.2, 0}, 1);
  add_panel(box, {0.01, -0.1, 0}, {-0.01, 0, 1}, {0, 0.2, 0}, 1);
  stage(std::move(box));
  double side = 0, front = 0;
  for (const auto& light : fields()) {
    side += seen(light, -kSide, 0.05, 0.11);
    front += seen(light, -kSide, 0.2, 0.4);
  }
  EXPECT_NEAR(side / front, (0.1 + 0.9 * 0.36) / (0.1 + 0.9 * 0.8), 0.17);
}

TEST_P(Parallax, BandsLeaveNoSeamAndRunsRepeat) {
  stage(card_and_wall());
  settings.scene.rotate = {0, 0, 0.3};
  const std::vector<Complex> whole = field();
  settings.band_rows = 80;
  EXPECT_LT(relative_difference(field(), whole), 1.5e-3);
  EXPECT_LT(pipeline().verify(), 1e-3);
  settings.band_rows.reset();
  field(1);
  EXPECT_EQ(field(), whole);
}

TEST_P(Parallax, OptimisedFramesKeepIt) {
  stage(card_and_wall());
  for (const int frames : {1, 3}) {
    settings.hologram.frames = frames;
    std::vector<std::vector<Complex>> lights;
    for (int64_t number = 0; number < 3; ++number) {
      std::vector<Complex>& light = lights.emplace_back();
      for (const uint8_t level : download(backend().memory(), maker().frame(number).bytes()))
        light.push_back(phasor(level / 256.0F));
    }
    ASSERT_EQ(maker().figures().pictures.front().steps.size(), 11);
    const Wall found = wall(lights);
    EXPECT_LT(found.through, 0.05) << frames;
    EXPECT_GT(found.uncovered, 0.8) << frames;
    EXPECT_LT(found.uncovered, 1.5) << frames;
  }
}

HOLOSUM_ON_EACH_BACKEND(Parallax);

}  // namespace
}  // namespace holosum::test
