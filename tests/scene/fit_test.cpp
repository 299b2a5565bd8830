#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

constexpr double kWidth = 1920 * 8e-6, kHeight = 1080 * 8e-6;
constexpr double kNanometres = 5e-9;

using Fitting = Staged;

TEST_P(Fitting, AModelFillsTheHeightOrTheWidth) {
  stage(cloud_of({{10, 20, 30}, {11, 22, 34}}));
  const Placement tall = placement();
  EXPECT_EQ(tall.kind, Placement::Kind::kModel);
  EXPECT_NEAR(tall.size(1), 0.8 * kHeight, kNanometres);
  EXPECT_NEAR(tall.size(0), 0.4 * kHeight, kNanometres);
  EXPECT_NEAR(tall.size(2), 1.6 * kHeight, kNanometres);
  EXPECT_NEAR(tall.centre(0), 0, kNanometres);
  EXPECT_NEAR(tall.centre(2), -0.2, kNanometres);
  EXPECT_THAT(describe(tall),
              AllOf(HasSubstr("model"), HasSubstr("6.91 mm high"), HasSubstr("193 mm to 207 mm behind")));

  stage(cloud_of({{0, 0, 0}, {5, 1, 0}}));
  EXPECT_NEAR(placement().size(0), 0.8 * kWidth, kNanometres);
}

TEST_P(Fitting, ItsFrontFacesTheViewerOnEitherSide) {
  stage(cloud_of({{0, 0, 0}, {1, 1, 1}}));
  settings.scene.distance = 0.1;
  for (const Side side : {Side::kBehind, Side::kFront}) {
    settings.scene.side = side;
    const auto placed = sources();
    EXPECT_GT(placed[1].x, placed[0].x);
    EXPECT_GT(placed[1].z, placed[0].z);
    EXPECT_NEAR(placed[0].z + placed[1].z, side == Side::kFront ? 0.2 : -0.2, kNanometres);
  }
}

TEST_P(Fitting, FillOffsetAndDepthScale) {
  stage(cloud_of({{0, 0, 0}, {1, 1, 1}}));
  settings.scene.fill = 0.5;
  settings.scene.offset = {1e-3, -2e-3};
  settings.scene.depth_scale = 3;
  const Placement placed = placement();
  EXPECT_NEAR(placed.size(1), 0.5 * kHeight, kNanometres);
  EXPECT_NEAR(placed.size(2), 1.5 * kHeight, kNanometres);
  EXPECT_NEAR(placed.centre(0), 1e-3, kNanometres);
  EXPECT_NEAR(placed.centre(1), -2e-3, kNanometres);
}

TEST_P(Fitting, EachUpAxisEndsUpAsY) {
  const std::pair<UpAxis, Cloud::Position> cases[] = {{UpAxis::kX, {1, 0, 0}}, {UpAxis::kMinusX, {-1, 0, 0}},
                                                      {UpAxis::kY, {0, 1, 0}}, {UpAxis::kMinusY, {0, -1, 0}},
                                                      {UpAxis::kZ, {0, 0, 1}}, {UpAxis::kMinusZ, {0, 0, -1}}};
  for (const auto& [up, top] : cases) {
    stage(cloud_of({{0, 0, 0}, top}));
    settings.scene.up = up;
    EXPECT_NEAR(sources()[1].y, 0.4 * kHeight, kNanometres);
  }
}

TEST_P(Fitting, TurnsAboutXThenYThenZ) {
  stage(cloud_of({{0, 0, 0}, {0, 1, 0}}));
  settings.scene.rotate = {90 * kDegree, 90 * kDegree, 0};  // y goes to z, and then to x.
  EXPECT_NEAR(sources()[1].x, 0.4 * kWidth, kNanometres);
  settings.scene.rotate[2] = -90 * kDegree;
  EXPECT_NEAR(sources()[1].y, -0.4 * kHeight, kNanometres);
}

TEST_P(Fitting, ASteadyModelKeepsItsScaleAsItTurns) {
  stage(cloud_of({{0, 0, -4}, {1, 1, 4}, {1, 0, 0}}));
  settings.scene.steady = true;
  const double scale = placement().metres_per_unit;
  for (const double degrees : {30.0, 90.0, 200.0}) {
    settings.scene.rotate = {degrees * kDegree, 0, 0};
    EXPECT_NEAR(placement().metres_per_unit / scale, 1, 1e-6);
    EXPECT_LE(placement().max[1], 0.4 * kHeight + kNanometres);
  }
}

TEST_P(Fitting, AScaleReplacesTheFit) {
  stage(cloud_of({{0.1, 0.2, 0.3}, {-0.3, 0.1, 1}}));
  settings.scene.scale = {{0.01, 0.02, 0.03}};
  settings.scene.side = Side::kFront;
  const Source placed = sources()[0];
  EXPECT_NEAR(placed.x, 1e-3, kNanometres);
  EXPECT_NEAR(placed.y, 4e-3, kNanometres);
  EXPECT_NEAR(placed.z, 0.209, kNanometres);
}

TEST_P(Fitting, GeoreferencedCoordinatesKeepTheirPrecision) {
  stage(cloud_of({{665171.000, 5648340.000, 233}, {665171.001, 5648340.003, 233}, {665171.004, 5648340.004, 233}}));
  const Source middle = sources()[1];
  EXPECT_NEAR(middle.x, -0.2 * kHeight, 1e-8);
  EXPECT_NEAR(middle.y, 0.2 * kHeight, 1e-8);
}

TEST_P(Fitting, FarOutliersAreCountedAndLeftOut) {
  Cloud scan = scattered(3000, on_sphere);
  scan.positions.insert(scan.positions.end(), {{1e4, 0, 0}, {0, -50, 0}, {0, 0, 1e300}});
  stage(scan);
  EXPECT_EQ(placement().outside, 3);
  EXPECT_NEAR(placement().size(1), 0.8 * kHeight, kNanometres);
  EXPECT_EQ(sources().back().amplitude, 0);
  EXPECT_TRUE(std::isfinite(sources().back().z));
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("3 points fell outside")));
}

TEST_P(Fitting, AThinPartIsNoOutlier) {
  Cloud mast = scattered(3000, on_sphere);
  mast.positions.insert(mast.positions.end(), {{0, 1.5, 0}, {0, 2, 0}, {0, 2.5, 0}});
  stage(mast);
  EXPECT_EQ(placement().outside, 0);
}

TEST_P(Fitting, AMeshIsFittedByItsArea) {
  Cloud mesh = globe(20);
  add_square(mesh, 30, -1);     // A floor of four vertices counts.
  add_square(mesh, 0.01, 1e4);  // A far speck does not, nor does a vertex with no face.
  mesh.positions.push_back({0, 45, 0});
  mesh.uvs.clear();
  stage(mesh);
  settings.scene.samples = 5000;
  EXPECT_NEAR(placement().metres_per_unit, 0.8 * kHeight / 60, 1e-9);
  EXPECT_LT(placement().size(2), 1e-3);
}

TEST_P(Fitting, AVeryDeepModelStaysClearOfTheHologram) {
  stage(scattered(500, [](double u, double v, double w) { return Cloud::Position{u, v, 1000 * w}; }));
  const Placement placed = placement();
  EXPECT_NEAR(placed.size(1), 0.8 * kHeight, kNanometres);
  EXPECT_NEAR(placed.max[2], -0.05, 1e-7);
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("deeper than wide")));
}

TEST_P(Fitting, DegenerateCloudsGiveFiniteSourcesThatLightTheHologram) {
  using Position = Cloud::Position;
  const Cloud clouds[] = {
      cloud_of({{3, 4, 5}}),
      scattered(100, [](double, double, double) { return Position{7, 7, 7}; }),
      scattered(100, [](double u, double, double) { return Position{u, 0, 0}; }),
      scattered(100, [](double u, double, double) { return Position{1, 2, u}; }),
      scattered(100, [](double u, double v, double) { return Position{u, 0, v}; }),
      scattered(100, [](double u, double v, double) { return Position{1e-200 * u, 1e-200 * v, 0}; }),
      scattered(100, [](double u, double v, double) { return Position{1e308 * u, 1e308 * v, 0}; })};
  for (const Cloud& cloud : clouds) {
    SCOPED_TRACE(&cloud - clouds);
    stage(cloud);
    EXPECT_GT(placement().lit(), 0);
    EXPECT_NEAR(placement().centre(2), -0.2, kNanometres);
    EXPECT_LE(std::abs(placement().focus + 0.2), placement().size(2) / 2 + kNanometres);
    for (const Source& source : sources()) {
      ASSERT_TRUE(std::abs(source.x) < kWidth / 2 && std::abs(source.y) < kHeight / 2 && source.z < -0.1);
      ASSERT_TRUE(std::isfinite(source.amplitude));
    }
  }
}

TEST_P(Fitting, AMeshWithNoAreaIsItsVertices) {
  Cloud line = cloud_of({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}});
  line.triangles = {{0, 1, 2}};
  stage(line);
  EXPECT_EQ(placement().lit(), 3);
}

HOLOSUM_ON_EACH_BACKEND(Fitting);

}  // namespace
}  // namespace holosum::test
