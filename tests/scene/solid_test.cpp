// A model is made to look solid: sampled, shaded, hidden and compensated.
#include <algorithm>

#include "core/backends/open.hpp"
#include "tests/scene/staged.hpp"
#include "tests/support/footprint.hpp"

namespace holosum::test {
namespace {

using testing::ElementsAre;

/// Among the sources that `within` picks.
double lit_share(const std::vector<Source>& sources, const std::function<bool(const Source&)>& within) {
  const auto lit = std::ranges::count_if(sources, [&](const Source& s) { return within(s) && s.amplitude > 0; });
  return static_cast<double>(lit) / std::ranges::count_if(sources, within);
}

/// The sum of |U|^2 over the hologram, by the definition of the band limit.
double power(const Source& source, const Sum& sum) {
  const Cone cone = light_cone(sum.grid, sum.wavelength, sum.band_limit);
  double across = 0, down = 0;
  for (int i = 0; i < sum.grid.width; ++i) {
    across += square(footprint_weight(sum.grid.x(i) - source.x, std::abs(source.z) * cone.tan_x));
  }
  for (int j = 0; j < sum.grid.height; ++j) {
    down += square(footprint_weight(sum.grid.y(j) - source.y, std::abs(source.z) * cone.tan_y));
  }
  return square(source.amplitude / source.z) * across * down;
}

class Solid : public Staged {
 protected:
  static constexpr double kRadius = 0.4 * 1080 * 8e-6;

  /// Of a single view, and of a lattice of them.
  std::array<std::vector<Source>, 2> middle_views() {
    settings.scene.views = 1;
    const std::vector<Source> alone = sources();
    settings.scene.views = 9;
    return {alone, sources_in_view(4, 4)};
  }

  void expect_only_the_front_of_a_sphere(double most_leak) {
    for (const auto& placed : middle_views()) {
      EXPECT_LT(lit_share(placed, [](const Source& s) { return s.z < -0.2 - 0.2 * kRadius; }), most_leak);
      EXPECT_GT(lit_share(placed, [](const Source& s) { return s.z > -0.2 + 0.3 * kRadius; }), 0.995);
    }
  }
};

TEST_P(Solid, NeighbourDistancesAreExact) {
  for (const auto shape : {in_cube, on_sphere, in_clump}) {
    for (const int count : {9, 17, 3001}) {
      stage(scattered(count, shape));
      placement();
      const auto& points = scene->cloud().positions;
      const auto eighth = [&](int i) {
        std::vector<double> distances;
        for (const auto& [x, y, z] : points) {
          distances.push_back(std::hypot(x - points[i][0], y - points[i][1], z - points[i][2]));
        }
        std::ranges::nth_element(distances, distances.begin() + 8);
        return distances[8];
      };
      const std::vector<float>& spacing = *scene->spacing();
      const auto widest = static_cast<int>(std::ranges::max_element(spacing) - spacing.begin());
      const double unit = eighth(widest) / spacing[widest];
      for (int i = count - 1; i >= 0; i -= 1 + count / 400) {
        ASSERT_NEAR(spacing[i] * unit, eighth(i), 1e-5 * eighth(i) + 1e-7) << i << " of " << count;
      }
    }
  }
}

TEST_P(Solid, EveryBackEndMeasuresTheSameDistances) {
  stage(scattered(40000, in_clump));
  placement();
  const auto cpu = open_cpu(1);
  Pipeline other(*cpu);
  other.set_scene(std::make_shared<const Scene>(scene->cloud()));
  other.placement();
  EXPECT_TRUE(*other.scene()->spacing() == *scene->spacing());
}

TEST_P(Solid, ARawCloudHidesItsBack) {
  stage(scattered(50000, on_sphere));
  expect_only_the_front_of_a_sphere(0.02);
  settings.scene.rotate = {1, 2, 3};
  expect_only_the_front_of_a_sphere(0.02);
  settings.scene.hide = false;
  EXPECT_EQ(placement().lit(), 50000);
}

TEST_P(Solid, AMeshHidesItsBack) {
  stage(globe(40));
  settings.scene.samples = 50000;
  expect_only_the_front_of_a_sphere(0.02);
}

TEST_P(Solid, ASparseSurfaceHidesADenseOneAndOnlyWhereItCoversIt) {
  Cloud cloud = scattered(40000, [](double u, double v, double) { return Cloud::Position{u, v, 0}; });
  const Cloud screen = scattered(1000, [](double u, double v, double) { return Cloud::Position{(u - 1) / 2, v, 2}; });
  cloud.positions.insert(cloud.positions.end(), screen.positions.begin(), screen.positions.end());
  stage(cloud);
  for (const auto& placed : middle_views()) {
    EXPECT_LT(lit_share(placed, [](const Source& s) { return s.z < -0.2 && s.x < -0.1 * kRadius; }), 0.08);
    EXPECT_EQ(lit_share(placed, [](const Source& s) { return s.z > -0.2 || s.x > 0.2 * kRadius; }), 1);
  }
}

TEST_P(Solid, DepthScaleDoesNotChangeWhatIsHidden) {
  stage(scattered(5000, on_sphere));
  const int64_t hidden = placement().hidden;
  for (const double scale : {0.0, 10.0}) {
    settings.scene.depth_scale = scale;
    EXPECT_EQ(placement().hidden, hidden);
  }
}

TEST_P(Solid, APicturesPixelsHideNothing) {
  Cloud picture = scattered(5000, in_cube);
  picture.from_picture = true;
  picture.positions.push_back({0, 0, 20});
  stage(picture);
  EXPECT_EQ(placement().lit(), 5001);
}

TEST_P(Solid, SamplesAreSpreadByArea) {
  Cloud mesh;
  add_square(mesh, 1, 0);
  add_square(mesh, 0.5, 1);
  stage(mesh);
  turn_lighting_off();
  settings.scene.samples = 10000;
  std::array<int, 16> cells{};
  for (const Source& s : sources()) {
    if (s.z < -0.2)
      ++cells.at(static_cast<int>(2 + 1.9999 * s.x / kRadius) * 4 + static_cast<int>(2 + 1.9999 * s.y / kRadius));
  }
  for (const int count : cells) EXPECT_NEAR(count, 8000 / 16.0, 10);  // Random samples would vary by 22.

  settings.scene.surface = false;
  EXPECT_EQ(placement().points, 8);
}

TEST_P(Solid, ThinTrianglesLeaveNoGaps) {
  Cloud fan = cloud_of({{-1, -1, 0}});
  for (uint32_t i = 0; i <= 20; ++i) fan.positions.push_back({0.1 * i - 1, 1, 0});
  for (uint32_t i = 1; i <= 20; ++i) fan.triangles.push_back({i, i + 1, 0});
  const auto behind = static_cast<uint32_t>(fan.size());
  fan.positions.insert(fan.positions.end(), {{-1, -1, -1}, {-1, 1, -1}, {1, 1, -1}});
  fan.triangles.push_back({behind, behind + 1, behind + 2});
  stage(fan);
  settings.scene.samples = 100000;
  for (const auto& placed : middle_views())
    EXPECT_LT(lit_share(placed, [](const Source& s) { return s.z < -0.2; }), 0.002);
}

TEST_P(Solid, TheNumberOfSamplesSuitsTheHologram) {
  Cloud mesh;
  add_square(mesh, 1, 0);
  stage(mesh);
  settings.hologram.size = {512, 512};
  const double spots = square(0.8 * 512 * 8e-6 / (532e-9 * 0.2 / (512 * 8e-6)));
  EXPECT_NEAR(placement().points / spots, 0.5, 0.1);
  settings.scene.distance = 0.1;
  EXPECT_NEAR(placement().points / (4 * spots), 0.5, 0.1);
}

TEST_P(Solid, EachFrameHasNewSamplesOfTheSameFit) {
  stage(globe(10));
  settings.scene.samples = 2000;
  const auto first = sources(0, 0), second = sources(0, 1), again = sources(0, 0);
  int moved = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    moved += first[i].x != second[i].x;
    ASSERT_EQ(first[i].x, again[i].x);
  }
  EXPECT_GT(moved, 1990);
  EXPECT_EQ(pipeline().placement(1).metres_per_unit, placement().metres_per_unit);
}

TEST_P(Solid, ColourIsVertexTimesMaterialTimesTexture) {
  Cloud mesh;
  add_square(mesh, 1, 0);
  mesh.colours.assign(4, {1, 1, 0.5F});
  mesh.triangle_materials = {1, 1};
  mesh.materials = {{}, {.colour = {0.5F, 1, 1}, .texture = 1}};
  mesh.textures = {{.width = 1, .height = 1, .samples = {0}},
                   {.width = 2, .height = 2, .channels = 3, .samples = {255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0}}};
  stage(mesh);
  turn_lighting_off();
  settings.scene.samples = 500;
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  const double half = std::sqrt(0.21404);
  for (const Source& s : sources(0)) ASSERT_NEAR(s.amplitude, s.x < 0 && s.y > 0 ? half : 0, 1e-5);
  for (const Source& s : sources(1)) ASSERT_NEAR(s.amplitude, s.x > 0 && s.y > 0 ? 1 : 0, 1e-5);
  for (const Source& s : sources(2)) ASSERT_NEAR(s.amplitude, s.x < 0 && s.y < 0 ? half : 0, 1e-5);
}

TEST_P(Solid, ShadingIsForeshorteningTimesLambertOnEitherSide) {
  Cloud points = cloud_of({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {4, 0, 0}});
  points.normals = {{0, 0, 2}, {0, 0, -1}, {-0.36F, 0.48F, 0.8F}, {0.96F, 0, 0.28F}, {0, 0, 0}};
  stage(points);
  settings.scene.compensate = false;
  const auto lit = [](double intensity) {
    return testing::Field(&Source::amplitude, testing::FloatNear(std::sqrt(intensity), 1e-5));
  };
  EXPECT_THAT(sources(), ElementsAre(lit(0.82), lit(0.82), lit(0.8), lit(0.028), lit(1)));
  settings.scene.shade = false;
  EXPECT_THAT(sources(), testing::Each(lit(1)));
}

TEST_P(Solid, AMeshIsShadedByItsFacesAsItTurns) {
  Cloud mesh;
  add_square(mesh, 1, 0);
  stage(mesh);
  settings.scene.compensate = false;
  settings.scene.samples = 300;
  settings.scene.rotate = {0, -60 * kDegree, 0};
  const double lambert = 0.36 * std::sin(60 * kDegree) + 0.8 * 0.5;
  for (const Source& s : sources()) ASSERT_NEAR(square(s.amplitude), 0.5 * (0.1 + 0.9 * lambert), 1e-5);
}

TEST_P(Solid, CompensationGivesEverySourceAndColourTheSamePower) {
  stage(scattered(200, in_cube));
  settings.scene.hide = false;
  settings.scene.fill = 1;
  settings.scene.depth_scale = 30;
  settings.hologram.wavelengths = {638e-9, 450e-9};
  const double centred = power({0, 0, -0.2, 1, 0}, pipeline().modulation().sum(0));
  for (int channel = 0; channel < 2; ++channel) {
    for (const Source& source : sources(channel)) {
      ASSERT_NEAR(power(source, pipeline().modulation().sum(channel)) / centred, 1, 1e-3);
    }
  }
}

TEST_P(Solid, TheGainIsCappedAndSourcesThatMissAreDropped) {
  stage(scattered(2000, [](double u, double v, double) { return Cloud::Position{u, v, 0}; }));
  settings.scene.fill = 4;
  const auto placed = sources();
  EXPECT_NEAR(std::ranges::max(placed, {}, &Source::amplitude).amplitude, 4, 1e-4);
  const double reach = 0.2 * std::tan(std::asin(532e-9 / 16e-6));
  const auto misses = [&](const Source& s) {
    return std::abs(s.x) > 7.68e-3 + reach || std::abs(s.y) > 4.32e-3 + reach;
  };
  EXPECT_EQ(placement().missing, std::ranges::count_if(placed, misses));
  EXPECT_EQ(lit_share(placed, misses), 0);
  EXPECT_EQ(lit_share(placed, std::not_fn(misses)), 1);
}

TEST_P(Solid, ThePreviewShowsTheSources) {
  Cloud ball = scattered(3000, on_sphere);
  ball.colours.assign(3000, {1, 0.6F, 0});
  stage(ball);
  const auto all = pipeline().preview(1'000'000);
  const auto placed = middle_views().front();
  ASSERT_EQ(all.size(), 3000);
  for (size_t i = 0; i < all.size(); ++i) {
    ASSERT_EQ(all[i].z, static_cast<float>(placed[i].z));
    ASSERT_EQ(all[i].state, placed[i].amplitude > 0 ? PointState::kLit : PointState::kHidden);
    ASSERT_THAT((std::array{all[i].r, all[i].g, all[i].b}), ElementsAre(255, 153, 0));
  }
  EXPECT_EQ(pipeline().preview(100).size(), 100);
}

HOLOSUM_ON_EACH_BACKEND(Solid);

}  // namespace
}  // namespace holosum::test
