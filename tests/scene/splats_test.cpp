// Gaussian splats, against a plain rendering that sorts them and blends one over another.
#include <glm/gtc/quaternion.hpp>
#include <numeric>

#include "core/data/colour.hpp"
#include "core/scene/lighting.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

constexpr int64_t kWidth = 192, kHeight = 128;
constexpr double kPitch = 8e-6;

void add_splat(Cloud& cloud, const Cloud::Position& at, const Cloud::Splat& splat, float grey) {
  cloud.positions.push_back(at);
  cloud.splats.push_back(splat);
  cloud.colours.push_back({grey, grey, grey});
}

Cloud::Splat ball(float radius, float opacity) { return {{radius, radius, radius}, {1, 0, 0, 0}, opacity}; }

/// In texels: a striped globe of flat splats, before a tilted streak and behind a bright sheet that cannot be seen.
Cloud striped_globe() {
  Cloud cloud;
  for (const Cloud::Position& on : scattered(2500, on_sphere).positions) {
    const glm::quat turn(vec3(0, 0, 1), vec3(to_vector(on)));
    add_splat(cloud, {40 * on[0], 40 * on[1], 40 * on[2]}, {{2.5, 2, 0.3F}, {turn.w, turn.x, turn.y, turn.z}, 0.9F},
              on[2] < 0 ? 1 : static_cast<float>(0.55 + 0.4 * std::sin(9 * on[0])));
  }
  add_splat(cloud, {0, 0, -45}, {{28, 4, 1}, {0.9689F, 0, 0, 0.2474F}, 0.95F}, 0.9F);
  for (const Cloud::Position& at : scattered(3000, in_cube).positions)
    add_splat(cloud, {70 * at[0], 50 * at[1], 50}, ball(2, 0.002F), 1);
  return cloud;
}

/// Linear light, seen along -z. Each pixel is the mean of four rays.
std::vector<double> blended(const Cloud& cloud) {
  std::vector<int64_t> order(cloud.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t i) { return cloud.positions[i][2]; });
  std::vector<double> rays(4 * kWidth * kHeight);
  for (const int64_t i : order) {
    const auto& [radii, rotation, opacity, excess] = cloud.splats[i];
    if (opacity < 1.0 / 255) continue;
    mat3 axes = glm::mat3_cast(glm::quat(rotation[0], rotation[1], rotation[2], rotation[3]));
    for (int a = 0; a < 3; ++a) axes[a] *= radii[a];
    const glm::mat2 inverse = glm::inverse(glm::mat2(axes * glm::transpose(axes)));
    for (int64_t ray = 0; ray < std::ssize(rays); ++ray) {
      const int64_t column = ray / 4 % kWidth, row = ray / 4 / kWidth;
      const vec2 within = (vec2(ray & 1, ray >> 1 & 1) - 0.5F) / std::numbers::sqrt3_v<float>;  // Gauss's points.
      const vec2 away = vec2(column - 95.5 - cloud.positions[i][0], 63.5 - row - cloud.positions[i][1]) + within;
      if (const float squared = glm::dot(away, inverse * away); squared < 16)
        rays[ray] = std::lerp(rays[ray], cloud.colours[i][0], opacity * std::exp(-0.5 * squared));
    }
  }
  std::vector<double> image(kWidth * kHeight);
  for (size_t ray = 0; ray < rays.size(); ++ray) image[ray / 4] += rays[ray] / 4;
  for (double& level : image) level = linear_light(static_cast<float>(level));
  return image;
}

/// Of amplitude, after the best gain, on pixels that each take in `bin` by `bin` texels.
double psnr(const std::vector<double>& seen, const std::vector<double>& wanted, int64_t bin = 1) {
  std::vector<Pair> binned(seen.size() / square(bin));
  for (int64_t i = 0; i < std::ssize(seen); ++i) {
    Pair& pixel = binned[i / kWidth / bin * (kWidth / bin) + i % kWidth / bin];
    pixel = {pixel[0] + seen[i] / square<double>(bin), pixel[1] + wanted[i] / square<double>(bin)};
  }
  double aa = 0, at = 0, tt = 0;
  for (const auto& [a, t] : binned) aa += a, at += std::sqrt(a * t), tt += t;
  return -10 * std::log10((tt - at * at / aa) / static_cast<double>(binned.size()));
}

class Splats : public Staged {
 protected:
  Splats() {
    settings.hologram.size = {kWidth, kHeight};
    settings.scene.scale = {kPitch, kPitch, kPitch};
    settings.scene.distance = 0.015;
    settings.scene.compensate = false;
  }

  std::vector<double> image(int64_t frames, Lit lit) {
    const auto seen = download(backend().memory(), imager().mean(frames, lit).intensity());
    return {seen.begin(), seen.end()};
  }

  /// The power that the sources behind this z send into one view.
  double power_behind(double z, int column, int row) {
    const std::vector<Source> all = sources_in_view(column, row);
    double power = 0;
    for (const Source& source : all) power += source.z < z ? square(source.amplitude) : 0;
    return power / static_cast<double>(all.size());
  }
};

TEST_P(Splats, LookLikeAPlainAlphaBlendedRendering) {
  stage(striped_globe());
  settings.scene.depth_scale = 0.1;  // All in one depth of focus.
  const std::vector<double> wanted = blended(scene->cloud());
  std::vector<double> target;
  for (const Seen& seen : download(backend().memory(), pipeline().sight(0))) target.push_back(seen.light);
  EXPECT_GT(psnr(target, wanted), 36);  // Splats seen edge on are averaged over a pixel before they blend, not after.
  EXPECT_GT(psnr(image(1, Lit::kFrame), wanted), 27);
  settings.scene.samples = 100'000;
  const double from_samples = psnr(image(12, Lit::kField), wanted, 4);
  EXPECT_GT(from_samples, 25);
  EXPECT_LT(pipeline().verify(), 1e-3);

  settings.scene.surface = false;
  EXPECT_LT(psnr(image(12, Lit::kField), wanted, 4), from_samples - 8);
}

// A small lamp stands behind the middle of a large pane, which the outermost views see past.
TEST_P(Splats, LetThroughWhatTheirOpacityLeavesInEachDirection) {
  settings.hologram.size = {1024, 1024};
  settings.scene.distance = 0.05;
  settings.scene.samples = 200'000;
  for (const float opacity : {0.3F, 0.8F}) {
    Cloud cloud;
    add_splat(cloud, {0, 0, -1500}, ball(2, 0.9F), 1);
    add_splat(cloud, {0, 0, 1500}, ball(25, opacity), 0);
    stage(std::move(cloud));
    settings.scene.hide = false;
    const double bare = power_behind(-0.05, 4, 4);
    settings.scene.hide = true;
    const double aside = power_behind(-0.05, 0, 8);
    EXPECT_NEAR(aside / bare, 1, 0.05);
    EXPECT_NEAR(power_behind(-0.05, 4, 4) / aside, 1 - opacity, 0.03);
    // The next view is 20 texels from the pane's middle.
    EXPECT_NEAR(power_behind(-0.05, 5, 4) / aside, 1 - opacity * std::exp(-0.5 * square(20.0 / 25)), 0.04);
  }
}

// The first degree's middle harmonic is 0.4886 z, and the eye looks along -z.
TEST_P(Splats, AreClampedOnlyAfterTheirHarmonicsAreAdded) {
  Cloud cloud{.harmonic_degree = 1};
  for (const float level : {0.8F, 1.4F, -0.2F}) {
    const float clamped = std::clamp(level, 0.0F, 1.0F), harmonic = (level - 0.8F) / 0.4886025F;
    add_splat(cloud, {50.0 * static_cast<double>(cloud.size() - 1), 0, 0}, ball(5, 0.9F), clamped);
    cloud.splats.back().excess.fill(level - clamped);
    cloud.harmonics.insert(cloud.harmonics.end(), {0, 0, 0, harmonic, harmonic, harmonic, 0, 0, 0});
  }
  stage(std::move(cloud));
  const auto seen = download(backend().memory(), pipeline().sight(0));
  const auto light = [&](int64_t column) { return seen[kHeight / 2 * kWidth + column].light; };
  EXPECT_NEAR(light(96) / light(46), 1, 0.02);
  EXPECT_NEAR(light(146) / light(46), 1, 0.02);
}

// The first degree's last harmonic is -0.4886 x, for a ray from the eye.
TEST_P(Splats, TakeTheirColourFromEachDirection) {
  settings.hologram.pitch = {1e-6, 1e-6};
  settings.hologram.size = {1024, 1024};
  settings.scene.distance = 0.001;
  Cloud cloud;
  add_splat(cloud, {0, 0, 0}, ball(2, 0.5F), 0.5F);
  cloud.harmonic_degree = 1;
  cloud.harmonics = {0, 0, 0, 0, 0, 0, 1, 1, 1};
  stage(std::move(cloud));
  const auto sine = static_cast<float>(std::sin(std::atan(0.8 * std::tan(std::asin(0.266)))));
  const double middle = power_behind(0, 4, 4);
  EXPECT_NEAR(power_behind(0, 8, 4) / middle, linear_light(0.5F + 0.4886F * sine) / linear_light(0.5F), 0.04);
  EXPECT_NEAR(power_behind(0, 0, 4) / middle, linear_light(0.5F - 0.4886F * sine) / linear_light(0.5F), 0.04);
}

TEST_P(Splats, ThatCannotBeSeenAreNotFittedAndAloneAreRefused) {
  settings.scene.scale.reset();
  Cloud cloud;
  add_splat(cloud, {5, 0, 0}, ball(1, 0.001F), 1);
  stage(cloud);
  EXPECT_THAT([&] { placement(); }, refused_with("every splat is transparent"));
  add_splat(cloud, {0, 0, 0}, ball(1, 1), 1);
  stage(cloud);
  EXPECT_NEAR(placement().size(1), 0.8 * kHeight * kPitch, 1e-6);
  EXPECT_NEAR(placement().size(0), placement().size(1), 1e-5);
  EXPECT_EQ(pipeline().recipe().steps(), 10);
}

HOLOSUM_ON_EACH_BACKEND(Splats);

}  // namespace
}  // namespace holosum::test
