#include <algorithm>
#include <numeric>

#include "core/backends/open.hpp"
#include "core/device/host_memory.hpp"
#include "core/io/write/npy_writer.hpp"
#include "tests/pipeline/watched_backend.hpp"
#include "tests/scene/staged.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {
namespace {

class Stages : public Staged {
 protected:
  void SetUp() override {
    Staged::SetUp();
    settings.hologram.size = {96, 64};
    settings.scene.distance = 0.02;
    settings.encoding = {.encoding = Encoding::kPhase, .optimise = 0};  // The way through the field.
    Cloud ball = scattered(60, on_sphere);
    ball.colours.assign(60, {1, 0.5F, 0.2F});
    stage(ball);
  }

  Frame frame(int64_t number = 0) { return maker().frame(number).to_host(); }
  std::vector<float> image(int64_t frames = 1, Lit lit = Lit::kFrame) {
    return download(backend().memory(), imager().mean(frames, lit).intensity());
  }

  /// Whether an image with the current settings takes a sum.
  bool sums() {
    bool launched = false;
    pipeline().monitor = {.on_launch = [&](const Launch&, double) { launched = true; }};
    image();
    pipeline().monitor = {};
    return launched;
  }

  void expect_the_bytes_of_a_fresh_pipeline() {
    holosum::Stages fresh(backend(), settings);
    fresh.pipeline.set_scene(std::make_shared<const Scene>(scene->cloud()));
    EXPECT_TRUE(frame() == fresh.frames.frame().to_host());
    EXPECT_TRUE(image() == download(backend().memory(), fresh.images.mean().intensity()));
  }

  void write_field(const std::filesystem::path& path, const std::vector<Complex>& values) const {
    OutputFile file(path);
    const NpyWriter<Complex> npy(1, settings.hologram.size[1], settings.hologram.size[0]);
    npy.write_header(file);
    npy.write_values(file, 0, values);
    file.commit();
  }
};

TEST_P(Stages, AChangeRecomputesTheStagesAfterItAndNoOthers) {
  struct Change {
    bool takes_a_sum;
    std::function<void(Settings&)> make;
  };
  const Change changes[] = {
      {true, [](Settings&) {}},
      {false, [](Settings&) {}},
      {false, [](Settings& s) { s.reconstruction.focus = {0.03}; }},
      {true, [](Settings& s) { s.scene.side = Side::kFront; }},
      {false, [](Settings& s) { s.calibration.invert = true; }},
      {false, [](Settings& s) { s.calibration.bits = 10; }},
      {false, [](Settings& s) { s.hologram.frames = 4; }},
      {true, [](Settings& s) { s.scene.seed = 7; }},
      {true, [](Settings& s) { s.scene.rotate[1] = 1; }},
      {true, [](Settings& s) { s.hologram.wavelengths = {638e-9, 520e-9}; }},
      {true, [](Settings& s) { s.hologram.size = {70, 81}; }},
      {true, [](Settings& s) { s.hologram.pitch[1] = 6e-6; }},
      {true, [](Settings& s) { s.hologram.plane.position[0] = 1e-4; }},
      {true, [](Settings& s) { s.engine.engine = Engine::kDirect; }},
      {true, [](Settings& s) { s.encoding.encoding = Encoding::kDoublePhase; }},
      {true, [](Settings& s) { s.hologram.band_limit = {BandLimitSetting::Kind::kGiven, {0.3, 0.3}}; }},
      {false, [](Settings& s) { s.encoding.encoding = Encoding::kPhase; }},
      {false, [](Settings& s) { s.encoding.carrier = {{0.004, 0}}; }},
      {false, [](Settings& s) { s.encoding.pattern = Pattern::kRamp; }},
      {true,
       [](Settings& s) {
         s.encoding = {.encoding = Encoding::kBinaryAmplitude, .optimise = 0};
         s.hologram.band_limit = {};
         s.calibration = {};
       }},
  };
  for (const Change& change : changes) {
    SCOPED_TRACE(&change - changes);
    change.make(settings);
    EXPECT_EQ(sums(), change.takes_a_sum);
    expect_the_bytes_of_a_fresh_pipeline();
  }
}

TEST_P(Stages, DraggingAllocatesNothingAndKeepsTheNeighbours) {
  stage(scattered(3000, [](double u, double v, double w) { return Cloud::Position{u, 0.1 * v, 3 * w}; }));
  const auto drag = [&](auto check) {
    for (int step = 1; step < 8; ++step) {
      settings.scene.rotate = {0.3 * step, 0.2 * step, 0};
      settings.hologram.wavelengths[0] = 532e-9 + step * 10e-9;
      sources();
      check(backend().memory().bytes_in_use());
    }
  };
  settings.scene.views = 1;
  sources();
  const auto spacing = scene->spacing();
  size_t bytes = backend().memory().bytes_in_use();
  drag([&](size_t now) { EXPECT_EQ(now, bytes); });

  // The views' memory grows with the shadows, and is kept.
  settings.scene.views = 9;
  drag([&](size_t now) { bytes = now; });
  drag([&](size_t now) { EXPECT_EQ(now, bytes); });
  EXPECT_EQ(scene->spacing(), spacing);
}

TEST_P(Stages, SourcesNeedNoField) {
  settings.hologram.size = {65536, 65536};
  settings.hologram.pitch = {1e-6, 1e-6};
  const size_t before = backend().memory().peak_bytes();
  EXPECT_EQ(sources().size(), 60);
  EXPECT_LT(backend().memory().peak_bytes() - before, 5'000'000);
}

TEST_P(Stages, WhatCannotFitIsRefusedBeforeAnySum) {
  WatchedBackend scarce(backend());
  scarce.available = 200'000'000;
  const auto refusal_of = [&](const Settings& wanted, const std::shared_ptr<const Scene>& of) -> std::string {
    holosum::Stages stages(scarce, wanted);
    stages.pipeline.set_scene(of);
    try {
      stages.images.mean();
    } catch (const NotEnoughMemory& error) {
      return error.what();
    }
    return "accepted";
  };
  Settings samples = settings, colours = settings, images = settings;
  samples.scene.samples = 5'000'000;
  const auto face =
      std::make_shared<const Scene>(Cloud{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}});
  EXPECT_THAT(refusal_of(samples, face), testing::HasSubstr("--samples 5000000"));
  colours.hologram.size = {4000, 4000};
  colours.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  EXPECT_THAT(refusal_of(colours, scene), testing::HasSubstr("3 values of --wavelength"));
  images.hologram.size = {1024, 1024};
  images.reconstruction.oversample = 8;
  EXPECT_THAT(refusal_of(images, scene), testing::HasSubstr("--oversample 8"));
  EXPECT_EQ(scarce.summed, 0);
  EXPECT_EQ(refusal_of(samples, scene), "accepted");
}

TEST(HostMemory, TellsFilledPagesFromPromisedOnes) {
  constexpr size_t kBytes = 64 << 20;
  const auto cpu = open_cpu(1);
  Buffer<std::byte> buffer(cpu->memory(), kBytes);
  EXPECT_GT(unfilled_bytes(buffer.data(), kBytes), kBytes / 2);
  buffer.zero();
  EXPECT_EQ(unfilled_bytes(buffer.data(), kBytes), 0);
  EXPECT_LT(cpu->memory().available_bytes(), size_t{1} << 50);
}

TEST_P(Stages, TheSceneOutlastsItsBackEnd) {
  const int64_t hidden = placement().hidden;
  const auto cpu = open_cpu(1);
  holosum::Stages successor(*cpu, settings);
  const auto spacing = scene->spacing();
  successor.pipeline.set_scene(pipeline().log.scene);
  EXPECT_EQ(successor.pipeline.placement().hidden, hidden);
  EXPECT_EQ(successor.pipeline.scene()->spacing(), spacing);
}

TEST_P(Stages, ProgressRisesOverAllChannels) {
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  Pipeline& running = pipeline();
  std::vector<double> progress;
  running.monitor = {.on_launch = [&](const Launch&, double done) {
    progress.push_back(done);
    EXPECT_GE(3 * done, running.log.piece_in_progress.channel);
    EXPECT_EQ(running.log.field_in_progress.size(), 96 * 64);
  }};
  running.field();
  ASSERT_FALSE(progress.empty());
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_NEAR(progress.back(), 1, 1e-9);
  EXPECT_EQ(running.log.evaluations.size(), 3);
  EXPECT_GT(running.log.times.sum_ms, 0);
}

TEST_P(Stages, ItIsUsableAfterACancellationOrAnError) {
  settings.hologram.wavelengths = {638e-9, 520e-9};
  std::stop_source stop;
  pipeline().monitor = {stop.get_token(), [&](const Launch&, double) { stop.request_stop(); }};
  EXPECT_THROW(frame(), Cancelled);
  pipeline().monitor = {};
  expect_the_bytes_of_a_fresh_pipeline();

  const Settings good = settings;
  settings.hologram.size = {0, 0};
  EXPECT_THAT([&] { frame(); }, refused_with("size"));
  settings = good;
  settings.scene.offset = {1, 0};
  EXPECT_THAT([&] { frame(); }, refused_with("nothing would light"));
  settings = good;
  expect_the_bytes_of_a_fresh_pipeline();
}

TEST_P(Stages, AFileIsReadOnceUntilItIsReloaded) {
  const Scratch folder;
  settings.file.scene = folder.write("points.xyz", "0 0 0\n1 1 1\n");
  holosum::Stages reader(backend(), settings);
  EXPECT_EQ(reader.pipeline.placement().points, 2);
  folder.write("points.xyz", "0 0 0\n1 1 1\n2 0 1\n");
  settings.scene.fill = 0.5;
  reader.pipeline.set_settings(settings);
  EXPECT_EQ(reader.pipeline.placement().points, 2);
  reader.pipeline.reload();
  EXPECT_EQ(reader.pipeline.placement().points, 3);
}

TEST_P(Stages, TheSumStartsFromTheFieldToAddTo) {
  const Scratch folder;
  std::vector<Complex> expected = field();
  settings.hologram.add_to = folder / "start.npy";
  write_field(settings.hologram.add_to, std::vector(expected.size(), Complex{100, -50}));
  for (Complex& value : expected) value = value + Complex{100, -50};
  EXPECT_LT(relative_difference(field(), expected), 1e-5);
  EXPECT_LT(pipeline().verify(), 1e-3);

  settings.hologram.size = {64, 96};
  EXPECT_THAT([&] { field(); }, refused_with("add-to: the field is 96x64"));
}

TEST_P(Stages, VerifyingNoticesAWrongField) {
  EXPECT_LT(pipeline().verify(), 1e-3);
  const DeviceSpan<const Complex> summed = pipeline().field();
  backend().memory().fill(const_cast<Complex*>(summed.data()), std::byte{0}, summed.size_bytes() / 2);
  EXPECT_GT(pipeline().verify(), 0.3);
}

TEST_P(Stages, AModelMayStraddleTheHologram) {
  settings.scene.distance = 0;
  settings.scene.depth_scale = 20;
  settings.scene.hide = false;
  EXPECT_TRUE(std::isfinite(maker().recorded().rms[0]));
  EXPECT_GT(pipeline().log.evaluations[0].near_sources, 0);
  EXPECT_LT(pipeline().verify(), 1e-3);
  frame();
  EXPECT_THAT(maker().notes(), testing::Contains(testing::HasSubstr("--encoding double-phase")));
}

TEST_P(Stages, AStoredHologramShowsWhatTheLiveOneDoes) {
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  settings.scene.scale = {{2e-4, 2e-4, 5e-3}};
  const std::vector<float> live = image(2), raw = image(1, Lit::kField);
  const std::vector<Complex> values = field();

  Settings stored = settings;
  stored.recorded = maker().recorded();
  holosum::Stages reader(backend(), stored);
  const ComplexArray array{3, 64, 96, {values.begin(), values.end()}};
  EXPECT_TRUE(download(backend().memory(), reader.images.add(array).intensity()) == raw);
  EXPECT_TRUE(download(backend().memory(), reader.images.add(frame(0)).intensity()) == image(1));
  EXPECT_EQ(reader.images.add(frame(1)).holograms(), 2);
  EXPECT_FALSE(live == image(1));
  reader.images.forget();
  EXPECT_EQ(reader.images.add(frame(1)).holograms(), 1);
}

TEST_P(Stages, AModelsColourComesBackFromItsFrame) {
  Cloud sheet = scattered(300, [](double u, double v, double) { return Cloud::Position{u, v, 0}; });
  sheet.colours.assign(300, {1, 0.5F, 0.25F});
  stage(sheet);
  settings.scene.distance = 0.005;
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  const std::vector<float> light = image();
  const auto total = [&](int channel) {
    return std::accumulate(&light[channel * 96 * 64], &light[channel * 96 * 64] + 96 * 64, 0.0);
  };
  EXPECT_NEAR(total(1) / total(0), 0.214, 0.03);
  EXPECT_NEAR(total(2) / total(0), 0.051, 0.008);
}

TEST_P(Stages, ATestPatternNeedsNoScene) {
  scene.reset();
  settings.encoding.pattern = Pattern::kRamp;
  EXPECT_EQ(frame().shape.width, 96);
  EXPECT_THAT(maker().recorded().rms, testing::IsEmpty());
  EXPECT_THAT([&] { field(); }, refused_with("test pattern"));
}

HOLOSUM_ON_EACH_BACKEND(Stages);

TEST(Figures, FollowFromThePitchAndTheAperture) {
  const Figures close = derive_figures({}, 0.01), distant = derive_figures({}, -1);
  EXPECT_NEAR(close.viewing_angle[0] / kDegree, 3.811, 1e-3);
  EXPECT_NEAR(close.resolution[1], 8e-6, 1e-12);
  EXPECT_NEAR(close.footprint[0], 0.665e-3, 1e-6);
  EXPECT_NEAR(close.depth_of_field, 532e-9 / square(532e-9 / 16e-6), 1e-9);
  EXPECT_NEAR(distant.resolution[1], 532e-9 / 8.64e-3, 1e-8);
  EXPECT_EQ(distant.footprint, distant.hologram_size);
}

}  // namespace
}  // namespace holosum::test
