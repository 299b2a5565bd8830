// The SLM's window, read back from the X server and compared with exported files.
#include "core/io/settings/presets.hpp"
#include "tests/viewer/window_test.hpp"

namespace holosum::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class SlmTest : public WindowTest {
 protected:
  static void expect_to_show(User& user, const Shot& exported) {
    user.wait_for("the exported frame on the SLM",
                  [&] { return user.application().slm().handle() != nullptr && user.look_at_slm() == exported; });
  }
};

TEST_F(SlmTest, ShowsTheExportedLevelsAndFollowsAChange) {
  User& user = start([](Settings& settings) { settings.hologram.size = {193, 127}; });
  export_as("phase.png");
  user.workbench().edit([](Settings& settings) {
    settings.hologram.size = {160, 90};
    settings.encoding.encoding = Encoding::kBinaryAmplitude;
  });
  export_as("binary.png");

  user.press("F11");
  expect_to_show(user, pixels_of("binary.png"));
  user.workbench().history.undo();
  expect_to_show(user, pixels_of("phase.png"));
  EXPECT_THAT(user.application().slm().warnings(), testing::IsEmpty());
  user.click("Show on SLM");
  EXPECT_EQ(user.application().slm().handle(), nullptr);
}

TEST_F(SlmTest, ShowsColourAsItIsExported) {
  User& user = start([](Settings& settings) { settings.hologram.wavelengths = {450e-9, 638e-9, 520e-9}; });
  export_as("colour.png");
  user.press("F11");
  expect_to_show(user, pixels_of("colour.png"));
}

TEST_F(SlmTest, SpreadsTenBitsOverTheColoursForSantec) {
  User& user = start([](Settings& settings) {
    apply_preset(settings, PresetKind::kSlm, "santec-slm-200");
    settings.hologram.size = {1024, 8};
    settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
    settings.encoding.pattern = Pattern::kRamp;
  });
  Shot ramp{1024, 8};
  for (int i = 0; i < 1024 * 8; ++i) {
    const auto byte = [](int value) { return static_cast<uint8_t>(value); };
    ramp.pixels.push_back({byte(i % 1024 / 128 * 32), byte(i % 128 / 16 * 32), byte(i % 16 * 16), 255});
  }
  user.press("F11");
  expect_to_show(user, ramp);
  EXPECT_THAT(user.application().slm().warnings(), testing::IsEmpty());

  user.workbench().edit([](Settings& settings) { settings.controller = Controller::kGeneric; });
  for (int i = 0; i < 1024 * 8; ++i) ramp.pixels[i].r = ramp.pixels[i].g = ramp.pixels[i].b = i % 1024 / 4;
  expect_to_show(user, ramp);
  EXPECT_THAT(user.application().slm().warnings(), Contains(HasSubstr("top 8")));
}

TEST_F(SlmTest, PacksHologramsAsTheyAreExported) {
  User& user = start([](Settings& settings) {
    apply_preset(settings, PresetKind::kSlm, "ti-plm-67");
    settings.hologram.size = {80, 48};
    settings.hologram.frames = 5;
  });
  export_as("video.png");
  const Shot video = pixels_of("video.png");
  EXPECT_EQ(video.width, 160);
  user.press("F11");
  expect_to_show(user, video);
}

TEST_F(SlmTest, CyclesThroughFramesAndChannels) {
  User& user = start([](Settings& settings) {
    settings.hologram.wavelengths = {638e-9, 520e-9};
    settings.hologram.frames = 2;
  });
  export_as("a.png");
  user.workbench().slm.images_per_second = 7;
  user.press("F11");
  for (const char* name : {"a-000-638nm.png", "a-000-520nm.png", "a-001-638nm.png", "a-001-520nm.png"}) {
    expect_to_show(user, pixels_of(name));
  }
}

TEST_F(SlmTest, FillsAMonitorAndSurvivesItsUnplugging) {
  User& user = start();
  const viewer::gl::DisplayMonitor monitor = viewer::gl::monitors().front();
  user.workbench().edit([&](Settings& settings) { settings.hologram.size = {monitor.size[0], monitor.size[1]}; });
  export_as("full.png");
  const Shot exported = pixels_of("full.png");
  const viewer::gl::SlmWindow& slm = user.application().slm();

  user.workbench().preferences.monitor = monitor.name;
  user.press("F11");
  expect_to_show(user, exported);
  EXPECT_NE(glfwGetWindowMonitor(slm.handle()), nullptr);

  user.application().list_monitors = [] { return std::vector<viewer::gl::DisplayMonitor>(); };
  user.application().step(0);
  EXPECT_EQ(glfwGetWindowMonitor(slm.handle()), nullptr);
  EXPECT_THAT(slm.warnings(), Contains(HasSubstr("is not connected")));
  expect_to_show(user, exported);

  user.application().list_monitors = viewer::gl::monitors;
  user.application().step(0);
  EXPECT_NE(glfwGetWindowMonitor(slm.handle()), nullptr);
}

TEST_F(SlmTest, PlaysASequenceFromTheTimeLine) {
  for (int i = 1; i <= 3; ++i) scratch.write(fmt::format("coil-{}.csv", i), helix(20 * i));
  User& user = start([&](Settings& settings) {
    settings.file.scene = scratch / "coil-1.csv";
    settings.encoding.optimise = 0;
  });
  viewer::Timeline& timeline = user.workbench().timeline();
  user.press("F11");
  user.click("Loop");
  user.click("Play");
  user.wait_for("a second round", [&] { return timeline.state().shown > 4; });
  user.press("space");
  EXPECT_FALSE(timeline.is_playing());

  const viewer::ui::Rect bar = user.find("Frame");
  user.click(ImVec2(bar.max.x - 4, bar.centre().y));
  user.press("Left");
  EXPECT_EQ(timeline.state().frame, 1);
  user.wait_until_idle();
  export_as("second.png");
  expect_to_show(user, pixels_of("second.png"));
}

TEST(Slm, KeepsTheLastFinishedFrameDuringASum) {
  const Scratch scratch;
  Gate gate;
  gate.open();
  User user({.settings = small_settings(scratch.write("helix.csv", helix())), .open_device = gate.device()});
  user.workbench().wanted.average = false;
  user.press("F11");
  user.wait_until_idle();
  const std::vector<viewer::SlmImage> finished = user.results().slm_images;
  ASSERT_EQ(finished.size(), 1);

  gate.close();
  user.enter("wavelength 0", "600");
  user.find("Stop");
  EXPECT_EQ(user.results().slm_images, finished);
}

}  // namespace
}  // namespace holosum::test
