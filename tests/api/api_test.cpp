#include <gmock/gmock.h>

#include <algorithm>
#include <holosum/holosum.hpp>
#include <numbers>

namespace holosum::api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Field = std::vector<std::complex<float>>;

class Api : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      evaluator.stream(settings.set("device", GetParam() == "gpu" ? "cuda" : "cpu"));
    } catch (const DeviceError& error) {
      if (std::getenv("HOLOSUM_REQUIRE_GPU") != nullptr) FAIL() << error.what();
      GTEST_SKIP() << "no GPU: " << error.what();
    }
  }

  template <class From>
  Field field_of(const From& from, int64_t frame = 0) {
    Field field(settings.field().count());
    evaluator.evaluate(from, settings, field, frame);
    return field;
  }

  Settings settings{{"size", {97, 65}}};
  Evaluator evaluator;
  std::vector<double> points{80e-6, 40e-6, -0.02, -1e-4, 0, -0.03};
};

TEST_P(Api, SumsASphericalWave) {
  const double z = 0.05, phase = 1000.25, k = 2 * std::numbers::pi / 532e-9;
  const std::vector<double> point{0, 0, -z}, phases{phase};
  const std::vector<float> amplitudes{3};
  const Field field = field_of(Sources{point, amplitudes, phases});
  for (int column = 0; column < 97; ++column) {
    const double r = std::hypot((column - 48) * 8e-6, 32 * 8e-6, z);
    EXPECT_LT(std::abs(std::complex<double>(field[column]) - std::polar(3 / r, k * r + phase)), 1e-3 * 3 / r);
  }
}

TEST_P(Api, APlanRunsBatchesBothWays) {
  Plan plan(evaluator, points, settings);
  const Field weights{{0, 2}, {0, 0}, {0, 0}, {1, 0}};
  Field fields(2 * settings.field().count()), values(4), slopes(12);
  EXPECT_LE(plan.forward(weights, fields, {.verify = true}).error.value(), 1e-3);
  const std::vector<double> amplitudes{0, 1}, phase{0};
  const Field second = field_of(Sources{points, amplitudes, phase});
  double power = 0;
  for (size_t i = 0; i < second.size(); ++i) {
    ASSERT_LT(std::abs(fields[second.size() + i] - second[i]), 1e-3 / 0.03);
    power += std::norm(second[i]);
  }
  EXPECT_LE(plan.adjoint(fields, values, slopes, {.verify = true}).error.value(), 1e-3);
  EXPECT_NEAR(std::abs(values[3] / static_cast<float>(power) - 1.0F), 0, 1e-3);
  EXPECT_NEAR(slopes[11].imag() / power, 2 * std::numbers::pi / 532e-9, 1e4);  // A step nearer is a wave less far.
  EXPECT_THAT([&] { plan.forward(std::span(weights).first(3), fields); },
              ThrowsMessage<InputError>(HasSubstr("3 weights")));
  EXPECT_THAT([&] { plan.adjoint(std::span(fields).first(9), values); },
              ThrowsMessage<InputError>(HasSubstr("fields")));
}

// For L = |U|^2 the field's gradient is 2 U, and L is of the second degree in the amplitudes.
TEST_P(Api, PullsAFieldsGradientBackToItsSources) {
  const std::vector<double> amplitudes{0.5, 3};
  Field gradient = field_of(Sources{points, amplitudes});
  double loss = 0;
  for (std::complex<float>& value : gradient) loss += std::norm(std::exchange(value, 2.0F * value));
  std::vector<float> by_amplitude(2), by_phase(2);
  evaluator.pull_back(Sources{points, amplitudes}, settings, gradient,
                      {.amplitudes = by_amplitude, .phases = by_phase});
  EXPECT_NEAR(0.5 * by_amplitude[0] + 3 * by_amplitude[1], 2 * loss, 2e-3 * loss);
  EXPECT_NEAR(by_phase[0] + by_phase[1], 0, 1e-3 * loss);
}

TEST_P(Api, ArraysAndTheirSceneGiveTheSameBytes) {
  settings.set("tilt", {0.001, 0.002, 0.3}).set("position", "0.1mm,0mm,1mm").set("wavelength", {638e-9, 450e-9});
  const std::vector<double> phases{-123456.789, 0.5};
  for (const Sources& sources : {Sources{points}, Sources{.points = points, .phases = phases}}) {
    EXPECT_EQ(field_of(sources, 3), field_of(Scene(sources), 3));
  }
  EXPECT_NE(field_of(Sources{points}, 3), field_of(Sources{points}, 4));
}

TEST_P(Api, ColoursOfAnyScaleGiveTheBytesAndTheReportOfTheirScene) {
  settings.use_laser("rgb").set("band-rows", 32);
  Field of_arrays(settings.field().count()), of_scene(of_arrays.size());
  for (const double white : {0.0, 1.0, 1.3, 255.0, 60000.0}) {
    const std::vector<double> colours{white, 0.4 * white, -0.1 * white, 0.2 * white, std::nan(""), 0.7 * white};
    const Sources sources{.points = points, .colours = colours};
    const Report got = evaluator.evaluate(sources, settings, of_arrays);
    const Report expected = evaluator.evaluate(Scene(sources), settings, of_scene);
    EXPECT_TRUE(of_arrays == of_scene) << white;
    EXPECT_EQ(got.notes, expected.notes);
    EXPECT_EQ(got.notes.size(), white == 0 ? 1 : 0);
    EXPECT_EQ(got.placement, expected.placement);
    EXPECT_EQ(got.scene_centre, -0.025);
  }
  const std::vector<float> glaring(6, 1e6F);
  EXPECT_THAT([&] { field_of(Sources{.points = points, .colours = glaring}); },
              ThrowsMessage<InputError>(HasSubstr("a colour reaches")));
}

TEST_P(Api, AFrameFocusesWhereItsSourceWas) {
  const Field field = field_of(Sources{std::span(points).first(3)});
  std::vector<uint16_t> frame(settings.set("bits", 10).set("focus", 0.02).frame().count());
  evaluator.encode(field, settings, frame);
  std::vector<float> image(settings.image().count());
  evaluator.reconstruct(frame, settings, image);
  EXPECT_EQ(std::ranges::max_element(image) - image.begin(), (32 - 5) * 97 + 48 + 10);

  frame[7] = 1024;
  EXPECT_THAT([&] { evaluator.reconstruct(frame, settings, image); }, ThrowsMessage<InputError>(HasSubstr("1024")));
}

TEST_P(Api, RendersAModelsFramesTogetherAndLeavesNoTraceOnAFieldsFrame) {
  settings.set("units", "model").set("distance", 0.002).set("frames", 3);
  const Field field = field_of(Sources{points});
  std::vector<uint8_t> before(settings.frame().count()), after(before.size()), frames(settings.frames().count());
  evaluator.encode(field, settings, before);

  std::vector<double> progress;
  const Report report = evaluator.render(Sources{points}, settings, frames,
                                         {.on_progress = [&](double done) { progress.push_back(done); }});
  EXPECT_THAT(settings.frames().shape, testing::ElementsAre(3, 65, 97));
  EXPECT_EQ(report.encoding, "double-phase");
  EXPECT_GT(report.psnr_db.value_or(0), 25);
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_DOUBLE_EQ(progress.back(), 1);
  EXPECT_FALSE(std::equal(frames.begin(), frames.begin() + std::ssize(before), frames.end() - std::ssize(before)));

  evaluator.encode(field, settings, after);
  EXPECT_EQ(after, before);
  EXPECT_EQ(field_of(Sources{points}), field);
}

TEST_P(Api, RefusesArraysThatDoNotFitAndCarriesOn) {
  const Field before = field_of(Sources{points});
  Field small(10);
  EXPECT_THAT([&] { evaluator.evaluate(Sources{points}, settings, small); },
              ThrowsMessage<InputError>(HasSubstr("(65, 97) of complex64")));
  EXPECT_THAT([&] { field_of(Sources{points, points}); }, ThrowsMessage<InputError>(HasSubstr("6 amplitudes")));
  EXPECT_THAT([&] { field_of(Sources{std::span(points).first(4)}); }, ThrowsMessage<InputError>(HasSubstr("whole")));
  EXPECT_THAT([&] { field_of(Sources{Input(points.data(), Type::kFloat64, 6, 99)}); },
              ThrowsMessage<InputError>(HasSubstr("cuda:99")));
  EXPECT_EQ(field_of(Sources{points}), before);
}

TEST_P(Api, ReportsProgressAndStops) {
  Field field(settings.field().count());
  double done = 0;
  evaluator.evaluate(Sources{points}, settings, field, 0, {.on_progress = [&](double share) { done = share; }});
  EXPECT_DOUBLE_EQ(done, 1);
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(evaluator.evaluate(Sources{points}, settings, field, 0, {stop.get_token()}), Cancelled);
}

TEST_P(Api, AStoppedStreamGoesOnAsIfItHadNotBeen) {
  settings.set("distance", 0.002).set("fill", 1);
  std::vector<uint8_t> levels(97 * 65);
  for (size_t i = 0; i < levels.size(); ++i) levels[i] = static_cast<uint8_t>(i % 97 / 8 * 20);
  const Pixels picture{levels, {65, 97}};
  std::vector<uint8_t> stopped(settings.frames().count()), whole(stopped.size());
  PictureSolver one(evaluator, settings), other(evaluator, settings);
  const double first = one.update(picture, {}, stopped).psnr_db.value_or(0);
  other.update(picture, {}, whole);

  const std::stop_source stop;
  const auto on_progress = [&](double done) {
    if (done > 0.3) std::stop_source(stop).request_stop();
  };
  EXPECT_THROW(one.update(picture, {}, stopped, 4, {stop.get_token(), on_progress}), Cancelled);
  EXPECT_GT(one.update(picture, {}, stopped, 4).psnr_db.value_or(0), first);
  other.update(picture, {}, whole, 4);
  EXPECT_EQ(stopped, whole);
}

TEST_P(Api, RearrangesAtoms) {
  settings.set("fourier-lens", 0.1);
  const std::vector<double> traps{1e-3, 1e-3, 0, 1.6e-3, 1e-3, 0, 2.2e-3, 1.1e-3, 0}, loaded{1, 0, 1};
  const std::vector<double> places{1.6e-3, 1e-3, 0, 1e-3, 1e-3, 0};
  SpotSolver solver(evaluator, {traps}, settings);
  const Route route = solver.rearrange(loaded, {places}, {.step = 20e-6});
  EXPECT_THAT(route.traps, testing::ElementsAre(2, 0));
  ASSERT_EQ(route.frames, 32);
  for (int64_t frame = 0; frame < route.frames; ++frame) {
    const Report report = solver.advance();
    EXPECT_GT(report.uniformity, 0.95);
    EXPECT_LT(report.turn, 0.3);
  }
  EXPECT_EQ(solver.points(), places);
  EXPECT_THROW(solver.advance(), InputError);
}

TEST_P(Api, SolvesCorrectsAndMovesSpots) {
  settings.set("fourier-lens", 0.2);
  std::vector<double> spots{1e-3, 1e-3, 0, 3e-3, -2e-3, 0, -2.5e-3, 0.5e-3, 0};
  const std::vector<float> wanted{1, 2, 4}, measured{2, 2, 4};
  SpotSolver solver(evaluator, {spots, wanted}, settings);
  const auto over_the_second = [&](int spot) { return std::norm(solver.values()[spot] / solver.values()[1]); };
  EXPECT_NEAR(over_the_second(2), 2, 0.01);

  std::vector<std::uint8_t> first(settings.frame().count()), later(first.size());
  solver.frame(first);
  solver.correct(measured, later, 1);
  EXPECT_NE(first, later);
  EXPECT_NEAR(over_the_second(0), 0.25, 0.005);

  const std::complex<float> before = solver.values()[0];
  spots[0] += 20e-6;
  EXPECT_GT(solver.move({spots}, later, {.uniformity = 0.99}).uniformity.value_or(0), 0.99);
  EXPECT_NEAR(over_the_second(0), 0.25, 0.01);
  EXPECT_LT(std::abs(std::arg(solver.values()[0] / before)), 0.15);
}

INSTANTIATE_TEST_SUITE_P(, Api, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

TEST(ApiSettings, AreValuesThatAFailedChangeLeavesAlone) {
  Settings settings{{"wavelength", {638e-9, 520e-9}}, {"focus", "10mm:30mm:3"}, {"oversample", 2}, {"shade", false}};
  const Settings copy = settings;
  EXPECT_THROW(settings.set("wavelength", "532"), InputError);
  settings.use_slm("gaea-2");
  EXPECT_THAT(settings.field().shape, ElementsAre(2, 2464, 4160));
  EXPECT_THAT(copy.image().shape, ElementsAre(3, 2, 2160, 3840));
  EXPECT_EQ(copy.get("shade").text, "false");
}

}  // namespace
}  // namespace holosum::api
