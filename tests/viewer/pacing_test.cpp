// The playhead and the pacer, on a clock that the tests move.
#include <gmock/gmock.h>

#include "app/viewer/model/playhead.hpp"
#include "app/viewer/model/step_pacer.hpp"
#include "core/base/random.hpp"

namespace holosum::viewer {
namespace {

using testing::Each;
using testing::ElementsAre;

Playhead::Time at(double ms) {
  return Playhead::Time(std::chrono::hours(1) + std::chrono::microseconds(std::llround(1e3 * ms)));
}

struct Screening {
  Playhead::State state;
  std::vector<int> frames, refreshes;  ///< Each that was shown, and for how long.
};

/// A worker that takes `work_ms` over a frame, and a display that claims 60 Hz, whose thread wakes up to 3 ms late.
Screening screen(Playhead::State state, double work_ms, double real_hz = 60, double seconds = 100) {
  Playhead playhead;
  state.playing = true;
  playhead.change([&](Playhead::State& own) { own = state; });
  Screening seen;
  std::optional<Playhead::Cue> cue;
  double done_ms = 0, refresh_ms = 0;
  for (int tick = 0, refreshes = 0; tick < 4000 * seconds; ++tick) {
    const double ms = tick / 4.0;
    if (cue && ms >= done_ms) {
      playhead.finish(*cue, {{nullptr, {static_cast<int>(cue->frame)}}}, at(ms));
      cue.reset();
    }
    if (const auto due = playhead.next_cue(); !cue && due && at(ms) >= *due) {
      cue = playhead.cue(at(ms));
      done_ms = ms + work_ms;
    }
    if (ms < refresh_ms || !playhead.state().playing) continue;
    for (const SlmImage& image : playhead.refresh(at(ms), 60)) {
      seen.frames.push_back(image.channels.front());
      seen.refreshes.push_back(0);
    }
    if (!seen.refreshes.empty()) ++seen.refreshes.back();
    ++refreshes;
    refresh_ms = 1e3 * refreshes / real_hz + 3 * random_unit(1, refreshes);
  }
  seen.state = playhead.state();
  return seen;
}

TEST(Playhead, KeepsStepWithADisplayWhoseClockDiffers) {
  for (const double real_hz : {59.94, 60.1}) {
    for (const int each : {1, 2}) {
      const Screening seen = screen({.frames = 50, .loops = true, .rate = 60.0 / each}, 12, real_hz);
      EXPECT_EQ(seen.state.dropped, 0);
      EXPECT_NEAR(seen.state.shown, 100 * real_hz / each, 3);
      EXPECT_THAT(std::span(seen.refreshes).subspan(5, seen.refreshes.size() - 6), Each(each));
    }
  }
}

TEST(Playhead, DropsAndCountsWhatASlowWorkerCannotMake) {
  const Screening seen = screen({.frames = 600, .rate = 60}, 50, 60, 11);
  EXPECT_FALSE(seen.state.playing);
  EXPECT_EQ(seen.state.frame, 599);
  EXPECT_NEAR(seen.frames.size(), 200, 3);
  EXPECT_EQ(seen.state.shown, seen.frames.size());
  EXPECT_EQ(seen.state.dropped, seen.frames.back() + 1 - std::ssize(seen.frames));
}

TEST(Playhead, DelaysARearrangementAndDropsNothing) {
  const Screening seen = screen({.frames = 6, .skips = false, .rate = 60}, 50, 60, 1);
  EXPECT_THAT(seen.frames, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(seen.state.dropped, 0);
}

TEST(StepPacer, SettlesOnTheStepsThatFit) {
  const auto settled = [](double step_ms, double other_ms, int most, double plain_ms = 10) {
    StepPacer pacer;
    pacer.record(most, 400 + (most + 1) * step_ms, other_ms, false);  // With the start-up.
    std::optional<int> steps;
    for (int frame = 0; frame < 12; ++frame) {
      steps = pacer.steps_within(33, most);
      if (steps) pacer.record(*steps, (*steps + 1) * step_ms, other_ms, true);
      if (!steps) pacer.record_plain(plain_ms);
    }
    return steps;
  };
  EXPECT_EQ(settled(1, 5, 10), 10);
  EXPECT_EQ(settled(4, 5, 10), 5);
  EXPECT_EQ(settled(20, 5, 10), std::nullopt);
  EXPECT_EQ(settled(1, 130, 10), 10);
  EXPECT_GT(settled(2, 31, 10, 35), 3);
  EXPECT_EQ(settled(2000, 130, 10), std::nullopt);
  EXPECT_EQ(settled(2000, 130, 10, 20'000), 1);
}

}  // namespace
}  // namespace holosum::viewer
