// Files from other programs, all the way to a hologram.
#include <complex>

#include "core/io/read/arrays.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/picture.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/array_files.hpp"

namespace holosum::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class LabFiles : public Program {
 protected:
  [[nodiscard]] Bulk<Complex> field(const std::string& arguments) const {
    render(arguments + " -o field.npy");
    return read_complex_npy(folder_ / "field.npy").values;
  }

  /// With a hologram of 96 x 64 texels of 8 um.
  std::string openholo(const std::string& scene, const std::string& settings) const {
    folder_.write("their.xml", "<Project><SLM_PixelNumX>96</SLM_PixelNumX><SLM_PixelNumY>64</SLM_PixelNumY>" +
                                   settings + "</Project>");
    return succeed("holosum render --config their.xml -o field.npy " + scene).err;
  }
};

TEST_F(LabFiles, AnIntensityCountsInAListOfSourcesAndNotInAModel) {
  folder_.write("a.csv", "x,y,z,intensity\n0.1,0,-20,4\n-0.1,0.1,-21,0.25\n");
  folder_.write("b.csv", "x,y,z,amplitude\n0.1,0,-20,2\n-0.1,0.1,-21,0.5\n");
  folder_.write("c.csv", "x,y,z\n0.1,0,-20\n-0.1,0.1,-21\n");
  folder_.write("d.csv", "x,y,z,intensity\n0.1,0,-20,4\n-0.1,0.1,-21,-7\n");
  EXPECT_EQ(field("a.csv --units mm"), field("b.csv --units mm"));
  EXPECT_EQ(field("a.csv"), field("c.csv"));
  EXPECT_EQ(field("d.csv"), field("c.csv"));
  EXPECT_THAT(run("holosum render d.csv --units mm -o a.png").err, HasSubstr("intensity of point 2"));
}

TEST_F(LabFiles, FiveColumnsOfAScanAreAModelWhenThatIsSaid) {
  std::vector<float> five, three;
  for (int row = 0; row < 30; ++row) {
    const auto i = static_cast<float>(row);
    three.insert(three.end(), {std::cos(i), std::sin(i), i / 30});
    five.insert(five.end(), {std::cos(i), std::sin(i), i / 30, 8 * i, i});
  }
  folder_.write("five.npy", npy("'<f4'", "(30, 5)", bytes_of(five)));
  folder_.write("three.npy", npy("'<f4'", "(30, 3)", bytes_of(three)));
  render("five.npy --units model -o five.png");
  render("three.npy -o three.png");
  EXPECT_EQ(folder_.read("five.png"), folder_.read("three.png"));
  EXPECT_THAT(run("holosum render five.npy -o a.png").err, AllOf(HasSubstr("--units m,"), HasSubstr("--units model")));
}

TEST_F(LabFiles, SplatsStandUprightUnlessAnAxisIsGiven) {
  std::string splats;
  for (const float y : {0.F, 1.F, 3.F})
    splats += bytes_of<float>({y * y / 4, y, 0, 0.1, 0.1, 0.1}) + "\xFF\xFF\xFF\xFF\xFF\x80\x80\x80";
  folder_.write("a.splat", splats);
  EXPECT_EQ(field("a.splat"), field("a.splat --up -y"));
  EXPECT_NE(field("a.splat"), field("a.splat --up y"));
}

TEST_F(LabFiles, OpenholosPointGivesOpenholosWave) {
  folder_.write("point.xyz", "1 2 3\n");
  for (const double distance : {0.03, -0.03}) {
    openholo("point.xyz",
             fmt::format("<ScaleX>1e-4</ScaleX><ScaleY>5e-5</ScaleY><ScaleZ>1e-3</ScaleZ><Distance>{}</Distance>",
                         distance));
    const ComplexArray ours = read_complex_npy(folder_ / "field.npy");
    std::complex<double> overlap;
    double total = 0;
    for (int row = 0; row < 64; ++row) {
      for (int column = 0; column < 96; ++column) {
        const double r = std::hypot((column - 47.5) * 8e-6 - 1e-4, (31.5 - row) * 8e-6 - 1e-4, 3e-3 + distance);
        const Complex value = ours.values[row * 96 + column];
        overlap += std::complex<double>(value.re, value.im) * std::polar(1.0, -kTwoPi * r / 532e-9);
        total += std::hypot(value.re, value.im);
      }
    }
    EXPECT_GT(std::abs(overlap) / total, 0.9999) << distance;
  }
}

TEST_F(LabFiles, OpenholosMeshIsCentredAndScaledByItsLongestSide) {
  folder_.write("mesh.txt", "10 20 5 18 20 5 10 24 5\n18 20 5 18 24 5 10 24 5\n");
  for (const char* project : {"<ScaleX>4e-4</ScaleX><ScaleY>4e-4</ScaleY><ScaleZ>4e-4</ScaleZ><ShiftZ>0.02</ShiftZ>",
                              "<ObjectSize>4e-4</ObjectSize><ObjectShiftZ>0.02</ObjectShiftZ>"}) {
    EXPECT_THAT(openholo("mesh.txt", project),
                testing::ContainsRegex("(400|399) um wide, (200|199) um high and 0 mm deep, 20 mm behind"));
  }
}

TEST_F(LabFiles, OpenholosDepthMapFillsTheHologramAndSpansItsOwnRange) {
  folder_.write("picture.pfm", "Pf 2 1 -1\n" + bytes_of<float>({1, 1}));
  folder_.write("depth.npy", npy("'|u1'", "(1, 2)", "\xCC\x33"));
  const std::string project =
      "<NearOfDepth>0.02</NearOfDepth><FarOfDepth>0.03</FarOfDepth><WaveLength>640e-9</WaveLength>";
  EXPECT_THAT(openholo("picture.pfm --depth depth.npy", project),
              AllOf(HasSubstr("384 um wide"), HasSubstr("22 mm to 28 mm behind")));
  EXPECT_THAT(folder_.read("field.npy.toml"), HasSubstr("640nm"));
  EXPECT_THAT(openholo("picture.pfm --depth depth.npy --depth-range 40mm,60mm", project),
              HasSubstr("44 mm to 56 mm behind"));
}

TEST_F(LabFiles, AFieldGoesToMatlabAndBack) {
  for (const std::string colours : {"", " --laser rgb"}) {
    render("points.csv -o a.npy -o a.mat" + colours);
    render("points.csv -o banded.npy -o banded.mat --band-rows 16" + colours);
    for (const std::string name : {"a", "banded"}) {
      const ComplexArray stored = read_field(folder_ / (name + ".mat"), "");
      EXPECT_EQ(stored.width, 96);
      EXPECT_EQ(stored.values, read_complex_npy(folder_ / (name + ".npy")).values);
    }
    EXPECT_EQ(field("points.csv --add-to a.mat" + colours), field("points.csv --add-to a.npy" + colours));
  }
  render("points.csv -o a.npy -o a.mat");
  render("points.csv -o again.mat");
  EXPECT_EQ(folder_.read("a.mat"), folder_.read("again.mat"));
  succeed("holosum reconstruct a.mat -o seen.mat && holosum reconstruct a.npy -o seen.npy");
  const FloatPicture seen = decode_map(folder_.read("seen.mat"), folder_ / "seen.mat", "intensity").value();
  EXPECT_TRUE(std::ranges::equal(seen.samples, read_real_npy(folder_ / "seen.npy").values));
}

TEST_F(LabFiles, AMatFileIsWholeOrNotThere) {
  const Outcome outcome = run("trap '' XFSZ; ulimit -f 20; holosum render points.csv --size 96x64 -o a.mat");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write a.mat"));
  EXPECT_THAT(folder_.names(), testing::ElementsAre("model.xyz", "points.csv"));
  EXPECT_THAT(run("holosum render points.csv --size 16384x16384 -o a.mat").err, HasSubstr("2 GB"));
}

TEST_F(LabFiles, ACorrectionMayBeAnArrayOfLevelsOrOfPhases) {
  std::vector<double> levels, radians, unwrapped, real, imaginary;
  for (int column = 0; column < 96; ++column) {
    for (int row = 0; row < 64; ++row) {
      levels.push_back((3 * column + row) % 256);
      unwrapped.push_back(kTwoPi * (3 * column + row) / 256);
      radians.push_back(std::remainder(unwrapped.back(), kTwoPi));
      real.push_back(std::cos(radians.back()));
      imaginary.push_back(std::sin(radians.back()));
    }
  }
  folder_.write("levels.mat", mat(mat_variable("map", {64, 96}, levels)));
  folder_.write("radians.npy", npy("'<f8'", "(64, 96)", bytes_of(radians), true));
  folder_.write("several.mat",
                mat(mat_variable("phase", {64, 96}, unwrapped) + mat_variable("U", {64, 96}, real, imaginary)));
  render("--pattern checkerboard -o plain.png");
  const Picture plain = read_picture(folder_ / "plain.png");
  for (const std::string file : {"levels.mat", "radians.npy", "several.mat --variable U",
                                 "several.mat --variable phase --correction-two-pi 6.283185"}) {
    render("--pattern checkerboard -o a.png --correction " + file);
    const Picture corrected = read_picture(folder_ / "a.png");
    for (int i = 0; i < 96 * 64; ++i)
      ASSERT_EQ((corrected.samples[i] + 256 - plain.samples[i]) % 256, (3 * (i % 96) + i / 96) % 256) << file;
  }
  EXPECT_THAT(run("holosum render --pattern ramp --size 96x64 -o a.png --correction several.mat --variable phase").err,
              HasSubstr("--correction-two-pi"));
}

TEST_F(LabFiles, APhaseMapInRadiansIsReconstructedAsItsField) {
  std::vector<double> radians, real, imaginary;
  for (int i = 0; i < 96 * 64; ++i) {
    const int column = i / 64, row = i % 64;
    radians.push_back(std::remainder(0.7 * column + 0.4 * row, kTwoPi));
    real.push_back(std::cos(radians.back()));
    imaginary.push_back(std::sin(radians.back()));
  }
  folder_.write("field.mat", mat(mat_variable("U", {64, 96}, real, imaginary)));
  folder_.write("phase.mat", mat(mat_variable("phi", {64, 96}, radians)));
  folder_.write("phase.npy", npy("'<f8'", "(64, 96)", bytes_of(radians), true));
  const std::string command = "holosum reconstruct --pitch 8um --fourier-lens 200mm -o seen.npy ";
  const auto seen = [&](const std::string& file) {
    succeed(command + "--encoding phase " + file);
    return read_real_npy(folder_ / "seen.npy").values;
  };
  const Bulk<double> wanted = seen("field.mat");
  for (const char* file : {"phase.mat", "phase.npy"}) {
    EXPECT_THAT(seen(file), testing::Pointwise(testing::DoubleNear(1e-5), wanted)) << file;
    EXPECT_THAT(run(command + file).err, HasSubstr("--encoding phase"));
  }
}

}  // namespace
}  // namespace holosum::test
