// Public files as real tools wrote them. They are not in the repository, so this runs only where they lie beside it.
#include <nlohmann/json.hpp>
#include <set>

#include "core/io/read/picture.hpp"
#include "core/settings/text.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

class Corpus : public test::Program {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(corpus_)) GTEST_SKIP() << "no " << corpus_;
  }

  [[nodiscard]] std::string quoted(std::string_view file) const { return "'" + (corpus_ / file).string() + "'"; }

  void expect_renders(const std::string& arguments) const {
    render(arguments + " -o a.png --distance 5mm");
    const Picture frame = read_picture(folder_ / "a.png");
    EXPECT_GT(std::set(frame.samples.begin(), frame.samples.end()).size(), 100) << arguments;
  }

  std::filesystem::path corpus_ = HOLOSUM_SOURCE_DIR "/../shared/corpus";
};

TEST_F(Corpus, GoesThroughInfoAndRender) {
  std::ifstream manifest(corpus_ / "manifest.tsv");
  int scenes = 0;
  for (std::string line; std::getline(manifest, line);) {
    const std::vector<std::string_view> cells = typed::pieces(line, "\t");
    const std::string file = quoted(cells.at(0));
    if (cells.at(1) == "config") expect_renders("model.xyz --scale 0.1mm --config " + file);
    if (cells[1] != "cloud" && cells[1] != "mesh") continue;
    ++scenes;
    const auto info = nlohmann::json::parse(succeed("holosum info --json " + file).out);
    EXPECT_EQ(info.at("points").dump(), cells.at(2)) << file;
    EXPECT_EQ(info.at("has_colour"), cells.at(9) == "yes") << file;
    expect_renders(file);
  }
  EXPECT_GT(scenes, 0);
  expect_renders(quoted("redwood_color.jpg") + " --depth " + quoted("redwood_depth.png"));
}

}  // namespace
}  // namespace holosum
