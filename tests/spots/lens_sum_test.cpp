// The sum behind a lens and its adjoint, against the formula in double.
#include "core/optics/geometry.hpp"
#include "tests/spots/lens_bench.hpp"

namespace holosum::test {
namespace {

class LensSums : public OnEachBackend {
 protected:
  LensSums() { sum.fourier_lens = 0.1; }

  /// Within this share of the reach, and up to `depth` from the focal plane.
  void scatter(int count, double share, double depth) {
    const Reach reach = behind_lens().reach(sum);
    sources.clear();
    for (int i = 0; i < count; ++i) {
      const auto draw = [&](int stream) { return 2.0 * random_unit(stream, i) - 1; };
      const double z = depth * draw(2);
      sources.push_back({share * reach.at_depth(0, z) * draw(0), share * reach.at_depth(1, z) * draw(1), z,
                         1 + 0.5F * static_cast<float>(draw(3)), 3 * static_cast<float>(draw(4))});
    }
  }

  [[nodiscard]] double error_of_field(std::span<const Complex> summed) const {
    std::vector<Wave> exact(summed.size());
    Misfit misfit;
    for (const Source& source : sources) {
      const Wave weight = std::polar<double>(source.amplitude, source.phase);
      for_each_wave(sum, source, [&](int64_t i, Wave wave) { exact[i] += weight * wave; });
      misfit.incoherent += square<double>(source.amplitude) * summed.size();
    }
    for (size_t i = 0; i < summed.size(); ++i)
      misfit = misfit + Misfit{std::norm(wave_of(summed[i]) - exact[i]), std::norm(exact[i])};
    return misfit.error();
  }

  Evaluation evaluate(const EngineOptions& options) {
    on_device.emplace(backend().memory()).assign(sources);
    field.emplace(backend().memory(), sum.grid.texels());
    return backend().sums().evaluate(on_device->span(), sum, field->span(), options);
  }

  /// Both ways. The adjoint is of light in the grid's corner, where a sheet's errors are largest, and of noise.
  void expect_within(const EngineOptions& options) {
    const Evaluation evaluation = evaluate(options);
    if (options.engine != Engine::kAuto) {
      EXPECT_EQ(evaluation.engine, options.engine);
    }
    EXPECT_LT(error_of_field(field->to_host()), options.tolerance);
    Operator& sums = backend().sums();
    sums.set_points(on_device->span(), sum, options);
    const Buffer<Complex> values(backend().memory(), sources.size());
    for (const bool corner : {true, false}) {
      std::vector<Complex> light(sum.grid.texels());
      for (size_t i = 0; i < (corner ? 1 : light.size()); ++i) light[i] = phasor(random_unit(7, i));
      field->assign(light);
      sums.adjoint(field->span(), {values.span()});
      std::vector<Wave> given(light.size());
      std::ranges::transform(light, given.begin(), wave_of);
      Misfit misfit;
      for (size_t i = 0; const Complex value : values.to_host()) {
        const Wave exact = received(sum, sources[i++], given);
        misfit = misfit + Misfit{std::norm(wave_of(value) - exact), std::norm(exact), corner ? 1.0 : light.size()};
      }
      EXPECT_LT(misfit.error(), options.tolerance) << (corner ? "a corner" : "noise");
    }
  }

  void TearDown() override {
    on_device.reset();
    field.reset();
  }

  Sum sum{{171, 96, 20e-6, 25e-6}, 1e-6};
  std::vector<Source> sources;
  std::optional<Buffer<Source>> on_device;
  std::optional<Buffer<Complex>> field;
};

TEST_P(LensSums, KeepToEachToleranceInThePlaneAndInDepth) {
  for (const double depth : {0.0, 5e-3, 0.1}) {
    scatter(300, 1, depth);
    for (const double tolerance : {1e-1, 1e-2, 1e-3, 5e-4, 1e-4}) {
      SCOPED_TRACE(testing::Message() << depth << " deep, at " << tolerance);
      expect_within({.engine = Engine::kEnvelope, .tolerance = tolerance});
    }
    expect_within({.engine = Engine::kDirect, .tolerance = 1e-5});
  }
}

TEST_P(LensSums, AreExactThroughAnObjective) {
  sum.fourier_lens = 1.3e-3;
  for (const Objective& objective : {Objective{1.33, 0.8}, {1.52, 1.45}, {1.0}, {1.33, 0.8, true}}) {
    sum.objective = objective;
    for (const int count : {5, 150}) {
      SCOPED_TRACE(testing::Message() << count << " sources at an index of " << objective.index);
      scatter(count, 0.9, 0.5 * behind_lens().reach(sum).half[1] / -behind_lens().reach(sum).per_depth[1]);
      std::erase_if(sources, [&](const Source& source) { return !behind_lens().reach(sum).holds(source); });
      expect_within({});
      expect_within({.engine = Engine::kEnvelope});
      expect_within({.engine = Engine::kDirect, .tolerance = 1e-4});
      evaluate({});
      EXPECT_LT(backend().sums().verify(on_device->span(), sum, field->span()).error(), 1e-3);
    }
  }
}

TEST_P(LensSums, FollowSourcesThatMove) {
  Operator& sums = backend().sums();
  field.emplace(backend().memory(), sum.grid.texels());
  for (const Engine engine : {Engine::kEnvelope, Engine::kDirect}) {
    scatter(40, 0.3, 0);
    for (Source& source : sources) source = {source.x, 1e-4 * std::round(source.y / 1e-4), 0, 1, 0};
    Buffer<Complex> weights(backend().memory());
    weights.assign(std::vector(sources.size(), Complex{1, 0}));
    for (int move = 0; move < 30; ++move) {
      for (int i = 0; Source& source : sources) {
        source.x += 50e-6 * (random_unit(5, ++i) - 0.5);
        source.y += move < 10 ? 10e-6 : 70e-6 * (random_unit(6, i) - 0.5);
      }
      sums.copy_points(sources, sum, {.engine = engine}, {.moved = true});
      sums.forward(weights.span(), field->span());
      ASSERT_LT(error_of_field(field->to_host()), 1e-3) << move;
    }
  }
}

TEST_P(LensSums, ServeANarrowSheetABandAndTinyGrids) {
  for (const Grid& grid : {Grid{700, 9, 8e-6, 8e-6, 1e-3, -2e-3}, Grid{1, 1}, Grid{3, 130}}) {
    sum.grid = grid;
    scatter(40, 0.1, 2e-3);
    for (Source& source : sources) source.x -= 0.8 * behind_lens().reach(sum).half[0];
    for (const Engine engine : {Engine::kEnvelope, Engine::kDirect}) expect_within({.engine = engine});
  }
}

TEST_P(LensSums, ServePatchesThatAreManyTilesWide) {
  for (const Grid& grid : {Grid{610, 21, 8e-6, 8e-6}, Grid{21, 610, 8e-6, 8e-6}}) {
    sum.grid = grid;
    scatter(12, 1, 0.04);
    expect_within({.engine = Engine::kEnvelope});
  }
}

TEST_P(LensSums, AreNearlyRightWhileRoughAndExactAfterwards) {
  sum.grid = {171, 141, 20e-6, 25e-6};
  sum.fourier_lens = 0.03;
  scatter(77, 0.9, 1e-3);
  for (Source& source : sources) source = {source.x, source.y, source.z, 1, 0};
  const std::unique_ptr<WaveSum> waves = backend().make_lens_sum();
  waves->copy_points(sources, sum, {.engine = Engine::kDirect, .tolerance = 1e-4}, {});
  Buffer<Complex> weights(backend().memory()), values(backend().memory(), sources.size());
  weights.assign(std::vector(sources.size(), Complex{1, 0}));
  field.emplace(backend().memory(), sum.grid.texels());
  for (const bool rough : {true, false}) {
    waves->set_rough(rough);
    waves->forward(weights.span(), field->span(), {});
    waves->adjoint(field->span(), {values.span()}, {});
    const double error = error_of_field(field->to_host());
    EXPECT_LT(error, rough ? 0.03 : 1e-4);
    EXPECT_EQ(error > 1e-4, rough);
    EXPECT_LT(waves->verify_adjoint(field->span(), values.span(), {}).error(), rough ? 0.03 : 1e-4);
  }
}

TEST_P(LensSums, HoldWhereCrowdedSourcesSendTheirLightPastTheEdge) {
  scatter(1500, 0.02, 0);
  for (const double beyond : {0.55, 0.8, 1.0, 1.5}) {
    const double x = beyond * sum.grid.width * sum.grid.pitch_x;
    for (Source& source : sources) source.phase = static_cast<float>(-kTwoPi * x * source.x / (0.1 * sum.wavelength));
    evaluate({.engine = Engine::kEnvelope});
    EXPECT_LT(error_of_field(field->to_host()), 1e-3) << beyond;
  }
}

TEST_P(LensSums, TakeALatticeByItsRowsAndScatteredSpotsByASheet) {
  scatter(2000, 0.9, 0);
  EXPECT_EQ(evaluate({}).engine, Engine::kEnvelope);
  const std::vector<Complex> first = field->to_host();
  evaluate({});
  EXPECT_TRUE(field->to_host() == first);
  sources.resize(50);
  for (Source& source : sources) source.y = 1e-4 * std::round(source.y / 5e-4);
  EXPECT_EQ(evaluate({}).engine, Engine::kDirect);
  expect_within({.tolerance = 1e-5});
}

TEST_P(LensSums, LeaveOutWhatWouldAliasUnlessThereIsNoBandLimit) {
  scatter(20, 1, 0);
  sources[3].x = 1.3 * behind_lens().reach(sum).half[0];
  EXPECT_EQ(evaluate({}).missing_sources, 1);
  const float amplitude = std::exchange(sources[3].amplitude, 0);
  EXPECT_LT(error_of_field(field->to_host()), 1e-3);
  sources[3].amplitude = amplitude;
  sum.band_limit.reset();
  expect_within({.engine = Engine::kEnvelope});
  sources[3].y = NAN;
  EXPECT_THAT([&] { evaluate({}); }, refused_with("source 4"));
}

TEST_P(LensSums, AreVerifiedAsTheyAre) {
  scatter(200, 1, 5e-3);
  const EngineOptions options{.engine = Engine::kEnvelope, .tolerance = 0.05};
  evaluate(options);
  const double error = error_of_field(field->to_host());
  EXPECT_NEAR(backend().sums().verify(on_device->span(), sum, field->span(), options).error(), error, 0.25 * error);
}

TEST_P(LensSums, HaveTheSlopesOfTheirValues) {
  sum.objective.index = 1.33;
  scatter(5, 0.8, 5e-3);
  evaluate({});
  Operator& sums = backend().sums();
  sums.set_points(on_device->span(), sum);
  const Buffer<Complex> values(backend().memory(), 5), slopes(backend().memory(), 15);
  sums.adjoint(field->span(), {values.span(), slopes.span()});
  std::vector<Wave> light(sum.grid.texels());
  std::ranges::transform(field->to_host(), light.begin(), wave_of);
  for (size_t i = 0; const Complex slope : slopes.to_host()) {
    constexpr double kStep = 1e-9;
    Source moved = sources[i / 3];
    const Wave before = received(sum, moved, light);
    (i % 3 == 0 ? moved.x : i % 3 == 1 ? moved.y : moved.z) += kStep;
    const Wave exact = (received(sum, moved, light) - before) / kStep;
    EXPECT_LT(std::abs(wave_of(slope) - exact), 1e-3 * std::abs(before) / (i % 3 == 2 ? 3e-3 : 30e-6)) << i;
    ++i;
  }
}

HOLOSUM_ON_EACH_BACKEND(LensSums);

}  // namespace
}  // namespace holosum::test
