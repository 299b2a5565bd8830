// Plans for scenes far larger than a test could sum.
#include <gtest/gtest.h>

#include "core/engine/plan/partition.hpp"
#include "core/engine/standard_scenes.hpp"

namespace holosum::engine {
namespace {

constexpr Card kH100{"NVIDIA H100 80GB HBM3", 90, 132, 1'980'000},
    kRtx4060{"NVIDIA GeForce RTX 4060", 89, 24, 2'460'000}, kGtx1660{"NVIDIA GeForce GTX 1660", 75, 22, 1'785'000};

Partition plan_for(const std::vector<Source>& sources, const Sum& sum, const EngineOptions& options = {},
                   uint32_t weight = 1, const Card& card = kH100) {
  const Space space = make_space(sum);
  Survey survey{};
  for (const Source& source : sources) survey.tally<PlainAtomics>(source, space);
  for (uint32_t& count : survey.counts) count *= weight;
  return partition_sources(survey, space, options, machine_of(card), Use::kOnce);
}

Partition plan_for(const StandardScene& scene, const EngineOptions& options = {}, const Card& card = kH100) {
  return plan_for(scene.sources(10'000), scene.sum(), options, scene.count / 10'000, card);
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

TEST(Planner, NorOneOfAWideAngleOrATightTolerance) {
  const StandardScene steep{"", 100'000, 8192, 8192, 0.25e-6, 1e-3, 2e-3};
  const StandardScene touching{"", 1'000'000, 3840, 2160, 3.74e-6, 2.2e-3, 6e-3};
  for (const Card& card : {kH100, kRtx4060}) {
    EXPECT_EQ(sources_by(plan_for(steep, {}, card), Method::kDirect), 0);
    EXPECT_EQ(sources_by(plan_for(touching, {}, card), Method::kDirect), 0);
    for (const double tolerance : {5e-4, 2e-4, 1e-4})
      EXPECT_EQ(sources_by(plan_for(kStandardScenes[1], {.tolerance = tolerance}, card), Method::kDirect), 0);
  }
}

TEST(Planner, SplitsOperandsOnlyNearHalfPrecisionsFloor) {
  EXPECT_TRUE(plan_for(kStandardScenes[0], {.tolerance = 4e-4}).slabs[0].scheme.split);
  EXPECT_FALSE(plan_for(kStandardScenes[0]).slabs[0].scheme.split);
}

TEST(Planner, KnowsEachCardsTensorCores) {
  const auto slowness = [](const Card& card) {
    const Machine machine = machine_of(card);
    return machine.plain.patch_source / (1024 * machine.direct_term);
  };
  EXPECT_LT(slowness(kH100), slowness({"NVIDIA RTX A6000", 86, 84, 1'800'000}));
  EXPECT_LT(slowness({"NVIDIA RTX A6000", 86, 84, 1'800'000}), slowness(kRtx4060));
  EXPECT_LT(slowness({"Tesla T4", 75, 40, 1'590'000}), 0.5);
  EXPECT_LT(slowness({"NVIDIA GeForce RTX 2060", 75, 30, 1'680'000}), 0.5);
  EXPECT_GT(slowness({"NVIDIA T600", 75, 10, 1'335'000}), 5);

  // Without any, patches are slower than the direct sum, and large envelopes are still far faster.
  EXPECT_EQ(sources_by(plan_for(kStandardScenes[5], {}, kGtx1660), Method::kPatch), 0);
  EXPECT_EQ(sources_by(plan_for(kStandardScenes[1], {}, kGtx1660), Method::kEnvelope), kStandardScenes[1].count);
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
