// The scheduler against a device whose clock is made up.
#include "core/engine/run/scheduler.hpp"

#include <gtest/gtest.h>

#include "core/base/error.hpp"

namespace holosum::engine {
namespace {

constexpr double kBudgetMs = 8;
constexpr double kOverheadMs = 0.02;

class FakeDevice final : public LaunchQueue {
 public:
  explicit FakeDevice(std::function<double(int64_t)> unit_ms) : unit_ms_(std::move(unit_ms)) {}

  [[nodiscard]] Pace pace() const override { return {2, 1, 1}; }
  void restart_clock() override { now_ms = 0; }
  void launch(const Work& /*work*/, int64_t begin, int64_t end) override {
    EXPECT_EQ(begin, next_unit);
    EXPECT_GT(end, begin);
    double duration = kOverheadMs;
    for (int64_t unit = begin; unit < end; ++unit) duration += unit_ms_(unit);
    queued.push_back({now_ms, duration, std::nullopt});
    EXPECT_LE(queued.size(), 2U);
    now_ms += duration;
    longest_ms = std::max(longest_ms, duration);
    next_unit = end;
    ++launches;
  }
  void launch_unwatched(const Work& /*work*/, int64_t begin, int64_t end) override { unwatched_units += end - begin; }
  Timing wait() override {
    const Timing timing = queued.front();
    queued.pop_front();
    if (lost) throw DeviceLost("lost");
    return timing;
  }

  std::deque<Timing> queued;
  double now_ms = 0, longest_ms = 0;
  int64_t next_unit = 0, launches = 0, unwatched_units = 0;
  bool lost = false;

 private:
  std::function<double(int64_t)> unit_ms_;
};

std::vector<Launch> run_all(FakeDevice& device, const std::vector<UnitRun>& runs, const Monitor& monitor = {}) {
  Scheduler scheduler(device, kBudgetMs, monitor);
  scheduler.run(DirectWork{}, runs);
  return scheduler.finish();
}

TEST(Scheduler, StaysUnderTheBudgetAndWastesLittleOnDevicesOfAnySpeed) {
  for (const double slowness : {1.0, 1.7, 5.0, 15.0}) {
    SCOPED_TRACE(slowness);
    FakeDevice device([&](int64_t) { return 1e-3 * slowness; });
    const auto launches = run_all(device, {{400'000, 400}});
    EXPECT_EQ(device.next_unit, 400'000);
    EXPECT_EQ(std::ssize(launches), device.launches);
    EXPECT_LT(device.longest_ms, 2 * kBudgetMs);
    EXPECT_LE(launches[launches.size() / 2].duration_ms, kBudgetMs);
    EXPECT_LT(device.now_ms, 1.01 * 400 * slowness);
  }
}

TEST(Scheduler, LeavesOnlyHalfABudgetOfWorkUnwatched) {
  FakeDevice device([](int64_t) { return 1e-3; });
  const Monitor monitor{.queue = true};
  Scheduler scheduler(device, kBudgetMs, monitor);
  const UnitRun short_run{1500, 1.5};
  for (int i = 0; i < 3; ++i) scheduler.run(DirectWork{}, {&short_run, 1});
  scheduler.finish();
  EXPECT_EQ(device.unwatched_units, 3000);
  EXPECT_EQ(device.next_unit, 1500);
}

TEST(Scheduler, StartsSmall) {
  FakeDevice device([](int64_t) { return 1e-3; });
  EXPECT_LT(run_all(device, {{100'000, 100}}).front().duration_ms, kBudgetMs / 8);
}

TEST(Scheduler, IsNotFooledByUnitsThatTurnOutToBeEmpty) {
  FakeDevice device([](int64_t unit) { return unit < 300'000 ? 1e-6 : 1.5e-3; });
  run_all(device, {{400'000, 400}});
  EXPECT_LT(device.longest_ms, 2 * kBudgetMs);
}

TEST(Scheduler, PacksUnequalUnitsByTheirCost) {
  FakeDevice device([](int64_t unit) { return unit < 200'000 ? 1e-4 : 0.5; });
  run_all(device, {{200'000, 20}, {0, 1}, {300, 150}});
  EXPECT_EQ(device.next_unit, 200'300);
  EXPECT_LE(device.longest_ms, kBudgetMs);
}

TEST(Scheduler, BacksOffWhenTheDeviceSlowsDown) {
  FakeDevice device([](int64_t unit) { return unit < 100'000 ? 1e-3 : 4e-3; });
  const auto launches = run_all(device, {{200'000, 200}});
  EXPECT_LE(std::ranges::count_if(launches, [](const Launch& launch) { return launch.duration_ms > kBudgetMs; }), 3);
}

TEST(Scheduler, LaunchesAUnitThatAloneIsOverTheBudget) {
  FakeDevice device([](int64_t) { return 30; });
  EXPECT_EQ(run_all(device, {{5, 150}}).size(), 5U);
}

TEST(Scheduler, StopsWithinTwoLaunches) {
  FakeDevice device([](int64_t) { return 1e-3; });
  std::stop_source stop;
  int seen = 0;
  const Monitor monitor{stop.get_token(), [&](const Launch&, double) {
                          if (++seen == 5) stop.request_stop();
                        }};
  EXPECT_THROW(run_all(device, {{1'000'000, 1000}}, monitor), Cancelled);
  EXPECT_LE(device.launches, 5 + 2);
  EXPECT_TRUE(device.queued.empty());
}

TEST(Scheduler, ReportsRisingProgressAndTheRegionsThatItTouched) {
  FakeDevice device([](int64_t) { return 0.5; });
  std::vector<double> progress;
  const Monitor monitor{{}, [&](const Launch&, double done) { progress.push_back(done); }};
  const auto launches = run_all(device, {{40, 20, {0, 0, 64, 64}}, {40, 20, {64, 0, 64, 64}}}, monitor);
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.back(), 1);
  EXPECT_EQ(launches.front().region, (Region{0, 0, 64, 64}));
  EXPECT_EQ(launches.back().region, (Region{64, 0, 64, 64}));
}

TEST(Scheduler, PassesOnALostDeviceAndLeavesNothingQueued) {
  FakeDevice device([](int64_t) { return 1e-3; });
  device.lost = true;
  EXPECT_THROW(run_all(device, {{100'000, 100}}), DeviceLost);
  EXPECT_TRUE(device.queued.empty());
}

}  // namespace
}  // namespace holosum::engine
