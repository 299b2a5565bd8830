// Plans for scenes far larger than a test could sum.
#include <gtest/gtest.h>

#include "core/engine/plan/partition.hpp"
#include "core/engine/standard_scenes.hpp"

namespace holosum::engine {
namespace {

constexpr double kCycle = 1e-9;
constexpr Machine kCard{.direct_term = 0.5 * kCycle,
                        .candidate = 6 * kCycle,
                        .patch_source = 85 * kCycle,
                        .cell_source = 78 * kCycle,
                        .envelope = 1500 * kCycle,
                        .block_product = 520 * kCycle,
                        .field_texel = 6 * kCycle,
                        .reference_term = 6 * kCycle,
                        .chirp = 6 * kCycle,
                        .launch = 0.03,
                        .list_entry = 6e-6,
                        .rounding = kHalfRounding,
                        .workers = 2112,
                        .together = 4,
                        .block_bytes = 4096,
                        .step_bytes = 640 << 20};

Partition plan_for(const std::vector<Source>& sources, const Sum& sum, const EngineOptions& options = {},
                   uint32_t weight = 1) {
  const Space space = make_space(sum);
  Survey survey{};
  for (const Source& source : sources) survey.tally<PlainAtomics>(source, space);
  for (uint32_t& count : survey.counts) count *= weight;
  return partition_sources(survey, space, options, kCard, Use::kOnce);
}

Partition plan_for(const StandardScene& scene, const EngineOptions& options = {}) {
  return plan_for(scene.sources(10'000), scene.sum(), options, scene.count / 10'000);
}

int64_t sources_by(const Partition& partition, Method method) {
  int64_t count = 0;
  for (const Slab& slab : partition.slabs) count += slab.scheme.method == method ? slab.swarm.count : 0;
  return count;
}

TEST(Planner, SendsNoSourceOfAStandardSceneThroughTheDirectKernel) {
  for (const StandardScene& scene : kStandardScenes) {
    const Partition partition = plan_for(scene);
    EXPECT_EQ(sources_by(partition, Method::kEnvelope) + sources_by(partition, Method::kPatch), scene.count)
        << scene.name;
  }
}

TEST(Planner, GoesDirectUnderHalfPrecisionsFloor) {
  const StandardScene& scene = kStandardScenes[0];
  EXPECT_EQ(sources_by(plan_for(scene, {Engine::kEnvelope, 2e-4}), Method::kDirect), scene.count);
}

TEST(Planner, SpendsALooserToleranceOnSpeed) {
  const auto cost = [](double tolerance) {
    return plan_for(kStandardScenes[0], {.tolerance = tolerance}).slabs[0].scheme.cost_ms;
  };
  EXPECT_LT(cost(1e-2), cost(1e-3));
  EXPECT_LT(cost(1e-3), cost(1e-4));
}

TEST(Planner, KeepsAnOutlierFromSpoilingTheRest) {
  const StandardScene& scene = kStandardScenes[0];
  const Sum sum{scene.sum().grid, 532e-9, std::nullopt};
  auto sources = scene.sources(20'000);
  const Partition clean = plan_for(sources, sum);
  sources.push_back({3, 0, -0.12, 1, 0});
  const Partition spoilt = plan_for(sources, sum);
  EXPECT_EQ(spoilt.slabs.front().scheme.cost_ms, clean.slabs.front().scheme.cost_ms);
  EXPECT_EQ(spoilt.slabs.back().swarm.count, 1);
}

TEST(Planner, GivesEverySourceACellOfItsOwnSlab) {
  const StandardScene& deep = kStandardScenes[4];
  const auto sources = deep.sources(5000);
  const Partition partition = plan_for(sources, deep.sum());
  const CellFinder finder{
      make_space(deep.sum()),
      partition.bins.data(),
      partition.layers.data(),
      partition.cells,
  };
  for (const Source& source : sources) {
    const uint32_t cell = finder.cell_of(source);
    ASSERT_LT(cell, partition.cells);
    const Layer& layer = *std::prev(std::ranges::upper_bound(partition.layers, cell, {}, &Layer::first_cell));
    const double depth = -source.z / 532e-9;
    EXPECT_GE(depth, layer.front * (1 - 1e-5));
    EXPECT_LE(depth, layer.back * (1 + 1e-5));
  }
}

}  // namespace
}  // namespace holosum::engine
