#include "core/solve/fit/patterns.hpp"
#include "core/solve/fit/spot_reading.hpp"
#include "include/holosum/calibrate.hpp"
#include "tests/fit/simulated_bench.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using test::SimulatedBench;
using testing::HasSubstr;

constexpr int64_t kWidth = SimulatedBench::kWidth, kHeight = SimulatedBench::kHeight;

class Calibrating : public test::OnEachBackend {
 protected:
  [[nodiscard]] fit::Rig rig() const { return fit::Rig::of(real.settings(), real.camera_pitch()); }
  std::vector<fit::Capture> captures() { return fit::take_captures(rig(), real.instruments()); }
  fit::Fitted fitted(const fit::Rig& known, const std::vector<fit::Capture>& taken, const fit::Watch& watch = {}) {
    return fit::fit_bench(*backend().make_fit_model(), known, taken, watch);
  }
  fit::Fitted calibrate(const fit::Rig& known) { return fitted(known, fit::take_captures(known, real.instruments())); }

  /// With photograph(frame shown, seconds) as the camera.
  std::string refusal_of(const std::function<fit::Photograph(const Frame&, double)>& photograph) {
    Frame shown;
    const fit::Instruments faulty{[&](const Frame& frame) { shown = frame; },
                                  [&](double seconds) { return photograph(shown, seconds); }};
    return test::refusal([&] { fitted(rig(), fit::take_captures(rig(), faulty)); });
  }

  void expect_true_to_life(const FittedBench& found) const {
    const Bench& bench = found.channels.at(0);
    EXPECT_LE(real.photographs, 32);
    EXPECT_LT(found.measurements[0].held_out_error, 0.05);
    std::complex<double> strehl;
    double overlap = 0, power = 0;
    for (int64_t row = 0; row < kHeight; ++row) {
      for (int64_t column = 0; column < kWidth; ++column) {
        const double beam = SimulatedBench::beam(column, row);
        strehl += std::polar(1.0 / (kWidth * kHeight),
                             kTwoPi * ((*bench.wavefront)[row * kWidth + column] - real.wavefront(column, row)));
        overlap += beam * bench.beam->amplitudes[row * kWidth + column];
        power += square(beam);
      }
    }
    EXPECT_GT(std::norm(strehl), 0.95);
    EXPECT_GT(overlap / std::sqrt(power * kWidth * kHeight), 0.999);
    EXPECT_NEAR(std::sqrt(intensity(bench.zero_order)), std::abs(real.zero_order), 0.03);
    for (const int level : {16, 64, 192, 240}) {
      EXPECT_NEAR((*bench.response)[level] - (*bench.response)[128], real.response(level) - real.response(128), 0.02);
    }
    for (const Pair& pixels : {Pair{0, 0}, Pair{40, -30}, Pair{-40, 10}}) {
      const Pair place{pixels[0] * real.camera_pitch(), pixels[1] * real.camera_pitch()};
      const Pair seen = found.measurements[0].camera.pixel(place), truly = real.pixel(place[0], place[1]);
      EXPECT_LT(std::hypot(seen[0] - truly[0], seen[1] - truly[1]), 0.7);
    }
  }

  SimulatedBench real;
};

TEST_P(Calibrating, FindsATurnedAndMirroredCameraInFreeSpace) {
  real.brightness = 300;
  fit::Rig known = rig();
  known.camera_pitch = 1.7 * real.camera_pitch();
  const fit::Fitted found = calibrate(known);
  expect_true_to_life(found.bench);
  EXPECT_THAT(found.notes, testing::IsEmpty());
}

TEST_P(Calibrating, StartsFromACorrectionAndFindsTheSignOfThePhase) {
  real.z = 5e-3;
  real.aperture = 0.6;
  real.sign = -1;
  real.bow = -2;
  // The correction is in grey levels, whose phase falls.
  std::string table;
  for (int64_t row = 0; row < kHeight; ++row) {
    for (int64_t column = 0; column < kWidth; ++column) {
      const double known = 0.9 * real.wavefront(column, row);
      table += std::to_string(static_cast<int>(256 * (known - std::floor(known)))) + (column + 1 < kWidth ? "," : "\n");
    }
  }
  const test::Scratch scratch;
  Settings settings = real.settings();
  settings.calibration.correction = scratch.write("flat.csv", table);
  settings.calibration.correction_two_pi = {256};
  const fit::Fitted found = calibrate(fit::Rig::of(settings, real.camera_pitch()));
  expect_true_to_life(found.bench);
  EXPECT_THAT(found.notes, testing::ElementsAre(HasSubstr("runs the other way")));

  settings.calibration.invert = true;
  const fit::Rig told = fit::Rig::of(settings, std::nullopt);
  EXPECT_FLOAT_EQ((*told.start.response)[64], -0.25F);
  EXPECT_NEAR(std::remainder((*told.start.wavefront)[90] - 0.9 * real.wavefront(90, 0), 1), 0, 0.005);
}

TEST_P(Calibrating, BehindALensFindsTheAxisAndReadsSpots) {
  real.lens = 0.1;
  real.turn = -0.6;
  real.mirror = 1;
  real.brightness = 0.05;
  const FittedBench found = calibrate(rig()).bench;
  expect_true_to_life(found);

  // Each grating throws one spot. The camera's pitch is no whole part of a spot's place.
  const double reach = SimulatedBench::kWavelength * real.lens / SimulatedBench::kPitch;
  const std::vector<Source> spots{{0.2 * reach, 0.1 * reach, 0},
                                  {-0.2 * reach, 0.1 * reach, 0},
                                  {3 * reach, 0, 0},
                                  {0.2 * reach, 0.1 * reach, 0.5}};
  Frame grating{rig().frame_shape()};
  for (int64_t row = 0; row < kHeight; ++row) {
    for (int64_t column = 0; column < kWidth; ++column) {
      const double turns = 0.2 * column - 0.1 * row - real.wavefront(column, row);
      grating.bytes.push_back(static_cast<uint8_t>(237 * (turns - std::floor(turns))));
    }
  }
  const std::vector<double> once = fit::read_spots(found, 0, spots, real.photograph(grating, 2e-4));
  EXPECT_GT(once[0], 100 * std::max(once[1], 1.0));
  EXPECT_THAT(std::span(once).subspan(2), testing::Each(testing::IsNan()));
  const fit::Photograph longer = real.photograph(grating, 4e-4);
  EXPECT_NEAR(fit::read_spots(found, 0, spots, longer)[0] / once[0], 2, 0.1);
  EXPECT_NEAR(fit::read_spots(found, 0, spots, longer, {true, false})[1] / once[0], 2, 0.1);
  EXPECT_TRUE(std::isnan(fit::read_spots(found, 0, spots, real.photograph(grating, 1))[0]));
  EXPECT_THAT(test::refusal([&] { fit::read_spots(found, 0, spots, {2, 2, 255, {0, 0, 0, 0}}); }),
              HasSubstr("has 2x2 pixels"));
}

TEST_P(Calibrating, SaysWhatFewFramesAndNoZeroOrderLeaveOpen) {
  real.zero_order = 0;
  const std::vector<fit::Capture> all = captures();
  const fit::Fitted found = fitted(rig(), {all[0], all[1], all[8], all[16]});
  EXPECT_THAT(found.notes, testing::ElementsAre(HasSubstr("fewer than 6"), HasSubstr("No zero order")));
  EXPECT_LT(found.bench.measurements[0].held_out_error, 0.08);
}

TEST_P(Calibrating, RefusesADarkOrSaturatedCamera) {
  const auto as_it_is = [&](const Frame& frame, double seconds) { return real.photograph(frame, seconds); };
  real.brightness = 0;
  EXPECT_THAT(refusal_of(as_it_is), HasSubstr("photograph 1 is dark"));
  real.brightness = 1;
  EXPECT_THAT(refusal_of([&](const Frame& frame, double) { return real.photograph(frame, 1); }),
              HasSubstr("photograph 1 is saturated"));
}

TEST_P(Calibrating, RefusesACameraThatLagsOrIsFrozen) {
  std::optional<fit::Photograph> held;
  const auto frozen = [&](const Frame& frame, double seconds) {
    return held ? *held : held.emplace(real.photograph(frame, seconds));
  };
  EXPECT_THAT(refusal_of(frozen), HasSubstr("is stale"));
  const auto lagging = [&](const Frame& frame, double seconds) {
    return *std::exchange(held, real.photograph(frame, seconds));
  };
  EXPECT_THAT(refusal_of(lagging), HasSubstr("is stale"));
}

TEST_P(Calibrating, RefusesACameraThatMoves) {
  for (const double pixels : {1, 12}) {
    real.photographs = 0;
    const auto knocked = [&](const Frame& frame, double seconds) {
      if (real.photographs == 10) real.offset[0] += pixels;
      return real.photograph(frame, seconds);
    };
    EXPECT_THAT(refusal_of(knocked), HasSubstr("has moved")) << pixels;
  }
}

TEST_P(Calibrating, NamesAPhotographOfAnotherFrame) {
  std::vector<fit::Capture> taken = captures();
  taken[9].photograph = taken[14].photograph;
  EXPECT_THAT(test::refusal([&] { fitted(rig(), taken); }), HasSubstr("photograph 10 does not match its frame"));
}

TEST_P(Calibrating, RefusesAFitThatDoesNotPredict) {
  std::vector<fit::Capture> taken = captures();
  taken.pop_back();
  for (size_t i = 2; i + 3 < taken.size(); ++i) std::swap(taken[i].photograph, taken[i + 3].photograph);
  EXPECT_THAT(test::refusal([&] { fitted(rig(), taken); }), HasSubstr("the fit failed"));
}

TEST_P(Calibrating, RefusesPhotographsOfSomethingElse) {
  std::vector<fit::Capture> taken = captures();
  taken = {{taken[0].frame, taken[19].photograph, "a.png"}, {taken[1].frame, taken[20].photograph, "b.png"}};
  EXPECT_THAT(test::refusal([&] { fitted(rig(), taken); }), HasSubstr("cannot be found in a.png"));
}

TEST_P(Calibrating, TheLibraryFitsPairs) {
  const std::vector<fit::Capture> taken = captures();
  std::vector<api::Capture> pairs;
  for (const auto& [frame, seen, name] : std::span(taken).first(12)) {
    pairs.push_back({frame.bytes, {seen.width, seen.height, seen.full_scale, seen.counts}});
  }
  const api::Settings settings{
      {"size", {kWidth, kHeight}}, {"distance", -real.z}, {"device", on_gpu() ? "cuda" : "cpu"}};
  const test::Scratch scratch;
  api::calibrate(pairs, settings).save(scratch / "a.bench");
  expect_true_to_life(read_bench_file(scratch / "a.bench"));
  pairs[3].photograph.counts.pop_back();
  EXPECT_THAT(test::refusal([&] { api::calibrate(pairs, settings); }), HasSubstr("has 30975 counts"));
}

TEST_P(Calibrating, ReportsProgressAndStops) {
  const std::stop_source stop;
  double reached = 0;
  const auto progress = [&](double done) {
    reached = done;
    if (done > 0.02) stop.request_stop();
  };
  EXPECT_THROW(fitted(rig(), captures(), {stop.get_token(), progress}), Cancelled);
  EXPECT_NEAR(reached, 0.025, 0.005);
}

HOLOSUM_ON_EACH_BACKEND(Calibrating);

}  // namespace
}  // namespace holosum
