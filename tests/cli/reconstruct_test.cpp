#include <numeric>

#include "core/io/read/npy.hpp"
#include "core/io/read/picture.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Reconstruct : public test::Program {
 protected:
  /// The point is in front of the texel in column 60 and row 24.
  Reconstruct() { folder_.write("point.csv", "x_mm,y_mm,z_mm,amplitude,phase\n0.1,0.06,-10,1,0\n"); }

  [[nodiscard]] RealArray intensity(const std::string& arguments) const {
    succeed("holosum reconstruct -o seen.npy " + arguments);
    return read_real_npy(folder_ / "seen.npy");
  }

  static std::array<int64_t, 2> brightest(const RealArray& image) {
    const int64_t texel = std::ranges::max_element(image.values) - image.values.begin();
    return {texel % image.shape.back(), texel / image.shape.back()};
  }
};

TEST_F(Reconstruct, FocusesOnTheSourceWithNoOptions) {
  for (const std::string output : {"a.npy", "a.png --flip-x --invert --two-pi 200", "a.csv --bits 10",
                                   "a.tif --bits 16 --encoding double-phase", "a.bmp --encoding binary-amplitude"}) {
    render("point.csv -o " + output);
    const RealArray image = intensity(output.substr(0, output.find(' ')));
    EXPECT_THAT(image.shape, ElementsAre(64, 96));
    EXPECT_THAT(brightest(image), ElementsAre(60, 24)) << output;
  }
}

TEST_F(Reconstruct, NeedsNoScene) {
  render("point.csv -o a.png");
  succeed("rm point.csv && holosum reconstruct a.png.toml -o seen.png --oversample 2");
  const Picture picture = read_picture(folder_ / "seen.png");
  EXPECT_EQ(picture.width, 192);
  EXPECT_EQ(picture.at(120, 48, 1), 255);
}

TEST_F(Reconstruct, TakesOptionsInPlaceOfALostSettingsFile) {
  render("point.csv -o a.png");
  succeed("mv a.png.toml kept.toml");
  EXPECT_THAT(run("holosum reconstruct a.png -o seen.png").err, HasSubstr("a.png.toml is missing"));
  EXPECT_THAT(brightest(intensity("a.png --focus 10mm")), ElementsAre(60, 24));
  EXPECT_THAT(brightest(intensity("a.png --settings kept.toml")), ElementsAre(60, 24));
}

TEST_F(Reconstruct, AveragesTheFramesOfARender) {
  render("model.xyz -o a.png --frames 2");
  const RealArray first = intensity("a-000.png --frames 1"), second = intensity("a-001.png --frames 1");
  ASSERT_NE(first.values, second.values);
  for (const char* named : {"a.png", "a-001.png", "a-00?.png"}) {
    const RealArray mean = intensity(named);
    const double peak = std::ranges::max(mean.values);
    for (size_t i = 0; i < mean.values.size(); ++i) {
      ASSERT_NEAR(mean.values[i], (first.values[i] + second.values[i]) / 2, 1e-5 * peak) << named;
    }
  }
  EXPECT_THAT(run("rm a-001.png; holosum reconstruct a.png -o seen.png").err, HasSubstr("a-001.png is missing"));
}

TEST_F(Reconstruct, SeesTheSameColoursInOneFileOrThree) {
  render("model.xyz -o a.png --wavelength 450nm,638nm,520nm");
  render("model.xyz -o b.png --wavelength 450nm,638nm,520nm --split-channels");
  const RealArray image = intensity("a.png");
  ASSERT_THAT(image.shape, ElementsAre(3, 64, 96));
  EXPECT_EQ(intensity("b-520nm.png").values, image.values);
  const auto power = [&](int64_t channel) {
    const auto first = image.values.begin() + channel * 64 * 96;
    return std::accumulate(first, first + 64 * 96, 0.0);
  };
  EXPECT_GT(power(1), power(2));
  EXPECT_GT(power(2), power(0));
}

TEST_F(Reconstruct, WritesAFileForEachPlaneOfAFocalStack) {
  render("point.csv -o a.npy");
  succeed("holosum reconstruct a.npy -o seen.npy --focus 5mm:15mm:3");
  const auto peak = [&](const char* file) { return std::ranges::max(read_real_npy(folder_ / file).values); };
  EXPECT_GT(peak("seen-001.npy"), 10 * std::max(peak("seen-000.npy"), peak("seen-002.npy")));
  EXPECT_THAT(folder_.read("seen-002.npy.toml"), HasSubstr("focus = \"15mm\""));
}

}  // namespace
}  // namespace holosum
