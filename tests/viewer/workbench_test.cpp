// The workbench and its threads, without a window.
#include "tests/viewer/workbench_test.hpp"

#include "app/viewer/model/relevance.hpp"
#include "app/viewer/viewer.hpp"
#include "core/backends/open.hpp"
#include "core/base/random.hpp"
#include "core/export/sidecar.hpp"
#include "core/io/read/samples.hpp"
#include "core/io/settings/settings_file.hpp"
#include "include/holosum/holosum.hpp"

namespace holosum::viewer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(WorkbenchTest, RefinesThePlainFrameAtRestAndGivesTheModulatorOnlyThat) {
  start();
  workbench->slm.on = workbench->wanted.target = true;
  workbench->edit([](Settings& settings) { settings.hologram.frames = 2; });
  wait_for([&] {
    EXPECT_TRUE(results().slm_images.empty() || results().score);
    return workbench->is_idle();
  });
  ASSERT_EQ(results().psnr_by_step.size(), 11);
  EXPECT_GT(results().psnr_by_step.back(), results().psnr_by_step.front() + 3);
  EXPECT_TRUE(results().has_target);

  const auto backend = open_backend({}).backend;
  Stages exported(*backend, workbench->settings());
  ASSERT_EQ(results().slm_images.size(), 2);
  for (const int number : {0, 1})
    EXPECT_TRUE(*results().slm_images[number].frame == exported.frames.frame(number).to_host());

  workbench->edit([](Settings& settings) { settings.encoding.optimise = 10000; });
  wait_for([&] { return results().activity == Activity::kOptimising; });
  workbench->stop();
  finish();
  EXPECT_FALSE(results().score);
}

TEST_F(WorkbenchTest, GivesTheLibrarysRecipeAndFrameForDrawnSettings) {
  const std::vector<std::pair<const char*, const char*>> choices{
      {"distance", "4mm"}, {"fourier-lens", "100mm"}, {"carrier", "0deg,0.93deg"}, {"optimise", "3"},
      {"fill", "1.3"},     {"hide", "false"},         {"spacing", "60um"},         {"beam", "0.6mm"}};
  start();
  workbench->slm.on = true;
  const Settings usual = workbench->settings();
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Settings drawn = usual;
    api::Settings same{{"scene", usual.file.scene.string()}, {"size", {192, 128}}, {"distance", 0.02}};
    for (uint64_t i = 0; i < choices.size(); ++i) {
      if (random_unit(seed, i) > 0.35) continue;
      find_setting(choices[i].first).parse(drawn, choices[i].second);
      same.set(choices[i].first, choices[i].second);
    }
    workbench->edit([&](Settings& settings) { settings = drawn; });
    finish();
    std::vector<uint8_t> frame(same.frame().count());
    const api::Recipe recipe = api::Evaluator().render(api::Scene(same), same, frame).recipe;
    ASSERT_EQ(results().slm_images.size(), 1);
    EXPECT_TRUE(results().slm_images[0].frame->bytes == frame) << seed;
    EXPECT_EQ(results().recipe.method, recipe.method) << seed;
    const auto agree = [](const Decision& a, const api::Decision& b) {
      return a.setting == b.setting && a.value == b.value;
    };
    EXPECT_TRUE(std::ranges::equal(results().recipe.chosen, recipe.chosen, agree)) << seed;
  }
}

TEST_F(WorkbenchTest, VerifiesTheFieldAndThenAveragesSpeckle) {
  start();
  workbench->wanted.average = true;
  workbench->edit([](Settings& settings) { settings.hologram.frames = 3; });
  finish();
  EXPECT_LT(results().verified_error.value_or(1), workbench->settings().engine.tolerance);
  EXPECT_EQ(results().averaged_frames, 3);
}

TEST_F(WorkbenchTest, SumsAgainOnlyForAChangeBeforeTheField) {
  start();
  workbench->wanted.average = true;
  finish();
  const int64_t launches = results().launches;
  workbench->wanted.average = false;
  workbench->wanted.view.kind = HologramKind::kSpectrum;
  workbench->edit([](Settings& settings) {
    settings.reconstruction.focus = {0.021};
    settings.calibration.invert = true;
  });
  finish();
  EXPECT_EQ(results().launches, launches);

  const auto loaded = results().loaded.scene;
  set_wavelength(633e-9);
  finish();
  EXPECT_GT(results().launches, launches);
  EXPECT_EQ(results().loaded.scene, loaded);
}

TEST_F(WorkbenchTest, RestartsALongSumOnAChangeAndStopsItOnRequest) {
  start(gate.device());
  wait_for([&] { return gate.held() == 1; });
  set_wavelength(633e-9);
  wait_for([&] { return gate.held() == 2; });
  EXPECT_EQ(gate.stopped(), 1);

  workbench->stop();
  finish();
  EXPECT_EQ(results().activity, Activity::kStopped);
  EXPECT_EQ(results().holograms, 0);

  gate.open();
  workbench->reload();
  finish();
  EXPECT_EQ(results().holograms, 1);
}

TEST_F(WorkbenchTest, FinishesHologramsDuringADragThatNeverPauses) {
  start();
  double wavelength = 500e-9;
  wait_for([&] {
    set_wavelength(wavelength += 1e-12);
    return results().holograms >= 5;
  });
  EXPECT_EQ(results().error, "");
}

TEST_F(WorkbenchTest, CarriesOnWithTheCpuWhenTheGpuIsLost) {
  std::atomic<bool> lost = false;
  start(test::interfering([&](const Monitor&) {
    if (lost) throw DeviceLost("the launch timed out");
  }));
  finish();
  const auto loaded = results().loaded.scene;
  lost = true;
  set_wavelength(633e-9);
  const Settings before = workbench->settings();
  finish();
  EXPECT_THAT(workbench->error, HasSubstr("the launch timed out"));
  EXPECT_EQ(results().error, "");
  EXPECT_EQ(results().holograms, 2);
  EXPECT_EQ(results().loaded.scene, loaded);
  EXPECT_EQ(workbench->settings(), before);

  workbench->export_to(Product::kHologram, scratch / "after.png");
  finish();
  EXPECT_TRUE(std::filesystem::exists(scratch / "after.png"));
  workbench.reset();
}

TEST_F(WorkbenchTest, ReportsTooLittleMemoryAndRecovers) {
  start(test::interfering([](const Monitor&) { throw OutOfDeviceMemory("12 MB free"); }));
  finish();
  EXPECT_THAT(results().error, HasSubstr("12 MB free"));
  workbench->edit([](Settings& settings) { settings.device.kind = DeviceChoice::Kind::kCpu; });
  finish();
  EXPECT_EQ(results().error, "");
}

TEST_F(WorkbenchTest, RefusesToShowAHugeHologram) {
  start();
  workbench->edit([](Settings& settings) { settings.hologram.size = {100'000, 100'000}; });
  finish();
  EXPECT_THAT(results().error, HasSubstr("16384"));
}

TEST_F(WorkbenchTest, LosesNothingToABadFile) {
  start();
  finish();
  const Settings before = workbench->settings();
  const auto loaded = results().loaded.scene;

  workbench->open(scratch.write("bad.toml", "pitch = 8"));
  EXPECT_THAT(workbench->error, HasSubstr("pitch"));
  EXPECT_EQ(workbench->settings(), before);

  workbench->open(scratch.write("bad.ply", "ply\nformat ascii 1.0\nelement vertex 9\n"));
  finish();
  EXPECT_THAT(results().error, HasSubstr("bad.ply"));
  EXPECT_THAT(workbench->preferences.recent, ElementsAre(scene));
  workbench->history.undo();
  finish();
  EXPECT_EQ(results().error, "");
  EXPECT_EQ(results().loaded.scene, loaded);
}

TEST_F(WorkbenchTest, ASettingsFileWithoutASceneKeepsTheOneThatIsOpen) {
  start();
  workbench->open(scratch.write("bench.toml", "pitch = \"6.4um\""));
  EXPECT_EQ(workbench->error, "");
  EXPECT_EQ(workbench->settings().hologram.pitch[0], 6.4e-6);
  EXPECT_EQ(workbench->settings().file.scene, scene);
}

TEST_F(WorkbenchTest, ReloadsASceneThatIsSavedAgain) {
  start();
  finish();
  scratch.write("helix.csv", test::helix(25));
  wait_for([&] { return results().loaded.scene->cloud().size() == 25; });
}

TEST_F(WorkbenchTest, TakesTheWavelengthsOfAListOfSources) {
  start();
  workbench->open(scratch.write("list.csv", "x_mm,y_mm,z_mm,wavelength_nm\n0,0,-20,450\n0.1,0,-20,660\n"));
  finish();
  EXPECT_THAT(workbench->settings().hologram.wavelengths,
              ElementsAre(testing::DoubleNear(660e-9, 1e-12), testing::DoubleNear(450e-9, 1e-12)));
  EXPECT_EQ(results().error, "");
}

TEST_F(WorkbenchTest, KeepsAWavelengthThatWasGivenEvenIfItIsTheDefault) {
  const auto list = scratch.write("list.csv", "x_mm,y_mm,z_mm,wavelength_nm\n0,0,-20,450\n");
  const auto wavelengths = [&] {
    finish();
    return workbench->settings().hologram.wavelengths;
  };
  workbench.emplace(Startup{.settings = test::small_settings(list), .wavelengths_given = true}, [] {});
  workbench->wanted.average = false;
  EXPECT_THAT(wavelengths(), ElementsAre(532e-9));
  EXPECT_THAT(results().error, HasSubstr("no channel"));
  workbench->open(scratch.write("other.csv", scratch.read("list.csv")));
  EXPECT_THAT(wavelengths(), ElementsAre(532e-9));
  workbench->open(scratch.write("silent.toml", "size = \"96x64\"\n"));
  EXPECT_THAT(wavelengths(), ElementsAre(450e-9));
  workbench->open(scratch.write("green.toml", "size = \"96x64\"\nwavelength = \"532nm\"\n"));
  EXPECT_THAT(wavelengths(), ElementsAre(532e-9));
}

TEST_F(WorkbenchTest, ARendersSettingsDoNotRaiseTheLaunchBudget) {
  start();
  for (const double budget : {50e-3, 0.5, 2e-3}) {
    Settings rendered = test::small_settings(scene);
    rendered.engine.launch_budget = budget;
    workbench->open(scratch.write("a.png.toml", sidecar_text(rendered, scratch / "a.png")));
    EXPECT_EQ(workbench->settings().engine.launch_budget, std::min(budget, kLaunchBudget));
    write_settings_file(rendered, scratch / "own.toml");
    workbench->open(scratch / "own.toml");
    EXPECT_EQ(workbench->settings().engine.launch_budget, budget);
  }
}

TEST_F(WorkbenchTest, GuardsAndFollowsTheFilesThatTheSceneNames) {
  start();
  scratch.write("face.mtl", "newmtl m\nKd 1 0 0\nmap_bump face.png\n");
  scratch.write("own.png.toml", "seed = 3\n");
  workbench->open(scratch.write("face.obj", "mtllib face.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3\n"));
  const auto texture = scratch.write("face.png", "bumps");
  finish();
  workbench->export_to(Product::kHologram, texture);
  EXPECT_THAT(workbench->error, HasSubstr("is an input"));
  workbench->export_to(Product::kReconstruction, scratch / "own.png");
  EXPECT_THAT(workbench->error, HasSubstr("no export wrote"));

  const auto loaded = results().loaded.scene;
  scratch.write("face.mtl", "newmtl m\nKd 0 1 0\n");
  wait_for([&] { return results().loaded.scene != loaded; });
  EXPECT_EQ(results().loaded.scene->cloud().materials.back().colour, (Cloud::Colour{0, 1, 0}));
}

TEST_F(WorkbenchTest, ShowsTheSampleInColourButNotTheFirstSceneAfterIt) {
  workbench.emplace(Startup{}, [] {});
  EXPECT_EQ(workbench->settings().file.scene, kSampleScene);
  EXPECT_EQ(workbench->settings().hologram.wavelengths.size(), 3);
  workbench->open(scene);
  EXPECT_EQ(workbench->settings(), Settings{.file = {scene}});
}

TEST_F(WorkbenchTest, MeasuresSpotsAndGivesTheModulatorTheirSolvedFrame) {
  start();
  workbench->slm.on = workbench->wanted.target = true;
  workbench->edit([](Settings& settings) { settings.hologram.fourier_lens = 0.05; });
  workbench->open(scratch.write("traps.csv", "x_um,y_um,intensity\n200,300,1\n-500,100,3\n0,-400,0\n700,-600,2\n"));
  finish();
  ASSERT_NE(results().spots, nullptr);
  const SpotSurvey& survey = *results().spots;
  EXPECT_GT(survey.score.uniformity, 0.999);
  ASSERT_EQ(survey.spots.size(), 3);
  EXPECT_NEAR(survey.spots[1].intensity / survey.spots[0].intensity, 3, 0.01);
  EXPECT_EQ(survey.nearest({690e-6, -610e-6}, 0, 20e-6)->number, 4);
  EXPECT_FALSE(results().has_target);
  const auto backend = open_backend({}).backend;
  ASSERT_EQ(results().slm_images.size(), 1);
  EXPECT_TRUE(*results().slm_images[0].frame == Stages(*backend, workbench->settings()).frames.frame().to_host());

  workbench->open(scratch.write("twice.csv", "x_um,y_um\n200,300\n500,100\n200,300\n"));
  finish();
  EXPECT_THAT(results().error, HasSubstr("spots 1 and 3 coincide"));
}

TEST_F(WorkbenchTest, ShowsAnExportedHologramWithoutItsScene) {
  start();
  workbench->edit([](Settings& settings) { settings.hologram.frames = 2; });
  workbench->export_to(Product::kHologram, scratch / "out.png");
  finish();
  workbench->export_to(Product::kReconstruction, scratch / "seen.png");
  finish();
  std::filesystem::remove(scene);

  workbench.emplace(Startup{.settings = {.file = {scratch / "out-001.png"}}}, [] {});
  finish();
  EXPECT_EQ(results().error + results().reconstruction_error, "");
  EXPECT_EQ(results().averaged_frames, 2);
  workbench->export_to(Product::kReconstruction, scratch / "again.png");
  finish();
  EXPECT_TRUE(scratch.read("again.png") == scratch.read("seen.png"));

  workbench->edit([](Settings& settings) { settings.reconstruction.focus = {0.03}; });
  EXPECT_TRUE(workbench->shows_exported());
  workbench->history.commit();
  set_wavelength(633e-9);
  finish();
  EXPECT_THAT(results().error, HasSubstr("helix.csv"));
  workbench->history.undo();
  finish();
  EXPECT_EQ(results().error, "");

  workbench->open(scratch / "seen.png");
  EXPECT_EQ(workbench->settings().file.scene, scratch / "seen.png");
}

TEST_F(WorkbenchTest, AsksOnQuittingOnlyIfSettingsWouldBeLost) {
  start();
  const auto quits = [&] {
    workbench->quit();
    EXPECT_NE(workbench->has_quit(), workbench->question.has_value());
    workbench->answer(false);
    return workbench->has_quit();
  };
  workbench->edit([](Settings& settings) { settings.reconstruction.focus = {0.03}; });
  workbench->open(scratch.write("other.csv", test::helix(20)));
  EXPECT_TRUE(quits());
  set_wavelength(633e-9);
  EXPECT_FALSE(quits());
  workbench->export_to(Product::kHologram, scratch / "out.png");
  finish();
  EXPECT_TRUE(quits());
  set_wavelength(650e-9);
  EXPECT_FALSE(quits());
  workbench->save_settings(scratch / "bench.toml", true);
  EXPECT_TRUE(workbench->has_quit());
}

TEST_F(WorkbenchTest, HidesForOneViewOnlyWhileTheSceneIsDragged) {
  start();
  finish();
  const auto views_after = [&](const std::function<void(Settings&)>& change) {
    workbench->edit(change);
    workbench->advance();
    return workbench->wanted.settings.scene.views;
  };
  const int64_t all = workbench->settings().scene.views;
  workbench->dragging = true;
  EXPECT_EQ(views_after([](Settings& settings) { settings.reconstruction.eye = Triple{1e-4, 0, 0}; }), all);
  EXPECT_EQ(views_after([](Settings& settings) { settings.scene.rotate[1] = 0.1; }), 1);
  workbench->dragging = false;
  EXPECT_EQ(views_after([](Settings&) {}), all);
}

TEST_F(WorkbenchTest, KnowsWhichSettingsDoNotApply) {
  start();
  const auto unused = [&] {
    finish();
    std::vector<std::string_view> names;
    for (const char* name : {"distance", "rotate", "samples", "spacing", "look-at", "pupil"}) {
      if (!why_unused(find_setting(name), workbench->settings(), results()).empty()) names.emplace_back(name);
    }
    return names;
  };
  EXPECT_THAT(unused(), ElementsAre("samples", "spacing", "look-at"));
  workbench->open("array:ring");
  EXPECT_THAT(unused(), ElementsAre("rotate", "samples", "look-at"));
  workbench->edit([](Settings& settings) { settings.hologram.fourier_lens = 0.2; });
  EXPECT_THAT(unused(), ElementsAre("distance", "rotate", "samples", "pupil"));
}

TEST_F(WorkbenchTest, OpensEachExample) {
  start();
  for (const Example& example : examples()) {
    workbench->open(example);
    workbench->wanted.average = false;
    workbench->edit([](Settings& settings) {
      settings.hologram.size = {256, 192};
      settings.scene.samples = 2000;
    });
    finish();
    EXPECT_EQ(workbench->error + results().error + results().reconstruction_error, "") << example.title;
    EXPECT_LT(results().verified_error.value_or(1), 1e-3) << example.title;
  }
}

TEST_F(WorkbenchTest, PlaysEveryFrameOfARearrangement) {
  start();
  workbench->open(*std::ranges::find(examples(), "Sorting atoms", &Example::title));
  workbench->edit([](Settings& settings) {
    settings.file.spots = {8};
    settings.hologram.size = {192, 192};
    settings.rearrange.step = 30e-6;
  });
  finish();
  EXPECT_EQ(workbench->error + results().error, "");
  EXPECT_GT(results().move_frames, 20);
  EXPECT_EQ(workbench->timeline().state().shown, results().move_frames);
  EXPECT_EQ(workbench->timeline().state().dropped, 0);
  ASSERT_NE(results().spots, nullptr);
  EXPECT_THAT(results().spots->spots.size(), testing::AnyOf(25, 36));
  EXPECT_GT(results().spots->score.uniformity, 0.99);
}

TEST_F(WorkbenchTest, ACancelledExportLeavesTheOldFile) {
  start(gate.device());
  workbench->edit([](Settings& settings) { settings.encoding.optimise = 0; });  // The gate holds only sums.
  gate.open();
  finish();
  gate.close();
  workbench->export_to(Product::kHologram, scratch.write("out.png", "old"));
  EXPECT_EQ(workbench->running_export(), nullptr);
  workbench->answer(true);
  wait_for([&] { return gate.held() == 1; });

  workbench->quit();
  EXPECT_FALSE(workbench->has_quit());
  workbench->answer(false);
  workbench->running_export()->cancel();
  finish();
  EXPECT_EQ(scratch.read("out.png"), "old");
  EXPECT_THAT(scratch.names(), ElementsAre("config", "helix.csv", "out.png"));
}

TEST_F(WorkbenchTest, AnExportKeepsTheSettingsThatItStartedWith) {
  start(gate.device());
  workbench->export_to(Product::kHologram, scratch / "out.png");
  set_wavelength(633e-9);
  workbench->advance();
  gate.open();
  finish();
  EXPECT_THAT(read_settings_file(scratch / "out.png.toml").hologram.wavelengths, ElementsAre(532e-9));
}

TEST_F(WorkbenchTest, NeverExportsOverTheSceneOrIntoAMissingFolder) {
  start();
  for (const std::filesystem::path& output : {scene, scratch / "missing/out.png"}) {
    workbench->export_to(Product::kHologram, output);
    EXPECT_THAT(workbench->error, HasSubstr(output.parent_path().filename().string()));
    EXPECT_FALSE(workbench->question);
  }
  EXPECT_EQ(scratch.read("helix.csv"), test::helix());
}

}  // namespace
}  // namespace holosum::viewer
