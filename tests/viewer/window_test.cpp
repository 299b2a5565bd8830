// The real window, with real mouse and key events, and the pixels that the X server holds.
#include "tests/viewer/window_test.hpp"

#include <numeric>

#include "core/io/settings/presets.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/solve/fit/result.hpp"

namespace holosum::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using viewer::ui::Rect;

/// Where a rectangle of a view's texels is on the screen.
Rect texels(const viewer::ui::PictureView& view, Pair from, Pair to) {
  return {view.to_screen(from), view.to_screen(to)};
}

std::pair<int, int> green_range(const Shot& shot) {
  const auto [darkest, brightest] = std::ranges::minmax(shot.pixels, {}, &Rgba::g);
  return {darkest.g, brightest.g};
}

TEST_F(WindowTest, OpensChangesAndExportsTheSameBytesAsRender) {
  User& user = start();
  const std::filesystem::path scene = scratch.write("other.csv", helix(40));
  user.choose_file("ctrl+o", scene);
  user.wait_until_idle();
  ASSERT_EQ(user.results().loaded.scene->cloud().size(), 40);

  const Shot before = user.look_at(user.find("hologram"));
  user.enter("wavelength 0", "633");
  user.enter("size 0", "200");
  user.enter("size 1", "101");
  user.enter("pitch 0", "6.4");
  user.enter("distance 0", "1.5cm");
  user.wait_until_idle();
  EXPECT_TRUE(user.look_at(user.find("hologram")) != before);

  for (const std::string format : {".png", ".npy"}) {
    export_as("window" + format);
    ASSERT_EQ(Child({program(), "render", scene, "-o", scratch / ("render" + format), "--wavelength", "633nm", "--size",
                     "200x101", "--pitch", "6.4um", "--distance", "15mm"},
                    scratch / "log")
                  .wait(),
              0);
    EXPECT_TRUE(scratch.read("window" + format) == scratch.read("render" + format)) << format;
  }

  user.press("3");
  user.click("1:1");
  user.wait_until_idle();
  EXPECT_TRUE(user.look_at(texels(user.application().panels().hologram(), {0, 0}, {200, 101})) ==
              pixels_of("window.png"));
}

TEST_F(WindowTest, OpensAFittedBenchAndShowsItsBeam) {
  const fit::Rig rig = fit::Rig::of({.hologram = {{80, 64}, {8e-6, 8e-6}, {520e-9}}}, std::nullopt);
  const auto fit_beam = [&](float left, float right) {
    std::vector<fit::Sums<2>> maps(rig.grid.texels());
    for (size_t i = 0; i < maps.size(); ++i) maps[i] = {{i % 80 < 40 ? left : right, 0}};
    write_bench_file(fit::fitted_bench(rig, {.crosstalk = Crosstalk::of({0.2, 0.2})}, maps,
                                       {{{0, 1, 0, 0, 0, -1}}, {49.5F, 39.5F}, 64}),
                     scratch / "lab.bench");
  };
  fit_beam(0.1F, 1);

  User& user = start();
  user.choose_file("ctrl+o", scratch / "lab.bench");
  for (const std::string group : {"Hologram", "Scene", "Encoding", "Bench"}) user.click(group + " section");
  user.wait_until_idle();
  EXPECT_THAT(user.settings().hologram.size, ElementsAre(80, 64));
  const Rect box = user.find("bench picture");
  const auto green_at = [&](float share) {
    const ImVec2 at = box.min + box.size() * ImVec2(share, 0.5F);
    return green_range(user.look_at({at, at + ImVec2(2, 2)})).first;
  };
  EXPECT_LT(green_at(0.08F), 60);
  EXPECT_GT(green_at(0.24F), 200);

  fit_beam(1, 0.1F);
  user.press("F5");
  user.wait_until_idle();
  EXPECT_GT(green_at(0.08F), 200);
  EXPECT_LT(green_at(0.24F), 60);
}

TEST_F(WindowTest, ShowsNoFalseFringesWhenZoomedOut) {
  User& user = start([](Settings& settings) {
    settings.hologram.size = {1003, 701};
    settings.encoding.pattern = Pattern::kCheckerboard;
  });
  const auto [darkest, brightest] =
      green_range(user.look_at(texels(user.application().panels().hologram(), {100, 100}, {900, 500})));
  EXPECT_GT(darkest, 50);
  EXPECT_LE(brightest - darkest, 2);
}

TEST_F(WindowTest, ZoomsToSingleTexelsAndReadsThemOut) {
  User& user = start();
  export_as("frame.png");
  const Shot frame = pixels_of("frame.png");
  const viewer::ui::PictureView& view = user.application().panels().hologram();
  const ImVec2 mouse = view.to_screen({90.5, 60.5});
  while (view.zoom() < 20) user.click(mouse, 4);
  user.wait_for("the readout", [&] { return user.results().readout.has_value(); });
  user.wait_until_idle();

  const viewer::Readout readout = *user.results().readout;
  const auto [column, row] = readout.texel;
  EXPECT_NEAR(column, 90, 1);
  EXPECT_NEAR(row, 60, 1);
  EXPECT_THAT(readout.levels, ElementsAre(frame.at(column, row).g));
  const Rect neighbour = texels(view, {column + 1.2, row + 0.2}, {column + 1.8, row + 0.8});
  const int level = frame.at(column + 1, row).g;
  EXPECT_EQ(green_range(user.look_at(neighbour)), std::pair(level, level));
}

TEST_F(WindowTest, ShowsADifferentPictureOfEachKind) {
  User& user = start();
  user.press("3");
  std::vector<Shot> seen;
  for (const char* kind : {"Phase", "Magnitude", "Spectrum", "Frame"}) {
    user.click(kind);
    user.wait_until_idle();
    const Shot shot = user.look_at(texels(user.application().panels().hologram(), {64, 32}, {128, 96}));
    EXPECT_EQ(std::ranges::count(seen, shot), 0) << kind;
    EXPECT_GT(green_range(shot).second - green_range(shot).first, 30) << kind;
    seen.push_back(shot);
  }
}

TEST_F(WindowTest, AClickFocusesOnTheSourceThere) {
  const auto scene = scratch.write("two.csv", "x_mm,y_mm,z_mm\n-0.4,0.2,-10\n0.4,-0.2,-30\n");
  User& user = start([&](Settings& settings) { settings.file.scene = scene; });
  const viewer::ui::PictureView& view = user.application().panels().reconstruction();
  const auto spot = [&](Pair at) { return texels(view, {at[0] - 1, at[1] - 1}, {at[0] + 1, at[1] + 1}); };
  const Pair near_source{96 - 50, 64 - 25};
  const Pair far_source{96 + 50, 64 + 25};
  user.workbench().wanted.exposure = -4;

  user.click(view.to_screen(near_source));
  user.wait_until_idle();
  EXPECT_THAT(user.settings().reconstruction.focus, ElementsAre(DoubleNear(0.01, 1e-9)));
  const int blurred = green_range(user.look_at(spot(far_source))).second;
  EXPECT_GT(green_range(user.look_at(spot(near_source))).second, 2 * blurred);

  user.click(view.to_screen(far_source));
  user.wait_until_idle();
  EXPECT_THAT(user.settings().reconstruction.focus, ElementsAre(DoubleNear(0.03, 1e-9)));
  EXPECT_GT(green_range(user.look_at(spot(far_source))).second, 2 * blurred);
}

TEST_F(WindowTest, ThePupilFollowsTheMouse) {
  User& user = start();
  user.click("Eye");
  user.drag("pupil pad", {20, -10});
  user.wait_until_idle();
  EXPECT_THAT(user.settings().reconstruction.eye.value_or(Triple{}), ElementsAre(testing::Gt(0), testing::Gt(0), 0));
  EXPECT_EQ(user.results().reconstruction_error, "");
}

// A dark card hides a bright patch from the middle, and not from the side.
TEST_F(WindowTest, DraggingTheEyeLooksRoundThings) {
  std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\n"
      "element face 4\nproperty list uchar int vertex_indices\nend_header\n";
  for (const auto& [half, z, level] : {std::tuple{0.02, -0.25, 255}, {0.04, 0.25, 15}}) {
    for (const int corner : {0, 1, 2, 3}) {
      ply +=
          fmt::format("{0} {1} {2} {3} {3} {3}\n", corner % 2 == 0 ? -half : half, corner < 2 ? -half : half, z, level);
    }
  }
  ply += "3 0 1 2\n3 2 1 3\n3 4 5 6\n3 6 5 7\n";
  User& user = start([&](Settings& settings) {
    settings.file.scene = scratch.write("card.ply", ply);
    settings.hologram = {.size = {512, 256}, .pitch = {1e-6, 1e-6}};
    settings.scene = {.distance = 0.5e-3, .scale = Triple{1e-3, 1e-3, 1e-3}, .samples = 3000, .shade = false};
    settings.encoding = {.encoding = Encoding::kOffAxisAmplitude, .optimise = 0};
    settings.reconstruction = {.focus = {0.75e-3}, .pupil = 1e-3, .eyepiece = 0.02};
  });
  const auto backend = open_backend({}).backend;
  const auto light = [&] {
    Stages seen(*backend, user.workbench().wanted.settings);
    const std::vector<float> image = download(backend->memory(), seen.images.mean().intensity());
    return std::reduce(image.begin(), image.end());
  };
  const float from_the_middle = light();
  const Shot before = user.look_at(user.find("reconstruction"));
  const int64_t holograms = user.results().holograms;
  user.drag("pupil pad", {20, 0});
  user.wait_until_idle();
  EXPECT_GT(light(), 10 * from_the_middle);
  EXPECT_TRUE(user.look_at(user.find("reconstruction")) != before);
  EXPECT_EQ(user.results().holograms, holograms);
}

TEST_F(WindowTest, ZoomsInOnOneSpotAndMovesTheArray) {
  User& user = start([](Settings& settings) {
    settings.file = {.scene = "array:square", .spots = {3}, .spacing = 300e-6};
    settings.hologram.fourier_lens = 0.1;
  });
  const viewer::ui::PictureView& view = user.application().panels().reconstruction();
  const auto spot = [&] {
    const Triple& at = user.results().spots->spots[4].position;
    return view.to_screen(view.to_texel({at[0], at[1]}));
  };
  const auto brightest_at = [&](ImVec2 at) {
    return green_range(user.look_at({at - ImVec2(2, 2), at + ImVec2(2, 2)})).second;
  };
  const ImVec2 first = spot();
  for (int notch = 0; notch < 9; ++notch) user.click(first, 4);
  user.wait_until_idle();
  EXPECT_LT(view.texture().pitch()[0], 3e-6);
  EXPECT_NEAR(spot().x, first.x, 30);
  EXPECT_GT(brightest_at(spot()), 240);
  const ImVec2 to_first_zero(0, user.results().sketch->figures.resolution[1] / view.texture().pitch()[1] * view.zoom());
  EXPECT_GT(to_first_zero.y, 40);
  EXPECT_GT(brightest_at(spot() + to_first_zero / 2), 150);
  EXPECT_LT(brightest_at(spot() + to_first_zero), 70);
  user.click("Field");
  EXPECT_FALSE(user.settings().reconstruction.field_of_view);

  user.wait_until_idle();
  const double height = user.results().spots->spots[4].position[1];
  user.click("Move");
  user.drag("scene view", {0, -10});
  user.wait_until_idle();
  EXPECT_GT(user.results().spots->spots[4].position[1], height);
  EXPECT_GT(user.results().spots->score.uniformity, 0.999);
}

TEST_F(WindowTest, ASmallWindowKeepsItsControlsAndShowsPointsBrightly) {
  User& user = start([&](Settings& settings) {
    settings.file.scene = scratch.write("point.csv", "x_mm,y_mm,z_mm\n0.004,-0.004,-100\n");
    settings.hologram.size = {1920, 1080};
  });
  glfwSetWindowSize(user.application().window(), 1024, 600);
  user.point_at({3, 3});
  user.wait_until_idle();
  for (const char* control : {"Reset", "To scale", "Fit", "Centre", "Examples", "Export…"}) {
    EXPECT_TRUE(user.sees(control)) << control;
  }
  EXPECT_GT(user.find("reconstruction").size().y, 400);
  const viewer::ui::PictureView& view = user.application().panels().reconstruction();
  EXPECT_GT(green_range(user.look_at(texels(view, {900, 500}, {1020, 580}))).second, 180);
}

TEST_F(WindowTest, OffersToSaveOnQuitting) {
  User& user = start();
  user.enter("wavelength 0", "633");
  user.press("ctrl+q");
  user.click("Save");
  EXPECT_FALSE(user.workbench().has_quit());
  user.choose_file("ctrl+a", scratch / "bench");
  EXPECT_TRUE(user.workbench().has_quit());
  EXPECT_THAT(read_settings_file(scratch / "bench.toml").hologram.wavelengths, ElementsAre(633e-9));
}

TEST_F(WindowTest, ShowsTheTargetBesideTheResultAndEscStopsTheOptimiser) {
  User& user = start();
  user.click("Target");
  user.wait_until_idle();
  EXPECT_GT(green_range(user.look_at(user.find("target"))).second, 100);
  ASSERT_TRUE(user.results().score);

  user.workbench().edit([](Settings& settings) { settings.encoding.optimise = 10000; });
  user.wait_for("the optimiser", [&] { return user.results().activity == viewer::Activity::kOptimising; });
  user.press("Escape");
  user.wait_until_idle();
  EXPECT_EQ(user.results().activity, viewer::Activity::kStopped);
  EXPECT_FALSE(user.results().score);
}

TEST_F(WindowTest, EachDragIsOneStepToUndo) {
  User& user = start();
  const Settings first = user.settings();
  user.drag("wavelength 0", {60, 0});
  EXPECT_THAT(user.settings().hologram.wavelengths, ElementsAre(592e-9));

  const Shot before = user.look_at(user.find("scene view"));
  user.drag("scene view", {40, 20});
  user.wait_until_idle();
  EXPECT_TRUE(user.look_at(user.find("scene view")) != before);
  EXPECT_EQ(user.settings().scene, first.scene);

  user.click("Turn");
  user.drag("scene view", {40, 0});
  EXPECT_NE(user.settings().scene.rotate, Triple{});
  user.click("Move");
  user.drag("scene view", {0, -10});
  EXPECT_GT(user.settings().scene.offset[1], 0);

  const Settings last = user.settings();
  for (int step = 0; step < 3; ++step) user.press("ctrl+z");
  EXPECT_EQ(user.settings(), first);
  for (int step = 0; step < 3; ++step) user.press("ctrl+shift+z");
  EXPECT_EQ(user.settings(), last);
}

TEST_F(WindowTest, EverySettingHasARow) {
  User& user = start();
  glfwSetWindowSize(user.application().window(), 960, 600);
  user.press("ctrl+f");
  for (const Setting& setting : all_settings()) {
    if (setting.group == SettingGroup::kRecorded) continue;
    user.press("ctrl+a");
    user.type(std::string(setting.name));
    EXPECT_TRUE(user.sees(std::string(setting.name) + " label")) << setting.name;
  }
}

TEST_F(WindowTest, AppliesAPresetAndSavesWhatTheCommandLineReads) {
  User& user = start();
  user.click("Laser");
  const Preset& preset = presets(PresetKind::kLaser).back();
  user.click(preset.title);
  Settings expected = small_settings(scratch / "helix.csv");
  apply_preset(expected, PresetKind::kLaser, preset.name);
  ASSERT_EQ(user.settings(), expected);

  user.choose_file("ctrl+s", scratch / "bench");
  EXPECT_EQ(read_settings_file(scratch / "bench.toml"), expected);
}

TEST_F(WindowTest, AsksBeforeOverwriting) {
  User& user = start();
  scratch.write("frame.png", "old");
  user.choose_file("ctrl+e", scratch / "frame.png");
  user.press("Return");
  user.click("Cancel");
  user.wait_until_idle();
  EXPECT_EQ(scratch.read("frame.png"), "old");

  user.choose_file("ctrl+e", scratch / "frame.png");
  user.click("Replace");
  user.wait_until_idle();
  EXPECT_EQ(pixels_of("frame.png").width, 192);
}

TEST_F(WindowTest, ShowsErrorsAndLosesNothing) {
  User& user = start();
  const Settings before = user.settings();
  user.enter("pitch 0", "wide");
  EXPECT_TRUE(user.sees("error"));
  EXPECT_EQ(user.settings(), before);
  user.click("Dismiss");

  user.choose_file("ctrl+o", scratch.write("bad.ply", "ply\nformat what\n"));
  user.find("failure");
  user.click("Undo");
  user.wait_until_idle();
  EXPECT_FALSE(user.sees("failure"));
  EXPECT_EQ(user.settings(), before);
}

TEST_F(WindowTest, OpensADroppedFile) {
  User& user = start();
  const std::string file = scratch.write("dropped.csv", helix(20));
  const char* files = file.c_str();
  // No tool on a bare X server is a source of drags, so this calls what GLFW would.
  GLFWwindow* window = user.application().window();
  glfwSetDropCallback(window, nullptr)(window, 1, &files);
  user.wait_until_idle();
  EXPECT_EQ(user.results().loaded.scene->cloud().size(), 20);
}

TEST_F(WindowTest, AwkwardFileNamesStayText) {
  User& user = start();
  const std::string name = kAwkwardName + ".csv";
  const std::string twin = kAwkwardName + " twin.csv";
  scratch.write(name, helix(30));
  scratch.write(twin, helix(31));
  user.choose_file("ctrl+o", scratch.path());

  // The names differ only after "##", which Dear ImGui would hide.
  const Rect row = user.find(name);
  const auto words_in = [&](Rect box) { return user.look_at({box.min, box.min + row.size() * ImVec2(0.7F, 1)}); };
  user.wait_until_idle();
  EXPECT_TRUE(words_in(row) != words_in(user.find(twin)));
  user.click(name);
  user.click("Open");
  user.wait_until_idle();
  EXPECT_EQ(user.settings().file.scene, scratch / name);
  EXPECT_THAT(glfwGetWindowTitle(user.application().window()), HasSubstr(name));

  const std::string output = kAwkwardName + ".png";
  export_as(output);
  EXPECT_EQ(read_settings_file(scratch / (output + ".toml")).file.scene, scratch / name);
  const std::string exported = scratch.read(output);
  std::filesystem::remove(scratch / output);

  user.press("ctrl+shift+c");
  const std::string folder = std::filesystem::path(program()).parent_path();
  const std::string command = glfwGetClipboardString(nullptr);
  ASSERT_EQ(Child({"env", "PATH=" + folder, "/bin/sh", "-c", command}, scratch / "log").wait(), 0) << command;
  EXPECT_TRUE(scratch.read(output) == exported);
}

TEST_F(WindowTest, DrawsAndLaunchesNothingWhileIdle) {
  User& user = start();
  user.wait_for("a step that draws nothing",
                [&] { return !user.application().step(1) && !user.application().step(1); });
  const int64_t launches = user.results().launches;
  for (int step = 0; step < 3; ++step) EXPECT_FALSE(user.application().step());
  EXPECT_EQ(user.results().launches, launches);
}

}  // namespace
}  // namespace holosum::test
