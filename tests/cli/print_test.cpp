// Prints: lit by a lamp, of a few levels, and seen by an eye a part at a time.
#include <fmt/format.h>

#include <set>

#include "core/io/read/npy.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/write/tiff.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;

class PrintProgram : public test::Program {
 protected:
  [[nodiscard]] double difference(const std::string& first, const std::string& second) const {
    const RealArray a = read_real_npy(folder_ / first), b = read_real_npy(folder_ / second);
    EXPECT_EQ(a.shape, b.shape);
    double error = 0, power = 0;
    for (size_t i = 0; i < std::min(a.values.size(), b.values.size()); ++i) {
      error += square(a.values[i] - b.values[i]);
      power += square(b.values[i]);
    }
    return std::sqrt(error / power);
  }

  [[nodiscard]] size_t levels_in(const std::string& name) const {
    const Picture picture = read_picture(folder_ / name);
    return std::set(picture.samples.begin(), picture.samples.end()).size();
  }

  /// The number that the program says after `label`.
  static double figure(const test::Outcome& outcome, const std::string& label) {
    return std::stod(outcome.err.substr(outcome.err.rfind(label) + label.size()));
  }
};

TEST_F(PrintProgram, BandsUnderALampHaveNoSeams) {
  const std::string common =
      "points.csv --reference 0.2mm,2mm,-200mm --levels 4 --flip-y --engine direct --tolerance 1e-4 ";
  render(common + "-o whole.tif");
  render(common + "--band-rows 16 -o bands.tif");
  const Picture whole = read_picture(folder_ / "whole.tif"), bands = read_picture(folder_ / "bands.tif");
  int unlike = 0;
  for (size_t i = 0; i < whole.samples.size(); ++i) unlike += whole.samples[i] != bands.samples[i] ? 1 : 0;
  EXPECT_LE(unlike, 5) << "texels, which lie half-way between two levels";
  EXPECT_EQ(levels_in("bands.tif"), 4);
}

TEST_F(PrintProgram, TheOptimiserAndTheSolverKeepToTheLevelsUnderALamp) {
  const std::string print = " --size 192x128 --reference 0mm,1mm,-300mm --levels 8 --device cpu -o a.png";
  const std::string model = "holosum render model.xyz --distance 30mm" + print;
  EXPECT_GT(figure(succeed(model + " --optimise 15"), "CPU: "), figure(succeed(model + " --optimise 1"), "CPU: ") + 1);
  EXPECT_EQ(levels_in("a.png"), 8);
  EXPECT_GT(figure(succeed("holosum render array:square --spots 4 --spacing 400um --fourier-lens 100mm" + print),
                   "uniformity "),
            0.98);
  EXPECT_EQ(levels_in("a.png"), 8);
}

TEST_F(PrintProgram, AnEyeSeesTheSameInAFilesPartsAsInAllOfIt) {
  const std::string eye = " --pupil 0.5mm --eye 0.3mm,-0.2mm,5mm", all = " --field-of-view 2.048mm,1.536mm";
  const std::string scene = "holosum render model.xyz --size 256x192 --distance 60mm --optimise 0 ";
  for (const auto& [file, options] :
       {std::pair<std::string, std::string>{"a.tif", "--flip-x --flip-y --lens 2m --zernike 0,0,0,3 --beam 1mm"},
        {"b.tif", "--wavelength 638nm,520nm,450nm --bits 16 --reference 0mm,2mm,-300mm --frames 2"},
        {"c.tif", "--bits 1 --band-rows 16 --carrier 0.5deg,0deg"},
        {"d.npy", "--wavelength 638nm,520nm"},
        {"e.png", "--encoding double-phase"}}) {
    succeed(fmt::format("{}{} -o {}", scene, options, file));
    succeed(fmt::format("holosum reconstruct {}{} -o whole.npy", file, eye));
    succeed(fmt::format("holosum reconstruct {}{}{} -o parts.npy", file, eye, all));
    EXPECT_LT(difference("parts.npy", "whole.npy"), 0.03) << file;
  }
}

TEST_F(PrintProgram, AnEyeLooksAtAPrintThatNoMemoryHolds) {
  const FrameShape shape{1 << 19, 1 << 19, 1, 1};
  const TiffWriter writer(shape, {1e-6, 1e-6});
  OutputFile file(folder_ / "black.tif");
  writer.write_header(file);
  file.commit();
  std::filesystem::resize_file(folder_ / "black.tif", writer.file_bytes());
  const std::string command = "holosum reconstruct black.tif --pitch 1um --bits 1 --focus 0.2mm -o seen.npy";
  EXPECT_THAT(run(command).err, HasSubstr("--pupil"));
  succeed(command + " --pupil 0.2mm --eye 100mm,-50mm,0mm --look-at 100mm,-50mm --field-of-view 0.4mm");
  const RealArray seen = read_real_npy(folder_ / "seen.npy");
  ASSERT_EQ(seen.shape, (std::vector<int64_t>{400, 400}));
  EXPECT_NEAR(seen.values[200 * 400 + 240], 1, 0.15);
  EXPECT_LT(seen.values[200 * 400 + 380], 0.01);
}

}  // namespace
}  // namespace holosum
