// What becomes of the settings file that lies beside an output when that is exported again.
#include "core/export/sidecar.hpp"

#include <barrier>
#include <thread>

#include "core/io/settings/settings_file.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Sidecar : public testing::Test {
 protected:
  Sidecar() { write(0); }

  /// An export whose frame is its seed, and whose files wait for their names.
  [[nodiscard]] std::list<OutputFile> prepare(int64_t seed) const {
    std::list<OutputFile> files;
    files.emplace_back(folder_ / "a.png").write(std::to_string(seed));
    files.emplace_back(file_).write(sidecar_text({.scene = {.seed = seed}}, folder_ / "a.png"));
    for (OutputFile& file : files) file.close();
    return files;
  }
  Paths write(int64_t seed) const {
    std::list<OutputFile> files = prepare(seed);
    return commit_with_sidecars(files);
  }
  std::string edit(const std::string& from, const std::string& to) const {
    std::string text = folder_.read(file_);
    folder_.write(file_, text.replace(text.find(from), from.size(), to));
    return text;
  }

  test::Scratch folder_;
  std::filesystem::path file_ = folder_ / "a.png.toml";
};

TEST_F(Sidecar, AnUntouchedOneIsReplaced) {
  EXPECT_THAT(write(1), IsEmpty());
  seal_output(folder_ / "a.png", "inputs 0");
  EXPECT_THAT(write(2), IsEmpty());
  EXPECT_THAT(folder_.names(), ElementsAre("a.png", "a.png.toml"));
}

TEST_F(Sidecar, EachEditThatWouldBeLostIsKept) {
  int number = 0;
  for (const std::string line : {"seed = 5", "seed = 0  # The best so far.", "seed = 0\n# For Tuesday.", "seed = "}) {
    std::list<OutputFile> running = prepare(0);
    const std::string edited = edit("seed = 0", line), copy = "a.png.kept-" + std::to_string(++number) + ".toml";
    EXPECT_THAT(commit_with_sidecars(running), ElementsAre(folder_ / copy)) << line;
    EXPECT_EQ(folder_.read(copy), edited);
  }
  folder_.write(file_, folder_.read(file_) + "# A last word.\n");
  EXPECT_EQ(write(0).size(), 1);
  write_settings_file({.scene = {.seed = 7}}, file_);  // As the viewer saves one.
  EXPECT_EQ(read_settings_file(write(0).at(0)).scene.seed, 7);
}

TEST_F(Sidecar, AnEditThatIsRenderedNeedsNoCopy) {
  edit("seed = 0", "seed=5");
  EXPECT_THAT(write(5), IsEmpty());
  EXPECT_EQ(read_settings_file(file_).scene.seed, 5);
}

TEST_F(Sidecar, OneOfAnEarlierReleaseIsReplacedAndKept) {
  for (const std::string format : {"1", "2"}) {
    const std::string earlier = "# holosum settings\nformat = " + format + "\nseed = 3\n";
    folder_.write(file_, earlier);
    EXPECT_NO_THROW(check_outputs(plan_files({}, Product::kHologram, {folder_ / "a.png"}), {}));
    EXPECT_EQ(test::read_file(write(0).at(0)), earlier);
  }
}

TEST_F(Sidecar, OfTwoExportsAtOnceOneLeavesBothFiles) {
  for (int round = 0; round < 200; ++round) {
    std::barrier ready(2);
    const auto run = [&](int64_t seed) {
      std::list<OutputFile> files = prepare(seed);
      ready.arrive_and_wait();
      commit_with_sidecars(files);
    };
    {
      const std::jthread one(run, 1), other(run, 2);
    }
    ASSERT_EQ(folder_.read("a.png"), std::to_string(read_settings_file(file_).scene.seed)) << round;
  }
}

}  // namespace
}  // namespace holosum
