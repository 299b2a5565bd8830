// `holosum` itself, started as a user would.
#include <gmock/gmock.h>

#include "tests/viewer/fixtures.hpp"

namespace holosum::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Program, SaysSoWhereThereIsNoDisplay) {
  const Scratch scratch;
  EXPECT_EQ(Child({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", program()}, scratch / "log").wait(), 1);
  EXPECT_THAT(scratch.read("log"), AllOf(HasSubstr("no display"), HasSubstr("holosum render")));
}

TEST(Program, SaysSoWhereOpenGlIsTooOld) {
  use_test_display();
  const Scratch scratch;
  EXPECT_EQ(Child({"env", "__GLX_VENDOR_LIBRARY_NAME=mesa", "MESA_GL_VERSION_OVERRIDE=2.1", program()}, scratch / "log")
                .wait(),
            1);
  EXPECT_THAT(scratch.read("log"), HasSubstr("needs OpenGL 3.3"));
}

TEST(Program, OpensAFileRemembersItAndQuits) {
  use_test_display();
  const Scratch scratch;
  const std::filesystem::path scene = scratch.write("helix.csv", helix());
  Child viewer({"env", "XDG_CONFIG_HOME=" + scratch.path().string(), program(), scene}, scratch / "log");
  const std::filesystem::path preferences = scratch / "holosum/viewer.txt";
  const Stopwatch watch;
  while (!viewer.status() && watch.elapsed_ms() < 180'000) {
    if (std::filesystem::exists(preferences)) xdotool({"mousemove", "400", "400", "key", "ctrl+q"});
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_EQ(viewer.status(), 0) << scratch.read("log");
  EXPECT_THAT(viewer::read_preferences(preferences).recent, testing::ElementsAre(scene));
}

}  // namespace
}  // namespace holosum::test
