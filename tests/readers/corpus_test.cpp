// Public files as real tools wrote them. They are not in the repository, so this runs only where they lie beside it.
#include "core/io/read/cells.hpp"
#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

void expect_as_listed(const CloudSummary& summary, const std::vector<std::string_view>& row) {
  EXPECT_EQ(summary.points, parse_count(row.at(2)));
  for (int axis = 0; axis < 3; ++axis) {
    // The list has twelve digits, and a mesh passes through floats.
    const double tolerance = 1e-6 + 5e-12 * std::abs(summary.max[axis]);
    EXPECT_NEAR(summary.min[axis], parse_number(row.at(3 + axis)).value(), tolerance);
    EXPECT_NEAR(summary.max[axis], parse_number(row.at(6 + axis)).value(), tolerance);
  }
  ASSERT_EQ(summary.has_colour, row.at(9) == "yes");
  if (!summary.has_colour) return;
  const std::string_view label = "mean RGB (0-255)", remarks = row.at(12);
  const std::vector<std::string_view> mean = split_cells(remarks.substr(remarks.find(label) + label.size()));
  for (int channel = 0; channel < 3; ++channel) {
    EXPECT_NEAR(summary.mean_rgb[channel], parse_number(mean.at(channel)).value(), 0.051);
  }
}

TEST(PublicFiles, HaveTheirListedCountBoundsAndColour) {
  const std::filesystem::path corpus = HOLOSUM_SOURCE_DIR "/../shared/corpus";
  std::ifstream manifest(corpus / "manifest.tsv");
  if (!manifest) GTEST_SKIP() << "no " << corpus;
  int scenes = 0;
  for (std::string line; std::getline(manifest, line);) {
    const std::vector<std::string_view> row = split_cells(line, {.separator = '\t'});
    if (row.at(1) != "cloud" && row.at(1) != "mesh") continue;
    SCOPED_TRACE(row[0]);
    expect_as_listed(summarise(load_cloud({.scene = corpus / row[0]})), row);
    ++scenes;
  }
  EXPECT_GT(scenes, 0);
}

}  // namespace
}  // namespace holosum::test
