#include <nlohmann/json.hpp>

#include "core/io/read/npy.hpp"
#include "core/io/read/number_table.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/settings/settings_file.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Render = test::Program;

TEST_F(Render, WritesThePhaseOfItsFieldInEveryFormat) {
  const test::Outcome outcome = render("points.csv -o a.npy -o a.png -o a.bmp -o a.tif -o a.csv");
  EXPECT_EQ(outcome.out, "");
  const ComplexArray field = read_complex_npy(folder_ / "a.npy");
  const Picture png = read_picture(folder_ / "a.png");
  ASSERT_EQ(std::tuple(field.channels, field.height, field.width), std::tuple(1, 64, 96));
  for (size_t i = 0; i < field.values.size(); ++i) {
    const double level = 256 * std::atan2(field.values[i].im, field.values[i].re) / kTwoPi;
    ASSERT_LE(std::abs(std::remainder(png.samples[i] - level, 256)), 0.501) << i;
  }
  EXPECT_EQ(read_picture(folder_ / "a.bmp").samples, png.samples);
  EXPECT_EQ(read_picture(folder_ / "a.tif").samples, png.samples);
  EXPECT_TRUE(std::ranges::equal(read_number_table(folder_ / "a.csv").values, png.samples));
}

TEST_F(Render, RepeatsFromItsSettingsFileAfterTheFolderHasMoved) {
  succeed("mkdir -p one/out && mv model.xyz one");
  render("one/model.xyz -o one/out/a.png --laser rgb --seed 7 --rotate 10deg,-0.3rad,0deg --encoding double-phase");
  succeed("mv one two && mkdir elsewhere && cd elsewhere && holosum render ../two/out/a.png.toml -o b.png");
  EXPECT_EQ(folder_.read("elsewhere/b.png"), folder_.read("two/out/a.png"));
  succeed("holosum render two/out/a.png.toml -o c.png --seed 8");
  EXPECT_NE(folder_.read("c.png"), folder_.read("two/out/a.png"));
}

TEST_F(Render, RepeatsFromItsCommandLineWhateverTheFilesAreCalled) {
  const std::string name = "-it's a \"b\" 100%s ##{0} $x 兔子";
  folder_.write(name + ".xyz", folder_.read("model.xyz"));
  const Settings settings{.file = {.scene = name + ".xyz"},
                          .scene = {.distance = 0.02, .up = UpAxis::kMinusY, .offset = {-1e-4, 0}, .hide = false},
                          .hologram = {.size = {64, 48}}};
  EXPECT_THAT(succeed(as_command_line(settings, name + ".png")).err, HasSubstr(name + ".png"));
  const Settings kept = read_settings_file(folder_ / (name + ".png.toml"));
  EXPECT_EQ(kept.file.scene, folder_ / (name + ".xyz"));
  EXPECT_EQ(kept.scene, settings.scene);
  EXPECT_EQ(kept.hologram, settings.hologram);
}

TEST_F(Render, NumbersFramesAndNamesChannels) {
  render("model.xyz -o a.png --frames 2 --wavelength 638nm,450nm");
  EXPECT_THAT(folder_.names(), ElementsAre("a-000-450nm.png", "a-000-450nm.png.toml", "a-000-638nm.png",
                                           "a-000-638nm.png.toml", "a-001-450nm.png", "a-001-450nm.png.toml",
                                           "a-001-638nm.png", "a-001-638nm.png.toml", "model.xyz", "points.csv"));
  EXPECT_NE(folder_.read("a-000-638nm.png"), folder_.read("a-001-638nm.png"));
}

TEST_F(Render, TakesItsWavelengthsFromAListOfSourcesUnlessTheyAreGiven) {
  folder_.write("two.csv", "x_mm,y_mm,z_mm,amplitude,phase,wavelength_nm\n0,0,-20,1,0,450\n0,0,-30,1,0,638\n");
  render("two.csv -o a.npy");
  EXPECT_EQ(read_complex_npy(folder_ / "a.npy").channels, 2);
  EXPECT_EQ(run("holosum render two.csv -o a.npy --wavelength 532nm").status, 2);
}

TEST_F(Render, LetsOptionsOverrideAPresetAndOpenholosConfiguration) {
  folder_.write("their.xml",
                "<PointCloud><ScaleX>1e-4</ScaleX><ScaleY>1e-4</ScaleY><ScaleZ>1e-4</ScaleZ><Distance>0.03</Distance>"
                "<SLM_PixelPitchX>5e-6</SLM_PixelPitchX><SLM_PixelPitchY>5e-6</SLM_PixelPitchY>"
                "<NumOfStream>4</NumOfStream></PointCloud>");
  EXPECT_THAT(render("model.xyz -o a.png --config their.xml").err, HasSubstr("NumOfStream"));
  EXPECT_THAT(folder_.read("a.png.toml"), AllOf(HasSubstr("\"5um\""), HasSubstr("distance = \"20mm\"")));
  render("model.xyz -o b.png --slm holoeye-leto");
  EXPECT_THAT(folder_.read("b.png.toml"), AllOf(HasSubstr("\"6.4um\""), HasSubstr("\"96x64\"")));
}

TEST_F(Render, DrawsAPatternWithNoScene) {
  render("--pattern ramp --bits 10 -o a.png");
  const Picture ramp = read_picture(folder_ / "a.png");
  EXPECT_LT(ramp.at(0, 0), 16);
  EXPECT_THAT(ramp.at(95, 0), AllOf(testing::Gt(1000), testing::Le(1023)));
  succeed("holosum render a.png.toml -o b.png");
  EXPECT_EQ(folder_.read("a.png"), folder_.read("b.png"));
}

TEST_F(Render, SaysWhatBecameOfTheScene) {
  EXPECT_THAT(render("model.xyz -o a.png").err, HasSubstr("a model"));
  EXPECT_THAT(render("points.csv -o a.png").err, HasSubstr("Physical units"));
  EXPECT_THAT(succeed("CUDA_VISIBLE_DEVICES= holosum render points.csv -o a.png --size 8x8").err,
              HasSubstr("Using the CPU: "));
  EXPECT_EQ(render("points.csv -o a.png --quiet").err, "");
}

TEST_F(Render, ReportsTheCpusOwnFigures) {
  const test::Outcome outcome = render("points.csv -o a.npy --device cpu --engine direct --verify --report r.json");
  EXPECT_THAT(outcome.out, testing::MatchesRegex("error [0-9.]+e-0[4-9]\n"));
  const json report = json::parse(folder_.read("r.json"));
  EXPECT_EQ(report.at("engine"), "direct");
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_EQ(report.at("points"), 3);
  EXPECT_EQ(report.at("launch_budget_ms"), 50);
  EXPECT_EQ(report.at("kernels"), json::array());
  EXPECT_FALSE(report.contains("watchdog"));
  EXPECT_LT(report.at("error"), 1e-4);
  for (const char* key : {"evaluate_ms", "launches", "longest_launch_ms", "peak_device_mb", "source_texels_per_s"}) {
    EXPECT_GT(report.at(key), 0) << key;
  }
}

TEST_F(Render, ReportsEverySolversLaunchesOnAGpu) {
  if (std::getenv("HOLOSUM_REQUIRE_GPU") == nullptr &&
      json::parse(succeed("holosum devices --json").out).contains("why_no_gpu"))
    GTEST_SKIP() << "there is no GPU";
  for (const std::string scene : {"model.xyz", "shape:disc --fill 0.3", "array:square --spots 3x3 --spacing 60um",
                                  "array:square --spots 3x3 --fourier-lens 100mm"}) {
    const auto launches_with = [&](int steps) {
      const std::string command =
          "holosum render --size 256x256 --device cuda --optimise " + std::to_string(steps) + " " + scene;
      succeed(command + " -o bare.png");
      succeed(command + " -o timed.png --report r.json");
      EXPECT_TRUE(folder_.read("bare.png") == folder_.read("timed.png")) << scene;
      const json report = json::parse(folder_.read("r.json"));
      int launches = 0, known = 0, measured = 0;
      for (const json& kernel : report.at("kernels")) {
        launches += kernel.at("launches").get<int>();
        EXPECT_LE(kernel.at("longest_ms"), report.at("longest_launch_ms"));
        if (kernel.at("name").get<std::string>().starts_with("cuFFT")) {
          EXPECT_FALSE(kernel.contains("achieved_occupancy"));
        }
        known += kernel.contains("theoretical_occupancy") ? 1 : 0;
        if (kernel.value("achieved_occupancy", json()).is_null()) continue;
        ++measured;
        EXPECT_LE(kernel.at("achieved_occupancy"), kernel.at("theoretical_occupancy")) << kernel.at("name");
      }
      EXPECT_EQ(report.at("launches"), launches);
      EXPECT_GT(known, 3) << scene;
      EXPECT_TRUE(measured > 0 || !scene.ends_with("100mm"));
      return launches;
    };
    EXPECT_GT(launches_with(6), launches_with(2) + 4) << scene;
  }
}

using Info = test::Program;

TEST_F(Info, GivesTheSceneAsItIsStored) {
  folder_.write("info.xyz", "1 2 3 255 0 0\n-4 5 6.5 0 0 255\n");
  EXPECT_EQ(json::parse(succeed("holosum info info.xyz --json").out).at("min"), json({-4, 2, 3}));
  EXPECT_EQ(succeed("holosum info info.xyz").out,
            "points          2\nmin             -4  2  3\nmax             1  5  6.5\nhas_colour      true\n"
            "mean_rgb        127.5  0  127.5\n");
}

using Help = test::Program;

TEST_F(Help, GoesToStdout) {
  EXPECT_THAT(succeed("holosum --help").out, AllOf(HasSubstr("holosum render FILE"), HasSubstr("holosum bench")));
  EXPECT_THAT(succeed("holosum render --help").out, AllOf(HasSubstr("--band-limit"), HasSubstr("--no-hide")));
  EXPECT_THAT(succeed("holosum reconstruct -h").out, HasSubstr("--focus"));
  EXPECT_THAT(succeed("holosum --version").out, testing::StartsWith("holosum 0."));
}

TEST_F(Help, AndInfoNeverLookForTheCudaDriver) {
  const auto looks_for_driver = [&](const std::string& arguments) {
    return succeed("LD_DEBUG=libs holosum " + arguments).err.find("libcuda.so") != std::string::npos;
  };
  if (!looks_for_driver("render points.csv -o a.png --size 8x8")) GTEST_SKIP() << "no CUDA in this build";
  EXPECT_FALSE(looks_for_driver("--help"));
  EXPECT_FALSE(looks_for_driver("info points.csv"));
}

TEST_F(Render, BenchTakesAListsWavelengthsAsRenderDoes) {
  folder_.write("list.csv", "x_mm,y_mm,z_mm,wavelength_nm\n0,0,-20,450\n0.1,0,-20,660\n");
  EXPECT_THAT(succeed("holosum bench list.csv --size 96x64").out, testing::HasSubstr("error"));
  EXPECT_THAT(run("holosum bench list.csv --size 96x64 --wavelength 532nm").err, testing::HasSubstr("no channel"));
}

}  // namespace
}  // namespace holosum
