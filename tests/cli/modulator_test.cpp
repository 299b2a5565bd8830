// A maker's files, from the preset to the disk and back.
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using Modulator = test::Program;

TEST_F(Modulator, SantecsCsvIsWrittenWholeOrInBandsAndReadBack) {
  const std::string grating = "holosum render --pattern grating --slm santec-slm-200 --size 4x40 ";
  succeed(grating + "-o whole.csv -o whole.png && " + grating + "--band-rows 16 -o bands.csv");
  EXPECT_THAT(folder_.read("whole.csv"), StartsWith("Y/X,0,1,2,3\n0,928,992,32,96\n1,928,"));
  EXPECT_THAT(folder_.read("whole.csv"), testing::EndsWith("\n39,928,992,32,96\n"));
  EXPECT_EQ(folder_.read("bands.csv"), folder_.read("whole.csv"));

  succeed("holosum reconstruct whole.csv -o a.npy && holosum reconstruct whole.png -o b.npy");
  EXPECT_EQ(folder_.read("a.npy"), folder_.read("b.npy"));
}

TEST_F(Modulator, TheLevelAtWhichACorrectionWrapsIsNamed) {
  const std::string grating = "holosum render --pattern grating --size 64x8 --two-pi 208 ";
  succeed(grating + "-o map.bmp");
  EXPECT_THAT(succeed(grating + "--correction map.bmp -o a.png").err, HasSubstr("wraps at 208"));
}

}  // namespace
}  // namespace holosum
