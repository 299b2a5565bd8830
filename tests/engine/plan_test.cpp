// A plan that is kept, and run both ways.
#include <gmock/gmock.h>

#include "tests/engine/exact_sum.hpp"

namespace holosum::test {
namespace {

using Planned = EngineTest;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Source> with_near_sources(int each) {
  auto sources = mixed_scene(each);
  for (const Source& source : Draw(1).cloud(each / 4, kSum.grid, 1, -0.003, 0.003)) sources.push_back(source);
  return sources;
}

std::vector<Source> weighed(std::vector<Source> sources, const std::vector<Complex>& weights) {
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i].amplitude = static_cast<float>(std::abs(widened(weights[i])));
    sources[i].phase = static_cast<float>(std::arg(widened(weights[i])));
  }
  return sources;
}

TEST_P(Planned, TakesWeightsOfAnyScaleAndZerosKeepTheirPlace) {
  const auto sources = mixed_scene();
  HostPlan plan(backend(), sources, kSum);
  const std::vector<Complex> zeros(sources.size());
  EXPECT_TRUE(plan.forward(zeros) == std::vector<Complex>(kSum.grid.texels()));
  EXPECT_TRUE(plan.adjoint(std::vector<Complex>(kSum.grid.texels())).values == zeros);
  for (const float scale : {1e-18F, 1.0F, 1e18F}) {
    auto weights = Draw(2).noise(sources.size());
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = weights[i] * (i % 3 == 0 ? 0 : scale);
    EXPECT_LE(exact_error(weighed(sources, weights), kSum, plan.forward(weights), 2'000'000), 1e-3) << scale;
  }
}

TEST_P(Planned, GivesTheSameBytesWhateverRanBetweenAndWhateverTheBudget) {
  const auto sources = with_near_sources(700);
  const auto weights = Draw(3).noise(sources.size());
  const auto field = Draw(4).noise(kSum.grid.texels());
  for (const Engine engine : {Engine::kDirect, Engine::kEnvelope}) {
    HostPlan plan(backend(), sources, kSum, {.engine = engine, .launch_budget = 10});
    const auto forward = plan.forward(weights);
    const size_t launches = plan.latest.launches.size();
    const HostPlan::Adjoint adjoint = plan.adjoint(field, true);

    HostPlan sliced(backend(), sources, kSum, {.engine = engine, .launch_budget = 1e-5});
    evaluate(mixed_scene(100), {{200, 100}});
    EXPECT_TRUE(sliced.adjoint(field, true).slopes == adjoint.slopes);
    EXPECT_TRUE(sliced.forward(weights) == forward);
    EXPECT_GT(sliced.latest.launches.size(), launches);
    EXPECT_TRUE(plan.forward(weights, {.queue = true}) == forward);
    EXPECT_TRUE(plan.adjoint(field, true, {.queue = true}).values == adjoint.values);
  }
}

// Small enough for compute-sanitizer.
TEST_P(Planned, EveryKernelOnASmallScene) {
  const Sum sum{{150, 70}, 532e-9, BandLimit{1, 0.25}};
  std::vector<Source> sources = Draw(5).cloud(700, sum.grid, 1, -0.4, -0.5);
  for (const Source& source : Draw(6).cloud(40, sum.grid, 1, -0.001, 0.001)) sources.push_back(source);
  const auto field = Draw(7).noise(sum.grid.texels());
  const auto check = [&](const std::vector<Source>& points, const Sum& wanted, Engine engine) {
    HostPlan plan(backend(), points, wanted, {engine});
    for (const bool slopes : {false, true})
      EXPECT_LE(plan.verify_adjoint(field, plan.adjoint(field, slopes).values), 1e-3);
    return plan.latest.tile_sizes.front();
  };
  check(sources, sum, Engine::kEnvelope);
  check({sources.end() - 60, sources.end()}, sum, Engine::kDirect);
  EXPECT_EQ(check(Draw(8).cloud(100, sum.grid, 1, 0.01, 0.012), {sum.grid}, Engine::kEnvelope), 32);
}

TEST_P(Planned, SourcesThatAreOffOrMissReceiveNothing) {
  HostPlan plan(backend(), {{0, 0, -0.1, 0, 0}, {0, 0, -0.1, 1, 0}, {1, 0, -0.1, 1, 0}}, kSum);
  const HostPlan::Adjoint got = plan.adjoint(Draw(5).noise(kSum.grid.texels()), true);
  for (const size_t source : {0, 1, 2}) {
    EXPECT_EQ(got.values[source] == Complex{}, source != 1);
    EXPECT_EQ(got.slopes[3 * source + 2] == Complex{}, source != 1);
  }
}

TEST_P(Planned, WritesEveryTexelWhetherOrNotItsTileIsLit) {
  const Sum wide{{3000, 200}};
  for (const double spread : {0.05, 1.0}) {
    const auto sources = Draw(15).cloud(5000, wide.grid, spread, -0.1, -0.11);
    const auto weights = Draw(16).noise(sources.size());
    HostPlan plan(backend(), sources, wide, {.engine = Engine::kEnvelope});
    const auto field = plan.forward(weights);
    EXPECT_GT(plan.latest.tile_sizes.front(), 64) << spread;
    EXPECT_TRUE(std::ranges::all_of(field, [](Complex value) { return std::isfinite(value.re); })) << spread;
    EXPECT_EQ(field.front() == Complex{}, spread < 1);
    EXPECT_LE(exact_error(weighed(sources, weights), wide, field), 1e-3) << spread;
  }
}

TEST_P(Planned, KeepsToASmallWorkspace) {
  constexpr int64_t kWorkspace = 4'000'000;
  constexpr size_t kPlanBytes = 36;
  const auto sources = Draw(12).cloud(100'000, kSum.grid, 0.8, -0.1, -0.15);
  const auto field = Draw(13).noise(kSum.grid.texels());
  const size_t before = backend().memory().peak_bytes();
  HostPlan plan(backend(), sources, kSum, {.workspace = kWorkspace});
  const auto values = plan.adjoint(field, true).values;
  EXPECT_FALSE(plan.latest.checked);  // A check takes a second plan.
  const auto weights = Draw(14).noise(sources.size());
  EXPECT_LE(exact_error(weighed(sources, weights), kSum, plan.forward(weights)), 1e-3);
  EXPECT_FALSE(plan.latest.checked);
  const size_t arrays = (4 + 2) * sources.size() * sizeof(Complex);
  EXPECT_LE(backend().memory().peak_bytes() - before,
            kWorkspace + sources.size() * (sizeof(Source) + kPlanBytes) + arrays);
  EXPECT_LE(plan.verify_adjoint(field, values), 1e-3);
}

TEST_P(Planned, RefusesWhatIsNotFiniteOrDoesNotFit) {
  const auto sources = mixed_scene(100);
  HostPlan plan(backend(), sources, kSum);
  std::vector<Complex> weights = Draw(6).noise(sources.size()), field = Draw(7).noise(kSum.grid.texels());
  const auto right = plan.forward(weights);
  const Complex kept = std::exchange(weights[17], {NAN, 0});
  field.back().im = INFINITY;
  EXPECT_THAT([&] { plan.forward(weights); }, ThrowsMessage<InputError>(HasSubstr("weights hold a value that is not")));
  EXPECT_THAT([&] { plan.adjoint(field); }, ThrowsMessage<InputError>(HasSubstr("field holds a value that is not")));
  EXPECT_THAT([&] { plan.forward({{1, 0}}); }, ThrowsMessage<InputError>(HasSubstr("has 400 points, not 1")));
  EXPECT_THROW(plan.adjoint({{1, 0}}), InputError);
  weights[17] = kept;
  EXPECT_TRUE(plan.forward(weights) == right);
}

TEST_P(Planned, CancellingLeavesItUsableAndProgressRisesToOne) {
  const auto field = Draw(8).noise(kSum.grid.texels());
  HostPlan plan(backend(), with_near_sources(1000), kSum, {.launch_budget = 1e-5});
  std::vector<double> progress;
  const auto before = plan.adjoint(field, false, {{}, [&](const Launch&, double done) { progress.push_back(done); }});
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_NEAR(progress.back(), 1, 1e-9);
  std::stop_source stop;
  EXPECT_THROW(plan.adjoint(field, false, {stop.get_token(), [&](const Launch&, double) { stop.request_stop(); }}),
               Cancelled);
  EXPECT_TRUE(plan.adjoint(field).values == before.values);
}

HOLOSUM_ON_EACH_BACKEND(Planned);

}  // namespace
}  // namespace holosum::test
