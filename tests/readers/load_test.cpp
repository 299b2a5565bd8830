#include "core/io/read/samples.hpp"
#include "tests/readers/files.hpp"

namespace holosum::test {
namespace {

const std::filesystem::path kSamples = std::filesystem::path(HOLOSUM_SOURCE_DIR) / "assets/scenes";

TEST(Load, TheBuiltInSampleIsTheKnot) {
  const Cloud knot = load_cloud({.scene = kSampleScene});
  EXPECT_TRUE(knot.positions == load_cloud({.scene = kSamples / "knot.ply"}).positions);
  EXPECT_EQ(knot.colours.size(), knot.positions.size());
  EXPECT_EQ(knot.triangles.size(), 2 * knot.positions.size());
}

TEST(Load, TheOtherSamplesOpen) {
  EXPECT_TRUE(summarise(load_cloud({.scene = kSamples / "ball.ply"})).has_colour);
  EXPECT_EQ(load_cloud({.scene = kSamples / "focus_rings.csv"}).metres_per_unit, 1e-3);
  EXPECT_TRUE(load_cloud({.scene = kSamples / "two_sources.csv"}).is_source_list());
}

TEST(Load, SummarisesWhatTheFileHolds) {
  const CloudSummary summary = summarise(decode_cloud("x y z r g b\n1 5 -3 10 20 255\n4 2 6 30 20 0", "a.xyz"));
  EXPECT_EQ(summary.points, 2);
  EXPECT_EQ(summary.min, (P{1, 2, -3}));
  EXPECT_EQ(summary.max, (P{4, 5, 6}));
  EXPECT_THAT(summary.mean_rgb, testing::Pointwise(testing::DoubleNear(1e-4), P{20, 20, 127.5}));
}

TEST(Load, SaysWhyAFileCannotBeOpened) {
  const Scratch folder;
  const auto fault = [](const std::filesystem::path& file) { return refusal([&] { load_cloud({.scene = file}); }); };
  EXPECT_THAT(fault(folder / "{} %s.ply"), HasSubstr("{} %s.ply: cannot be opened"));
  EXPECT_THAT(fault(folder.path()), HasSubstr("folder"));
  EXPECT_THAT(fault(folder.write("a.ply", "")), HasSubstr("empty"));
  EXPECT_THAT(fault(folder.write("a.e57", "ASTM")), AllOf(HasSubstr("\".e57\""), HasSubstr(".ply .pcd")));
}

TEST(Load, RefusesAHugeFileByItsStart) {
  const Scratch folder;
  const auto file =
      folder.write("a.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 600000000\nend_header\n");
  std::filesystem::resize_file(file, 100'000'000);
  EXPECT_THAT(refusal([&] { load_cloud({.scene = file}); }), HasSubstr("line 3: the header counts 600000000 points"));
}

TEST(Load, CanBeCancelled) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(load_cloud({.scene = kSamples / "ball.ply"}, stop.get_token()), Cancelled);
}

}  // namespace
}  // namespace holosum::test
