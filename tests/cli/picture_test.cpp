// Optimised frames, from the command line.
#include <gmock/gmock.h>

#include "tests/cli/program.hpp"

namespace holosum::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Pictures = Program;

TEST_F(Pictures, AModelIsOptimisedAndItsRawFieldStaysTheSum) {
  EXPECT_THAT(render("model.xyz -o a.png -o a.npy --report a.json").err, HasSubstr("dB in focus"));
  EXPECT_THAT(folder_.read("a.json"), HasSubstr("psnr_by_step_db"));
  EXPECT_THAT(render("model.xyz -o b.png -o b.npy --optimise 0").err, Not(HasSubstr("dB in focus")));
  EXPECT_NE(folder_.read("a.png"), folder_.read("b.png"));
  EXPECT_EQ(folder_.read("a.npy"), folder_.read("b.npy"));

  folder_.write("old.toml", "format = 1\nscene = 'model.xyz'\n");
  render("old.toml -o old.png");
  EXPECT_EQ(folder_.read("old.png"), folder_.read("b.png"));
}

TEST_F(Pictures, ACloseModelsFramesNameTheirEncodingAndNeedNoScene) {
  const std::string close = "holosum render model.xyz --size 96x64 --distance 2mm ";
  EXPECT_THAT(succeed(close + "-o a.png").err, HasSubstr("need an iris"));
  EXPECT_THAT(folder_.read("a.png.toml"), HasSubstr("encoding = \"double-phase\""));
  succeed("holosum render a.png.toml -o again.png");
  EXPECT_EQ(folder_.read("again.png"), folder_.read("a.png"));

  succeed(close + "-o turn.png --turntable 2");
  EXPECT_THAT(succeed(close + "-o turn.png --turntable 2 --resume").err, HasSubstr("2 of 2"));

  succeed(
      "rm model.xyz; holosum reconstruct a.png -o eye.npy --eyepiece 50mm --pupil 1mm "
      "--eye=-0.5mm,0mm,0mm:0.5mm,0mm,0mm:3");
  succeed("holosum reconstruct a.png -o last.npy --eyepiece 50mm --pupil 1mm --eye 0.5mm,0mm,0mm");
  EXPECT_EQ(folder_.read("eye-002.npy"), folder_.read("last.npy"));
  EXPECT_NE(folder_.read("eye-000.npy"), folder_.read("last.npy"));
}

TEST_F(Pictures, ResumingDoesNotTakeAChosenEncodingForAuto) {
  folder_.write("list_0.csv", "x,y,z,amplitude,phase\n0,0,-0.02,1,0\n");
  folder_.write("list_1.csv", "x,y,z,amplitude,phase\n0.0001,0,-0.02,1,0\n");
  const std::string close = "holosum render list_0.csv list_1.csv --units m --size 96x64 --distance 2mm ";
  succeed(close + "-o auto.png");
  succeed(close + "-o a.png --encoding double-phase");
  EXPECT_NE(folder_.read("a-1.png"), folder_.read("auto-1.png"));
  succeed(close + "-o a.png --resume");
  EXPECT_EQ(folder_.read("a-1.png"), folder_.read("auto-1.png"));
}

}  // namespace
}  // namespace holosum::test
