// Films and sequences in the workbench, against what `holosum render` writes.
#include "core/io/ffmpeg/ffmpeg.hpp"
#include "tests/viewer/workbench_test.hpp"

namespace holosum::viewer {
namespace {

using testing::HasSubstr;

class PlaybackTest : public WorkbenchTest {
 protected:
  /// Its right half is a ramp of depth, whose range grows from frame to frame.
  void write_film() {
    scene = scratch / "film.mkv";
    const std::string picture = "testsrc=size=48x32:rate=25,format=gbrp[a];";
    const std::string depth = "color=size=48x32:rate=25,format=gray,geq=lum=X*(1+N/3),format=gbrp[b];";
    Ffmpeg encoder({"-f", "lavfi", "-i", picture + depth + "[a][b]hstack", "-frames:v", "12", "-c:v", "ffv1",
                    Ffmpeg::url_of(scene)});
    ASSERT_EQ(encoder.finish({}), "");
  }
  void write_scenes() {
    for (int i = 2; i >= 0; --i) {
      scene = scratch.write(fmt::format("coil-{}.csv", i), test::helix() + fmt::format("{},0,0,9,9,9\n", 0.8 * i));
    }
  }
  void render(test::Words words) {
    words.insert(words.begin(), {test::program(), "render", scene, "-o", scratch / "out.png", "--size", "192x128",
                                 "--distance", "20mm", "--quiet", "--afresh"});
    ASSERT_EQ(test::Child(words).wait(), 0);
  }
  /// What the SLM is given at rest, and what an export writes.
  void expect_to_show(const std::string& rendered) {
    finish();
    EXPECT_EQ(workbench->error + results().error, "");
    const std::optional<Exported> exported = find_exported(scratch / rendered);
    ASSERT_TRUE(exported);
    ASSERT_EQ(results().slm_images.size(), 1);
    EXPECT_TRUE(*results().slm_images[0].frame ==
                std::get<Frame>(read_stored(exported->settings, exported->frames[0])));
    if (workbench->shows_exported()) return;
    workbench->export_to(Product::kHologram, scratch / ("own-" + rendered));
    finish();
    EXPECT_TRUE(scratch.read("own-" + rendered) == scratch.read(rendered));
  }
  Timeline& timeline() { return workbench->timeline(); }
  void seek(int64_t frame) {
    timeline().seek(frame);
    workbench->advance();
  }
};

TEST_F(PlaybackTest, AFilmKeepsTheDepthAndPlaceThatRenderGivesIt) {
  write_film();
  render({"--depth-in", "right"});
  start();
  workbench->slm.on = true;
  workbench->edit([](Settings& settings) { settings.file.depth_in = DepthIn::kRight; });
  expect_to_show("out-000.png");
  EXPECT_EQ(timeline().state().frames, 12);
  EXPECT_EQ(timeline().state().rate, 25);
  timeline().play();
  expect_to_show("out-011.png");
  seek(4);
  expect_to_show("out-004.png");
}

TEST_F(PlaybackTest, ADamagedFilmPlaysAsFarAsItIsWhole) {
  write_film();
  std::filesystem::resize_file(scene, std::filesystem::file_size(scene) * 2 / 3);
  start();
  timeline().play();
  finish();
  EXPECT_THAT(workbench->error, HasSubstr("film.mkv is damaged after its first"));
  const Playhead::State state = timeline().state();
  EXPECT_THAT(state.frames, testing::AllOf(testing::Gt(2), testing::Lt(12)));
  EXPECT_EQ(state.shown + state.dropped, state.frames);
  EXPECT_EQ(results().error, "");

  workbench->open(scratch.write("none.mp4", "no film"));
  finish();
  EXPECT_THAT(workbench->error, HasSubstr("none.mp4: it holds no film"));
  EXPECT_EQ(timeline().reel(), nullptr);
}

TEST_F(PlaybackTest, NumberedScenesAndTheirExportedFramesPlayAsTheyAreRendered) {
  write_scenes();
  render({"--sequence"});
  start();
  workbench->slm.on = true;
  timeline().play();
  expect_to_show("out-2.png");

  workbench->open(scratch / "out-0.png");
  expect_to_show("out-0.png");
  timeline().play();
  expect_to_show("out-2.png");
  seek(1);
  expect_to_show("out-1.png");
}

TEST_F(PlaybackTest, StopsAtASceneThatCannotBeRead) {
  write_scenes();
  scratch.write("coil-2.csv", "x,y,z\n1,2,oops\n");
  start();
  timeline().play();
  finish();
  EXPECT_THAT(results().error, HasSubstr("coil-2.csv"));
  EXPECT_EQ(timeline().state().frame, 2);
  seek(1);
  finish();
  EXPECT_EQ(results().error, "");
}

TEST_F(PlaybackTest, ATurntableLoopsAndRestsOnTheRenderedFrame) {
  render({"--turntable", "4"});
  start();
  workbench->slm.on = true;
  timeline().set_turntable(true);
  wait_for([&] { return timeline().state().frame > 2; });
  EXPECT_TRUE(timeline().state().loops);
  timeline().pause();
  seek(45);
  expect_to_show("out-001.png");
}

TEST_F(PlaybackTest, ADragTakesStepsAndItsEndGivesTheRenderedFrame) {
  start();
  workbench->slm.on = true;
  finish();
  workbench->wanted.frame_ms = 1e9;
  workbench->dragging = true;
  int64_t seed = 0;
  wait_for([&] {
    workbench->edit([&](Settings& settings) { settings.scene.seed = ++seed; });
    return results().live_steps == 10;
  });
  EXPECT_TRUE(results().score);
  workbench->dragging = false;
  render({"--seed", std::to_string(seed)});
  expect_to_show("out.png");
  EXPECT_FALSE(results().live_steps);
}

}  // namespace
}  // namespace holosum::viewer
