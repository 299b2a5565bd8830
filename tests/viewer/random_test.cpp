// Seeded random actions that do not wait for the worker. It is meant for the sanitizers, for which
// HOLOSUM_RANDOM_SECONDS makes it go on, with a new seed and a new window for each round.
#include <gmock/gmock.h>
#include <imgui_internal.h>

#include "core/base/random.hpp"
#include "tests/viewer/fixtures.hpp"
#include "tests/viewer/harness/user.hpp"

namespace holosum::test {
namespace {

class Monkey {
 public:
  Monkey(uint64_t seed, const Scratch& scratch) : seed_(seed), scratch_(&scratch), user_(startup()) {}

  /// Leaves at any moment, such as during a sum or an export.
  void play(int actions) {
    for (int action = 0; action < actions && !user_.workbench().has_quit(); ++action) {
      act();
      keep_it_quick();
      ASSERT_EQ(glGetError(), GL_NO_ERROR) << "action " << action;
      ASSERT_EQ(ImGui::GetCurrentContext()->ErrorCountCurrentFrame, 0) << "action " << action;
    }
  }

  /// Whatever has happened, the first settings must still give a right hologram.
  void expect_to_recover() {
    user_.workbench().edit([&](Settings& settings) { settings = startup().settings; });
    user_.workbench().reload();
    user_.wait_for("a verified hologram", [&] {
      return user_.workbench().is_answered() && (user_.results().verified_error || !user_.results().error.empty());
    });
    EXPECT_EQ(user_.results().error, "");
    EXPECT_LT(user_.results().verified_error.value_or(1), 1e-3);
  }

 private:
  [[nodiscard]] viewer::Startup startup() const {
    Settings settings = small_settings(*scratch_ / "large.csv");
    settings.engine.launch_budget = 1e-3;
    return {settings};
  }

  int64_t below(size_t count) { return static_cast<int64_t>(random_bits(seed_, draws_++) % count); }
  std::string one_of(const Words& words) { return words[below(words.size())]; }

  void act() {
    if (user_.sees("file name")) {
      // Never a random click here: it could walk out of the scratch folder and write there.
      user_.press("Escape");
      return;
    }
    const int64_t kind = below(16);
    if (kind < 5) {
      user_.click(any_control(), below(6) == 0 ? 3 : 1);
    } else if (kind < 7) {
      user_.drag(any_control(), ImVec2(below(161) - 80, below(81) - 40));
    } else if (kind < 9) {
      type_in_a_field();
    } else if (kind < 11) {
      user_.press(
          one_of({"ctrl+z", "ctrl+z", "ctrl+y", "Escape", "F5", "F11", "1", "2", "3", "4", "r", "g", "t", "f"}));
    } else if (kind == 11) {
      user_.click(user_.find(any_control()).centre(), 4 + below(2));
    } else if (kind == 12) {
      resize_or_switch_engine();
    } else {
      open_or_export(kind == 13);
    }
  }

  std::string any_control() {
    const viewer::ui::Landmarks& landmarks = user_.application().panels().landmarks();
    return std::next(landmarks.begin(), below(landmarks.size()))->first;
  }

  void type_in_a_field() {
    const std::string field =
        one_of({"size 0", "size 1", "pitch 0", "wavelength 0", "distance 0", "fill 0", "frames 0"});
    if (user_.sees(field))
      user_.enter(field, one_of({"0", "1", "3", "97", "256", "-4", "1e99", "nan", "%n", "2mm", "0.5"}));
  }

  void resize_or_switch_engine() {
    glfwSetWindowSize(user_.application().window(), 960 + below(400), 600 + below(160));
    user_.workbench().edit([&](Settings& settings) {
      find_setting("engine").parse(settings, one_of({"auto", "direct", "envelope"}));
      find_setting("device").parse(settings, one_of({"auto", "cpu"}));
    });
    user_.point_at({3, 3});
  }

  void open_or_export(bool open) {
    user_.press(open ? "ctrl+o" : one_of({"ctrl+e", "ctrl+e", "ctrl+shift+e"}));
    if (!user_.sees("file name")) return;
    const std::string name = open ? one_of({"large.csv", "small.csv", "bad.ply", "out.png.toml"})
                                  : one_of({"out.png", "out.npy", "out.tif", "out.xyz"});
    user_.choose_file("ctrl+a", *scratch_ / name);
  }

  /// A modulator's preset or a long drag would make a round take minutes.
  void keep_it_quick() {
    Settings quick = user_.settings();
    for (int64_t& side : quick.hologram.size) side = std::min<int64_t>(side, 320);
    quick.hologram.frames = std::min<int64_t>(quick.hologram.frames, 3);
    quick.reconstruction.oversample = std::min<int64_t>(quick.reconstruction.oversample, 2);
    user_.workbench().history.edit(quick);
  }

  uint64_t seed_, draws_ = 0;
  const Scratch* scratch_;
  User user_;
};

TEST(RandomActions, BreakNothing) {
  const Scratch scratch;
  scratch.write("large.csv", helix(4000));
  scratch.write("small.csv", helix(3));
  scratch.write("bad.ply", "ply\nformat ascii 1.0\nelement vertex 5\nend_header\n");
  const char* seconds = std::getenv("HOLOSUM_RANDOM_SECONDS");
  const Stopwatch watch;
  uint64_t seed = 0;
  do {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Monkey monkey(seed, scratch);
    monkey.play(seconds != nullptr ? 150 : 50);
    if (seed++ % 2 == 0) monkey.expect_to_recover();
  } while (!HasFailure() && seconds != nullptr && watch.elapsed_ms() < 1e3 * std::stod(seconds));

  RecordProperty("rounds", static_cast<int>(seed));
  for (const std::string& name : scratch.names()) {
    EXPECT_THAT(name, testing::MatchesRegex(R"((large|small|bad|out)[-0-9a-z.]*\.(csv|ply|png|npy|tif|toml))"));
  }
}

}  // namespace
}  // namespace holosum::test
