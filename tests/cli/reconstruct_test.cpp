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

TEST_F(Reconstruct, ANameMeansItsLatestRender) {
  // Every file grows older first, since two renders may end within one tick of the file system's clock.
  const auto render_later = [&](const std::string& arguments) {
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      std::filesystem::last_write_time(entry, entry.last_write_time() - std::chrono::minutes(1));
    }
    render(arguments + " -o g.png");
    render(arguments + " -o " + std::to_string(arguments.size()) + ".png");
    EXPECT_EQ(intensity("g.png").values, intensity(std::to_string(arguments.size()) + ".png").values) << arguments;
  };
  render_later("point.csv");
  render_later("model.xyz --frames 3");
  EXPECT_THAT(brightest(intensity("g.png.toml")), ElementsAre(60, 24));
  render_later("points.csv --wavelength 638nm,450nm");
  render_later("points.csv --frames 2");
  render_later("points.csv");
}

TEST_F(Reconstruct, NeverAveragesTheFramesOfTwoRenders) {
  render("point.csv -o g.png --frames 4");
  render("model.xyz -o g.png --frames 2");
  render("point.csv -o h.png --frames 4");
  render("model.xyz -o h.png --turntable 2");
  for (const std::string named : {"g-003.png", "g-00?.png", "h.png"}) {
    const test::Outcome outcome = run("holosum reconstruct -o seen.png " + named);
    EXPECT_EQ(outcome.status, 2) << named;
    EXPECT_THAT(outcome.err, HasSubstr("different renders")) << named;
  }
  EXPECT_THAT(brightest(intensity("g-003.png --frames 1")), ElementsAre(60, 24));
  succeed("holosum reconstruct h-000.png h-001.png -o seen.png");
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
