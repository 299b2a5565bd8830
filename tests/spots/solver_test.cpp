// Frames for lists of spots, judged by the formula in double.
#include <fmt/format.h>

#include "core/io/read/load.hpp"
#include "tests/spots/lens_bench.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using Spots = LensBench;

TEST_P(Spots, OfEachGeneratedArrayAreEvenAndAsReported) {
  for (const auto& [kind, efficiency] :
       {std::pair{"square", 0.92}, {"triangular", 0.91}, {"honeycomb", 0.88}, {"ring", 0.78}}) {
    SCOPED_TRACE(kind);
    const Cloud cloud = load_cloud({.scene = std::string("array:") + kind});
    for (const Cloud::Position& spot : cloud.positions) {
      double nearest = 1;
      for (const Cloud::Position& other : cloud.positions) {
        if (&other != &spot) nearest = std::min(nearest, std::hypot(other[0] - spot[0], other[1] - spot[1]));
      }
      ASSERT_NEAR(nearest, 100e-6, 1e-12);
    }
    stage(cloud);
    const SpotScore score = true_score();
    EXPECT_GT(score.uniformity, 0.998);
    EXPECT_GT(score.efficiency, efficiency);
    EXPECT_NEAR(maker().figures().spots.front()->uniformity, score.uniformity, 1e-4);
    EXPECT_NEAR(maker().figures().spots.front()->efficiency, score.efficiency, 1e-4);
    EXPECT_THAT(maker().notes(), IsEmpty());
  }
}

TEST_P(Spots, InDepthGetUnequalSharesByEitherEngine) {
  std::vector<Cloud::Position> positions = square_array(8, 150e-6);
  std::vector<float> amplitudes;
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i][0] += 50e-6 * random_unit(1, i);
    positions[i][2] = 0.02 * (random_unit(2, i) - 0.5);
    amplitudes.push_back(i == 5 ? 0 : std::pow(10.0F, -random_unit(3, i)));
  }
  stage_spots(positions, amplitudes);
  for (const Engine engine : {Engine::kDirect, Engine::kEnvelope}) {
    settings.engine.engine = engine;
    EXPECT_GT(true_score().uniformity, 0.99);
    EXPECT_GT(true_score().efficiency, 0.85);
    const SpotFigures figures = maker().spot_figures()[0];
    for (size_t i = 0; const Wave value : at_spots(light_of(maker().frame().to_host()))) {
      EXPECT_LT(std::abs(wave_of(figures.values[i]) - value), 1e-4) << i;
      ++i;
    }
  }
}

TEST_P(Spots, AreEvenThroughEveryEncodingAndCalibration) {
  stage_spots(square_array(3));
  const Settings plain = settings;
  const auto expect_even = [&](const char* what, double uniformity) {
    settings.reconstruction.oversample = 2;
    settings.reconstruction.field_of_view = {kWidth * 2e-6, kWidth * 2e-6};
    settings.reconstruction.look_at = {0.401e-3, 0.299e-3};  // The middle spot is then on a pixel.
    if (settings.encoding.lens) settings.reconstruction.focus = {-0.01 / *settings.encoding.lens};
    const std::vector<float> image = download(backend().memory(), imager().mean().intensity());
    std::vector<double> peaks(9);
    for (int i = 0; i < 9; ++i) peaks[i] = image[(248 + 100 * (i / 3 - 1)) * 2 * kWidth + 248 + 100 * (i % 3 - 1)];
    EXPECT_GT(uniformity_of(peaks), uniformity) << what;
    EXPECT_NEAR(9 * peaks[4], maker().figures().spots.front()->efficiency, 0.01) << what;
    settings = plain;
  };
  settings.calibration = {.two_pi = {300}, .invert = true, .flip_y = true};
  expect_even("short of 2 pi", 0.998);
  settings.calibration.bits = 1;
  expect_even("one bit", 0.98);
  settings.encoding.lens = 2;
  expect_even("a digital lens", 0.998);
  settings.encoding.carrier = {0.012, 0};
  expect_even("a carrier", 0.998);
  for (const Encoding encoding : {Encoding::kDoublePhase, Encoding::kOffAxisAmplitude, Encoding::kBinaryAmplitude}) {
    settings.encoding.encoding = encoding;
    expect_even("another encoding", encoding == Encoding::kBinaryAmplitude ? 0.98 : 0.99);
  }
}

// A square wave of phase sends 4 / pi^2 of the light into each first order, and a ninth of that into each third.
TEST_P(Spots, OfAPairHaveTheirThirdOrderForAGhost) {
  stage_spots({{0.503e-3, 0.4e-3, 0}, {0.71e-3, 0.4e-3, 0}});
  const SpotFigures figures = maker().spot_figures()[0];
  EXPECT_NEAR(figures.score.efficiency, 8 / square(kPi), 0.01);
  EXPECT_NEAR(figures.ghost.intensity, 1.0 / 9, 0.01);
  EXPECT_NEAR(std::abs(figures.ghost.position[0] - 0.6065e-3), 3 * 0.1035e-3, 2e-6);
  EXPECT_NEAR(figures.ghost.position[1], 0.4e-3, 2e-6);

  settings.encoding.beam.reset();  // The first ring then has 4.7% of the peak, and is no ghost.
  stage_spots({{0.503e-3, 0.4e-3, 3e-3}});
  EXPECT_LT(maker().spot_figures()[0].ghost.intensity, 1e-3);
  EXPECT_NEAR(maker().spot_figures()[0].score.efficiency, 1, 1e-3);
}

TEST_P(Spots, AreRefusedOrNotedByName) {
  const auto frame = [&] { maker().frame(); };
  stage_spots({{1e-3, 0, 0}, {2e-3, 0, 0}, {1e-3, 0, 0}});
  EXPECT_THAT(frame, refused_with("scene.ply: spots 1 and 3 coincide"));
  stage_spots({{1e-3, 0, 0}, {2.6e-3, 0, 0}});
  EXPECT_THAT(refusal(frame), AllOf(HasSubstr("spot 2 at x = 2.6 mm"), HasSubstr("±2.5 mm")));
  EXPECT_THAT([&] { pipeline().field(); }, refused_with("spot 2"));
  stage_spots({{2.4e-3, 0, 0.01}});
  EXPECT_THAT(frame, refused_with("spot 1"));
  stage_spots({{1e-3, 0, 0}}, {0});
  EXPECT_THAT(frame, refused_with("amplitude of 0"));
  stage_spots({{1e-3, 0, 0}, {0, 10e-6, 0}, {1.01e-3, 0, 0}});
  frame();
  EXPECT_THAT(maker().notes(),
              AllOf(Contains(HasSubstr("Spot 2 at x = 0 mm")), Contains(HasSubstr("Spots 1 and 3 overlap"))));
  stage({.positions = {{1, 2, 0}, {3, 4, 0}}, .has_z = false});
  EXPECT_THAT(frame, refused_with("needs a unit"));
}

TEST_P(Spots, InFreeSpaceAreEvenedOnRequest) {
  settings.hologram.fourier_lens.reset();
  std::vector<Cloud::Position> positions = square_array(4, 300e-6);
  for (size_t i = 0; i < positions.size(); ++i) positions[i][2] = 0.05 + 0.03 * (i % 3);
  stage_spots(positions);
  const auto seen = [&] { return uniformity_of(in_free_space(positions)); };
  EXPECT_LT(seen(), 0.7);
  EXPECT_FALSE(pipeline().recipe().has_spots());
  settings.encoding.optimise = 30;
  EXPECT_GT(seen(), 0.995);
  const SpotFigures figures = maker().spot_figures()[0];
  EXPECT_NEAR(figures.score.uniformity, seen(), 2e-3);
  EXPECT_THAT(figures.score.efficiency, AllOf(testing::Gt(0.5), testing::Lt(1)));
  EXPECT_THAT(figures.ghost.intensity, AllOf(testing::Gt(1e-3), testing::Lt(0.5)));
}

// At this distance each spot's cone lies within the modulator, so the band's edge decides its light.
TEST_P(Spots, InFreeSpaceAreAsReportedThroughAnyIris) {
  settings.hologram.fourier_lens.reset();
  settings.encoding = {.optimise = 30};
  std::vector<Cloud::Position> positions = square_array(5, 260e-6);
  for (Cloud::Position& spot : positions) spot = {spot[0] - 0.8e-3, spot[1] - 0.7e-3, 0.04};
  stage_spots(positions);
  for (const double iris : {1.0, 0.6}) {
    settings.reconstruction.aperture = {BandLimitSetting::Kind::kGiven, {iris, iris}};
    const double seen = uniformity_of(in_free_space(positions, iris));
    EXPECT_GT(seen, 0.98) << iris;
    EXPECT_NEAR(maker().figures().spots.front()->uniformity, seen, 0.02) << iris;
  }
}

TEST_P(Spots, ThatTheIrisBlocksAreRefused) {
  stage_spots({{0.5e-3, 0, 0}, {2e-3, 0, 0}});
  settings.reconstruction.aperture = {BandLimitSetting::Kind::kGiven, {0.5, 0.5}};
  EXPECT_THAT(refusal([&] { maker().frame(); }), AllOf(HasSubstr("spot 2"), HasSubstr("--aperture")));
}

TEST_P(Spots, AreSteeredByASmallCarrierAndToldWhereTheyGo) {
  stage_spots({{1e-3, 0.5e-3, 0}});
  settings.encoding.carrier = {0.1 * kDegree, 0.1 * kDegree};
  const double shift = 0.1 * std::sin(0.1 * kDegree);
  const Wave value =
      received(pipeline().modulation().sum(0), {1e-3 + shift, 0.5e-3 + shift, 0}, light_of(maker().frame().to_host()));
  EXPECT_NEAR(std::norm(value), 1, 1e-3);
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("x = 0.1745 mm and y = 0.1745 mm")));
}

TEST_P(Spots, ThatOverlapCountTheirLightOnce) {
  stage_spots(square_array(4, 8e-6));
  EXPECT_GT(true_score().efficiency, 2);
  // Together they hold more light than any one, and no more than there is.
  EXPECT_THAT(maker().figures().spots.front()->efficiency,
              AllOf(testing::Gt(true_score().efficiency / 16), testing::Le(1)));
}

TEST_P(Spots, HaveTheirOwnPhasesNamedAsUnused) {
  stage({.positions = {{1e-3, 0, 0}, {0, 1e-3, 0}}, .metres_per_unit = 1, .phases = {0, 1}});
  maker().frame();
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("phases are not used")));
}

TEST_P(Spots, AreSolvedForAMeasuredBeam) {
  const auto amplitude = [](double x, double y) {
    return std::exp(-(square(x - 1e-3) + 2 * square(y - 0.5e-3)) / square(1.2e-3));
  };
  const Grid camera{kWidth / 2, kHeight / 2, 40e-6, 40e-6};
  std::string table;
  for (int64_t i = 0; i < camera.texels(); ++i) {
    const auto [x, y] = place_of(camera, i);
    table += fmt::format("{}{}", 900 * square(amplitude(x, y)), (i + 1) % camera.width == 0 ? '\n' : ',');
  }
  const Scratch folder;
  stage_spots(square_array(6));
  const auto seen = [&] { return score_of(light_of(maker().frame().to_host(), amplitude)); };
  EXPECT_LT(seen().uniformity, 0.98);
  settings.encoding.beam_image = folder.write("beam.csv", table);
  EXPECT_GT(seen().uniformity, 0.998);
  EXPECT_NEAR(maker().figures().spots.front()->efficiency, seen().efficiency, 1e-3);
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("125x96")));
  settings.encoding.beam_image = folder.write("black.csv", "0,0\n0,0\n");
  EXPECT_THAT(seen, refused_with("black.csv is black"));
}

TEST_P(Spots, KeepTheirPhasesFromTheListThatTheyMovedFrom) {
  const Scratch folder;
  std::vector<Cloud::Position> positions = square_array(5);
  std::string list = "x_m,y_m,z_m\n";
  for (const Cloud::Position& spot : positions) list += fmt::format("{},{},0\n", spot[0], spot[1]);
  stage_spots(positions);
  const std::vector<Wave> before = at_spots(light_of(maker().frame().to_host()));
  for (size_t i = 0; i < positions.size(); ++i) positions[i][i % 2] += 30e-6 * random_unit(1, i);
  stage_spots(positions);
  settings.encoding.moved_from = folder.write("first.csv", list);
  EXPECT_GT(true_score().uniformity, 0.995);
  for (size_t i = 0; const Wave value : at_spots(light_of(maker().frame().to_host()))) {
    EXPECT_LT(std::abs(std::arg(value / before[i++])), 0.01);
  }
  stage_spots(square_array(4));
  EXPECT_THAT([&] { maker().frame(); }, refused_with("there are 16 spots, and there were 25"));
}

TEST_P(Spots, OfEachWavelengthGetTheirOwnFrameAndLaser) {
  Cloud cloud{.positions = {{1e-3, 0, 0}, {1e-3, 0, 0}, {0, 1e-3, 0}}, .metres_per_unit = 1};
  cloud.wavelengths = {1e-6F, 0.8e-6F, 0.8e-6F};
  stage(cloud);
  settings.hologram.wavelengths = {1e-6, 0.8e-6, 0.6e-6};
  EXPECT_GT(maker().spot_figures()[1].score.uniformity, 0.999);
  EXPECT_THAT(maker().spot_figures()[2].spots, IsEmpty());
  const std::vector<double> weights = maker().recorded().laser_weights;
  EXPECT_NEAR(weights[0], maker().spot_figures()[1].score.efficiency / 2, 1e-3);
  EXPECT_EQ(weights[1], 1);
}

HOLOSUM_ON_EACH_BACKEND(Spots);

}  // namespace
}  // namespace holosum::test
