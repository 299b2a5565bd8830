// The parts of the viewer that need neither a window nor a thread.
#include <gmock/gmock.h>

#include "app/viewer/model/focus.hpp"
#include "app/viewer/model/folder.hpp"
#include "app/viewer/model/numbers.hpp"
#include "app/viewer/model/orbit.hpp"
#include "app/viewer/model/pan_zoom.hpp"
#include "app/viewer/model/performance_log.hpp"
#include "tests/viewer/fixtures.hpp"

namespace holosum::viewer {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

Settings with_seed(int64_t seed) { return {.scene = {.seed = seed}}; }

TEST(History, TakesAllEditsBetweenCommitsAsOneStep) {
  History history(with_seed(0));
  for (const int seed : {1, 2, 3}) history.edit(with_seed(seed));
  history.commit();
  history.edit(with_seed(4));
  history.undo();
  EXPECT_EQ(history.current().scene.seed, 3);
  history.undo();
  EXPECT_EQ(history.current().scene.seed, 0);
  EXPECT_FALSE(history.can_undo());
  history.redo();
  EXPECT_EQ(history.current().scene.seed, 3);
  history.edit(with_seed(5));
  history.redo();
  EXPECT_EQ(history.current().scene.seed, 5);
  EXPECT_FALSE(history.can_redo());
}

TEST(Patience, LetsShortSumsFinishAndRestartsLongOnes) {
  EXPECT_FALSE(worth_restarting({.elapsed_ms = 5, .done = 0.001}, 0));
  EXPECT_FALSE(worth_restarting({.elapsed_ms = 9900, .done = 0.99}, 0));
  EXPECT_TRUE(worth_restarting({.elapsed_ms = 100, .done = 0.01}, 1e6));
}

TEST(Patience, FinishesOneSecondSumsDuringAnEndlessDrag) {
  double wasted_ms = 0;
  while (worth_restarting({.elapsed_ms = 50, .done = 0.05}, wasted_ms) && wasted_ms < 1e4) wasted_ms += 50;
  EXPECT_LE(wasted_ms, 1000);
}

TEST(Numbers, AreTheDoublesThatTheCommandLineReads) {
  const Setting& wavelength = find_setting("wavelength");
  EXPECT_EQ(read_number(wavelength, "633"), 633e-9);
  EXPECT_EQ(read_number(wavelength, "1.55 um"), 1.55e-6);
  EXPECT_EQ(drag_number(wavelength, 532e-9, 101, false), 633e-9);
  EXPECT_EQ(drag_number(wavelength, 532e-9, 8, true), 532.8e-9);
  EXPECT_EQ(drag_number(wavelength, 532e-9, -1e4, false), wavelength.range.least);
  EXPECT_THAT(test::refusal([&] { read_number(wavelength, "green"); }), HasSubstr("wavelength"));
}

TEST(Numbers, OfEverySettingCanBeDraggedFromItsExampleAndFromZero) {
  for (const Setting& setting : all_settings()) {
    for (const double start : example_numbers(setting)) {
      EXPECT_LT(drag_number(setting, start, -100, false), drag_number(setting, start, 100, false)) << setting.name;
      EXPECT_GT(drag_number(setting, 0, 100, false), 0) << setting.name;
    }
  }
}

TEST(PanZoom, KeepsWhatIsUnderTheMouseThere) {
  PanZoom view;
  view.lay_out({800, 600}, {1920, 1080});
  EXPECT_THAT(view.to_view({1920, 1080}), ElementsAre(DoubleNear(800, 0.5), DoubleNear(525, 0.5)));
  const Pair texel = view.to_picture({200, 150});
  view.zoom_about({200, 150}, 16);
  view.lay_out({800, 600}, {1920, 1080});
  EXPECT_EQ(view.zoom(), 16);
  EXPECT_THAT(view.to_view(texel), ElementsAre(DoubleNear(200, 1), DoubleNear(150, 1)));
}

TEST(Orbit, DraggingFollowsTheMouse) {
  const Orbit head_on{.yaw = 0, .pitch = 0};
  EXPECT_THAT(turn_model({}, head_on, {50, 0}), ElementsAre(0, DoubleNear(0.4, 1e-3), 0));
  EXPECT_THAT(turn_model({}, head_on, {0, 50}), ElementsAre(DoubleNear(0.4, 1e-3), 0, 0));

  const Projection projection(Orbit{}, {.half_size = glm::dvec3(0.01)}, {400, 300});
  const Pair moved = move_model({}, projection, {30, -20});
  const glm::dvec3 on_screen = projection({moved[0], moved[1], 0}) - projection({0, 0, 0});
  EXPECT_NEAR(on_screen.x, 30, 1);
  EXPECT_NEAR(on_screen.y, -20, 1);
}

TEST(Focus, GoesToTheLitPointUnderTheMouse) {
  const Sketch sketch{.points = {{-1e-3F, 0, -0.1F}, {1e-3F, 0, -0.3F}, {0, 0, -0.2F, 0, 0, 0, PointState::kHidden}},
                      .placement = Placement{.focus = -0.2}};
  Settings settings;
  EXPECT_NEAR(focus_at(settings, sketch, {0.9e-3, 0}, 5e-4).value_or(0), 0.3, 1e-6);
  EXPECT_FALSE(focus_at(settings, sketch, {0, 0}, 5e-4));

  // Through a pupil at the hologram, the near point looks twice as far out in the plane of focus.
  settings.reconstruction.pupil = 1e-3;
  EXPECT_NEAR(focus_at(settings, sketch, {-2e-3, 0}, 1e-4).value_or(0), 0.1, 1e-6);
}

TEST(PerformanceLog, WeighsOnlyMeasuredOccupancyByItsTime) {
  PerformanceLog log;
  log.add_launch({.name = "sort", .theoretical_occupancy = 1, .achieved_occupancy = 0.9}, 1);
  log.add_launch({.name = "direct", .theoretical_occupancy = 0.5, .achieved_occupancy = 0.4}, 2);
  log.add_launch({.name = "direct", .theoretical_occupancy = 0.5}, 1);
  log.add_launch({.name = "cuFFT"}, 2.5);
  log.sample(2);
  log.add_launch({.name = "cuFFT"}, 0.25);
  log.sample(3);
  log.add_launch({.name = "step", .theoretical_occupancy = 0.75}, 0.5);
  log.sample(4);
  EXPECT_THAT(log.now.occupancy, ElementsAre(testing::FieldsAre(2, 0.625, testing::DoubleEq(0.525)),
                                             testing::FieldsAre(4, 0.75, testing::IsNan())));
  const std::vector<KernelUse>& kernels = log.now.launches.kernels;
  ASSERT_EQ(kernels.size(), 4);
  EXPECT_EQ(kernels[0].name, "direct");
  EXPECT_EQ(kernels[0].launches, 2);
  EXPECT_EQ(kernels[0].longest_ms, 2);
  EXPECT_FALSE(kernels[1].achieved_occupancy);
}

TEST(PerformanceLog, KeepsTheLongestOfAnyNumberOfLaunchesInFewBars) {
  PerformanceLog log;
  for (int i = 0; i < 100'001; ++i) log.add_launch({.name = "step"}, i == 777 ? 9 : 0.5);
  EXPECT_LE(log.now.bars.size(), 512);
  double total_ms = 0;
  for (const LaunchBar& bar : log.now.bars) total_ms += bar.total_ms;
  EXPECT_EQ(total_ms, 50'009);
  EXPECT_EQ(std::ranges::count(log.now.bars, 9, &LaunchBar::longest_ms), 1);
}

TEST(Folder, ListsFoldersAndThenMatchingFilesInAnyLetterCase) {
  const test::Scratch scratch;
  for (const char* name : {"b.PLY", "A.ply", "c.txt", ".hidden.ply", "z/inside.ply"}) scratch.write(name, "");
  std::vector<std::string> names;
  for (const FolderEntry& entry : list_folder(scratch.path(), {".ply"})) names.push_back(entry.name);
  EXPECT_THAT(names, ElementsAre("z", "A.ply", "b.PLY"));
}

TEST(Preferences, KeepAnyFileName) {
  const test::Scratch scratch;
  Preferences preferences{.zoom = 1.25, .monitor = "HDMI 1 \"SLM\""};
  for (const std::string& name : {test::kAwkwardName, std::string("two\nlines\\"), test::kAwkwardName}) {
    preferences.add_recent(name);
  }
  EXPECT_EQ(preferences.recent.size(), 2);
  write_preferences(preferences, scratch / "new/viewer.txt");
  EXPECT_EQ(read_preferences(scratch / "new/viewer.txt"), preferences);
  EXPECT_EQ(read_preferences(scratch.write("damaged.txt", "zoom 1e9\nrecent")), Preferences{});
}

}  // namespace
}  // namespace holosum::viewer
