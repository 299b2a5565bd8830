// The promise: no engine returns a field outside the tolerance.
#include "core/engine/standard_scenes.hpp"
#include "tests/engine/sweep.hpp"

namespace holosum::test {
namespace {

class Accuracy : public Sweep {
 protected:
  Evaluation expect_within(const std::vector<Source>& sources, const Sum& sum, Engine engine, double tolerance) {
    Result result = evaluate(sources, sum, {.engine = engine, .tolerance = tolerance});
    expect_error(exact_error(sources, sum, result.field), tolerance);
    return std::move(result.evaluation);
  }

  /// For scenes too large to sum on the host.
  void expect_verified(const std::vector<Source>& sources, const Sum& sum, Engine engine, double tolerance) {
    Buffer<Source> on_device(backend().memory());
    on_device.assign(sources);
    Buffer<Complex> field(backend().memory(), sum.grid.texels());
    const Evaluation evaluation = backend().sums().evaluate(on_device.span(), sum, field.span(), {engine, tolerance});
    EXPECT_EQ(evaluation.engine, engine);
    EXPECT_LE(backend().sums().verify(on_device.span(), sum, field.span()).error(), tolerance);
  }
};

TEST_P(Accuracy, DirectAtEveryGeometry) {
  for (int seed = 0; seed < cases(300); ++seed) {
    Draw draw(seed);
    const Case drawn = draw_case(draw, 700);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const auto sources =
        draw.cloud(draw.chance(0.6) ? 1 : 20, drawn.sum.grid, draw.spread(0.5, 10), drawn.z, 2 * drawn.z);
    EXPECT_EQ(expect_within(sources, drawn.sum, Engine::kDirect, 1e-4).engine, Engine::kDirect);
  }
}

TEST_P(Accuracy, RandomClouds) {
  int through_envelopes = 0;
  for (int seed = 0; seed < cases(120); ++seed) {
    Draw draw(1'000'000 + seed);
    const Case drawn = draw_case(draw, 900);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    auto sources = draw.cloud(static_cast<int>(draw.spread(1, 600)), drawn.sum.grid, draw.spread(0.2, 5), drawn.z,
                              drawn.z * (draw.chance(0.2) ? 1 : draw.spread(1, 6)));
    if (draw.chance(0.2)) sources.front().z *= -1;
    const Engine engine = draw.chance(0.8) ? Engine::kEnvelope : Engine::kAuto;
    through_envelopes += expect_within(sources, drawn.sum, engine, drawn.tolerance).engine == Engine::kEnvelope;
  }
  EXPECT_GT(through_envelopes, cases(120) / 2);
}

TEST_P(Accuracy, OneSourceAtAPencilsCorner) {
  for (int seed = 0; seed < cases(60); ++seed) {
    Draw draw(2'000'000 + seed);
    const Case drawn = draw_case(draw, on_gpu() ? 3000 : 1500);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const auto [sources, bright] = crowd_with_bright_corner(draw, drawn, on_gpu() ? 300'000 : 12'000);
    if (misses(bright, drawn.sum)) continue;
    const Result result = evaluate(sources, drawn.sum, {.engine = Engine::kEnvelope, .tolerance = drawn.tolerance});
    expect_error(exact_error({bright}, drawn.sum, result.field), drawn.tolerance);
  }
}

TEST_P(Accuracy, OneSourceAtTheCornerOfEachStandardScene) {
  for (const StandardScene& scene : kStandardScenes) {
    if (!on_gpu() && scene.name != "hd" && scene.name != "shallow") continue;
    SCOPED_TRACE(scene.name);
    auto sources = scene.sources(on_gpu() ? std::min<int64_t>(scene.count, 2'000'000) : 30'000);
    for (Source& source : sources) source.amplitude = 1e-20F;
    const Source bright{0.4 * static_cast<double>(scene.width) * scene.pitch,
                        0.4 * static_cast<double>(scene.height) * scene.pitch, -scene.nearest, 1, 0};
    sources.push_back(bright);
    const Result result = evaluate(sources, scene.sum(), {.engine = Engine::kEnvelope});
    EXPECT_EQ(result.evaluation.direct_sources, 0);
    expect_error(exact_error({bright}, scene.sum(), result.field), 1e-3);
  }
}

// The plan is for the mean of a dense crowd, whose tiles are as large as the edges allow. Some sources fare worse.
TEST_P(Accuracy, OneSourceThatErrsMoreThanTheMeanIsChecked) {
  Draw draw(8);
  constexpr double kTolerance = 0.03;
  const Sum sum{{480, 480}};
  const auto sources = draw.cloud(on_gpu() ? 1'000'000 : 6000, sum.grid, 0.8, -0.03, -0.03);
  HostPlan plan(backend(), sources, sum, {.tolerance = kTolerance});
  int checked = 0;
  for (int i = 0; i < 300 && checked < 2; ++i) {
    std::vector<Complex> weights(sources.size());
    weights[i] = {1, 0};
    const Source alone{sources[i].x, sources[i].y, sources[i].z, 1, 0};
    expect_error(exact_error({alone}, sum, plan.forward(weights)), kTolerance);
    checked += plan.latest.checked ? 1 : 0;
  }
  EXPECT_EQ(checked, 2);
}

TEST_P(Accuracy, TheTightestToleranceNeedsNoDirectSum) {
  const std::vector<Source> sources = mixed_scene();
  EXPECT_LT(expect_within(sources, kSum, Engine::kEnvelope, 1e-4).direct_sources, std::ssize(sources) / 20);
}

TEST_P(Accuracy, BandsHoldTheToleranceTogether) {
  for (int seed = 0; seed < cases(25); ++seed) {
    Draw draw(3'000'000 + seed);
    const Case drawn = draw_case(draw, 1200);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const Grid& whole = drawn.sum.grid;
    const auto [sources, bright] = crowd_with_bright_corner(draw, drawn, on_gpu() ? 100'000 : 8000);
    if (misses(bright, drawn.sum)) continue;
    std::vector<Complex> field;
    const auto rows = static_cast<int64_t>(draw.uniform(40, 400));
    for (int64_t top = 0; top < whole.height; top += rows) {
      Sum band = drawn.sum;
      band.whole = whole;
      band.grid.height = std::min(rows, whole.height - top);
      band.grid.centre_y = whole.y(static_cast<double>(2 * top + band.grid.height - 1) / 2);
      const Result part = evaluate(sources, band, {.engine = Engine::kEnvelope, .tolerance = drawn.tolerance});
      field.insert(field.end(), part.field.begin(), part.field.end());
    }
    expect_error(exact_error({bright}, drawn.sum, field), drawn.tolerance);
  }
}

const Sum kSmall{{320, 200}};

TEST_P(Accuracy, APlaneAtALayersEdge) {
  Draw draw(1);
  auto sources = draw.cloud(3000, kSmall.grid, 0.8, -0.1, -0.1);
  sources.push_back({0, 0, -0.15, 1e-3F, 0});
  EXPECT_EQ(expect_within(sources, kSmall, Engine::kEnvelope, 1e-3).direct_sources, 0);
}

TEST_P(Accuracy, EverythingInPhaseAtOneTexel) {
  Draw draw(2);
  auto sources = draw.cloud(on_gpu() ? 1'000'000 : 50'000, kSmall.grid, 0.8, -0.2, -0.21);
  for (Source& source : sources) {
    const double r = std::hypot(source.x - kSmall.grid.x(100), source.y - kSmall.grid.y(100), source.z);
    source.phase = static_cast<float>(-kTwoPi * std::remainder(r / kSmall.wavelength, 1));
  }
  const Result result = evaluate(sources, kSmall, {.engine = Engine::kEnvelope});
  std::complex<double> focus;
  for (const Source& source : sources) focus += exact_term(source, kSmall, 100 * 320 + 100);
  const Complex got = result.field[100 * 320 + 100];
  EXPECT_LE(std::abs(focus - std::complex<double>(got.re, got.im)), 1e-3 * std::abs(focus));
  expect_verified(sources, kSmall, Engine::kEnvelope, 1e-3);
}

TEST_P(Accuracy, EverythingAtOneSpot) {
  const Sum sum{{64, 64}};
  const int count = on_gpu() ? 10'000'000 : 200'000;
  const Source one{1e-4, -2e-4, -0.1, 1, 0.3F};
  const Source all{one.x, one.y, one.z, static_cast<float>(count), one.phase};
  for (const auto& [engine, tolerance] : {std::pair{Engine::kEnvelope, 1e-3}, {Engine::kDirect, 1e-4}}) {
    const Result result = evaluate(std::vector(count, one), sum, {engine, tolerance});
    EXPECT_EQ(result.evaluation.engine, engine);
    expect_error(exact_error({all}, sum, result.field), tolerance);
  }
}

TEST_P(Accuracy, AllInPhaseOnLargeTiles) {
  const Source one{1e-4, -2e-4, 0.3, 1, 0.3F};
  const int count = on_gpu() ? 3'000'000 : 100'000;
  const Result result = evaluate(std::vector(count, one), kSmall, {.engine = Engine::kEnvelope});
  EXPECT_GT(result.evaluation.tile_sizes.front(), 32);
  expect_error(exact_error({{one.x, one.y, one.z, static_cast<float>(count), one.phase}}, kSmall, result.field), 1e-3);
}

TEST_P(Accuracy, ASceneMostlyOutside) {
  Draw draw(3);
  const Evaluation evaluation =
      expect_within(draw.cloud(6000, kSmall.grid, 12, -0.1, -0.15), kSmall, Engine::kEnvelope, 1e-3);
  EXPECT_GT(evaluation.missing_sources, 3000);
  EXPECT_EQ(evaluation.missing_sources + evaluation.direct_sources + evaluation.envelope_sources, 6000);
}

TEST_P(Accuracy, SourcesThatOnlyGrazeTheGrid) {
  const double z = 0.1;
  const double reach = z * light_cone(kSmall.grid, kSmall.wavelength, kSmall.band_limit).tan_x;
  for (const double edges : {0.03, 0.07, 0.3, 0.51, 0.8, 1.2, 2.9, 3.1}) {
    SCOPED_TRACE(edges);
    const Source source{kSmall.grid.x(0) - reach * (1 - edges / 5), 0, -z, 1, 0};
    const Result result = evaluate(std::vector(4096, source), kSmall, {.engine = Engine::kEnvelope});
    expect_error(exact_error({{source.x, 0, -z, 4096, 0}}, kSmall, result.field), 1e-3);
  }
}

// The rounding of folded values carries a little of the overhang's light to its mirror image on the grid.
TEST_P(Accuracy, AFringeBesideABrightOverhang) {
  constexpr double kDepth = 0.06, kTolerance = 6e-4;
  for (const int64_t width : {700, 1031, 1500, 2100, 2900}) {
    SCOPED_TRACE(width);
    Draw draw(width);
    const Sum sum{{width, 64}};
    const double reach = kDepth * light_cone(sum.grid, sum.wavelength, sum.band_limit).tan_x;
    auto sources = draw.cloud(20'000, sum.grid, 1, -kDepth, -kDepth);
    for (Source& source : sources)
      source = {sum.grid.x(0) - reach * draw.uniform(0.5, 0.89), source.y, -kDepth, 1e-20F};
    const Source bright = sources.emplace_back(sum.grid.x(0) - 0.89 * reach, 0, -kDepth, 1, 0);
    const Result result = evaluate(sources, sum, {.engine = Engine::kEnvelope, .tolerance = kTolerance});
    expect_error(exact_error({bright}, sum, result.field), kTolerance);
  }
}

TEST_P(Accuracy, OneSourceAMillionTimesBrighterLeavesTheRestIntact) {
  Draw draw(4);
  const Sum sum{{1600, 128}};
  auto sources = draw.cloud(3000, sum.grid, 0.9, -0.1, -0.11);
  sources.push_back({sum.grid.x(0), 0, -0.1, 1e6F, 0});
  const Result result = evaluate(sources, sum, {.engine = Engine::kEnvelope});
  expect_error(exact_error(sources, sum, result.field), 1e-3);

  const Sum far_end{{400, 128, 8e-6, 8e-6, 600 * 8e-6}};
  std::vector<Complex> part;
  for (int row = 0; row < 128; ++row) {
    part.insert(part.end(), result.field.begin() + row * 1600 + 1200, result.field.begin() + (row + 1) * 1600);
  }
  expect_error(exact_error(sources, far_end, part), 1e-3);
}

TEST_P(Accuracy, OneFarOutlier) {
  Draw draw(5);
  for (const Source& outlier :
       {Source{40, -3, -0.1, 400, 0}, Source{0, 0, -900, 9000, 0}, Source{1e25, 0, 0.1, 1, 0}}) {
    auto sources = draw.cloud(2000, kSmall.grid, 0.8, -0.1, -0.12);
    sources.push_back(outlier);
    for (const Sum& sum : {kSmall, Sum{kSmall.grid, 532e-9, std::nullopt}}) {
      EXPECT_GE(expect_within(sources, sum, Engine::kEnvelope, 1e-3).envelope_sources, 2000);
    }
  }
}

TEST_P(Accuracy, AmplitudesOfAnyScale) {
  for (const float scale : {1e-18F, 1e18F}) {
    Draw draw(6);
    auto sources = draw.cloud(1000, kSmall.grid, 0.8, 0.1, 0.12);
    for (Source& source : sources) source.amplitude *= scale;
    EXPECT_EQ(expect_within(sources, kSmall, Engine::kEnvelope, 1e-3).direct_sources, 0);
  }
}

HOLOSUM_AT_EACH_PRECISION(Accuracy);

}  // namespace
}  // namespace holosum::test
