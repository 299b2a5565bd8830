#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

Cloud source_list() {
  Cloud list = cloud_of({{1.1, -2.2, -100.123456789}, {1.1, -2.2, -200}, {500, 0, 50}});
  list.amplitudes = {0.5F, 2, 3};
  list.phases = {0.25F, -1, 3};
  return list;
}

using Physical = Staged;

TEST_P(Physical, SourcesAreNeverAltered) {
  Cloud list = source_list();
  for (Cloud::Position& position : list.positions) position = {position[0] / 1e3, position[1] / 1e3, position[2] / 1e3};
  list.colours.assign(3, {0.5F, 0.5F, 0.5F});
  list.normals.assign(3, {1, 0, 0});
  stage(list);
  settings.scene = {.units = Units::kMetre, .distance = 1, .up = UpAxis::kZ, .rotate = {1, 2, 3}, .offset = {1e-3, 0}};
  const auto summed = sources(0, 5);
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_THAT(list.positions[i], ElementsAre(summed[i].x, summed[i].y, summed[i].z));
    EXPECT_EQ(summed[i].amplitude, list.amplitudes[i]);
    EXPECT_EQ(summed[i].phase, list.phases[i]);
  }
  EXPECT_EQ(placement().missing, 1);
  EXPECT_THAT(describe(placement()), AllOf(HasSubstr("Physical"), HasSubstr("200 mm behind the hologram to 50 mm in")));
}

TEST_P(Physical, TheSettingOverridesTheHeadersUnit) {
  Cloud points = cloud_of({{1, 0, -100}});
  points.metres_per_unit = 1e-3;
  stage(points);
  EXPECT_DOUBLE_EQ(sources()[0].z, -0.1);
  settings.scene.units = Units::kCentimetre;
  EXPECT_DOUBLE_EQ(sources()[0].z, -1);
  settings.scene.units = Units::kModel;
  EXPECT_DOUBLE_EQ(sources()[0].z, -0.2);
}

TEST_P(Physical, ASourceListNeedsAUnit) {
  stage(source_list());
  EXPECT_THAT([&] { placement(); }, refused_with("--units"));
  settings.scene.units = Units::kModel;
  EXPECT_THAT([&] { placement(); }, refused_with("list of sources"));
}

TEST_P(Physical, AmplitudeIsTheRootOfLinearLight) {
  Cloud points = cloud_of({{0, 0, -0.1}, {0, 0, -0.2}});
  points.metres_per_unit = 1;
  stage(points);
  EXPECT_EQ(sources()[0].amplitude, 1);

  points.colours = {{0.5F, 0.5F, 0.5F}, {1, 0.5F, 0}};
  stage(points);
  EXPECT_NEAR(sources()[0].amplitude, std::sqrt(0.21404), 1e-5);
  const double luminance = 0.2126 + 0.7152 * 0.21404;
  EXPECT_NEAR(sources()[1].amplitude, std::sqrt(luminance), 1e-5);

  settings.hologram.wavelengths = {450e-9, 1064e-9, 638e-9, 520e-9};
  EXPECT_EQ(sources(0)[1].amplitude, 0);
  EXPECT_NEAR(sources(1)[1].amplitude, std::sqrt(luminance), 1e-5);
  EXPECT_NEAR(sources(2)[1].amplitude, 1, 1e-5);
  EXPECT_NEAR(sources(3)[1].amplitude, std::sqrt(0.21404), 1e-5);
}

TEST_P(Physical, AWavelengthColumnSendsEachSourceToItsChannel) {
  Cloud list = source_list();
  list.metres_per_unit = 1e-3;
  list.wavelengths = {450e-9F, 1550e-9F, 450e-9F};
  stage(list);
  EXPECT_THAT(scene->wavelengths(), ElementsAre(1550e-9, 450e-9));
  EXPECT_THAT([&] { placement(); }, refused_with("--wavelength 1550nm,450nm"));

  settings.hologram.wavelengths = {450e-9, 1550e-9};
  const auto amplitude = [](float value) { return Field(&Source::amplitude, value); };
  EXPECT_THAT(sources(0), ElementsAre(amplitude(0.5F), amplitude(0), amplitude(3)));
  EXPECT_THAT(sources(1), ElementsAre(amplitude(0), amplitude(2), amplitude(0)));
}

TEST_P(Physical, PhasesAreUniformAndFollowTheSeedTheFrameAndTheIndex) {
  const auto place = [](double u, double v, double w) { return Cloud::Position{u, v, w - 100}; };
  settings.scene.units = Units::kMillimetre;
  stage(scattered(4000, place));
  const auto first = sources();
  const auto coherence = [&](const std::vector<Source>& other) {
    Complex sum{};
    for (size_t i = 0; i < other.size(); ++i) sum = sum + phasor((first[i].phase - other[i].phase) / kTwoPi);
    return std::sqrt(intensity(sum)) / other.size();
  };
  EXPECT_LT(coherence(std::vector<Source>(4000)), 0.05);
  EXPECT_LT(coherence(sources(0, 1)), 0.05);
  settings.scene.seed = 1;
  EXPECT_LT(coherence(sources()), 0.05);
  settings.scene.seed = 0;
  stage(scattered(100, place));
  EXPECT_NEAR(coherence(sources()), 1, 1e-5);
}

TEST_P(Physical, DarknessIsAnErrorThatSaysWhy) {
  Cloud points = cloud_of({{665171, 5648340, 233}});
  stage(points);
  settings.scene.units = Units::kMetre;
  EXPECT_THAT([&] { field(); }, refused_with("scene.ply: nothing would light the hologram, because no source's foot"));
  EXPECT_THAT(pipeline().preview(10), ElementsAre(Field(&PreviewPoint::state, PointState::kMissing)));

  settings.scene = {.offset = {0.1, 0}};
  EXPECT_THAT([&] { field(); }, refused_with("--offset"));

  points.colours = {{0, 0, 1}};
  stage(points);
  settings = {.hologram = {.wavelengths = {638e-9, 520e-9}}};
  EXPECT_THAT([&] { field(); }, refused_with("black at these wavelengths"));
}

HOLOSUM_ON_EACH_BACKEND(Physical);

TEST(Scene, RefusesArraysThatDoNotFit) {
  EXPECT_THAT([] { Scene{Cloud{}}; }, refused_with("no points"));
  Cloud list = source_list();
  list.phases.pop_back();
  EXPECT_THAT([&] { Scene{list}; }, refused_with("3 points but 2 phases"));
}

}  // namespace
}  // namespace holosum::test
