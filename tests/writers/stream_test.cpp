// Holograms in bands, against the same ones computed whole.
#include <thread>

#include "core/export/export.hpp"
#include "core/export/team.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/pipeline/bands.hpp"
#include "tests/pipeline/watched_backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int64_t kWidth = 300, kHeight = 150, kRows = 32;

std::string ring() {
  std::string text;
  for (int i = 0; i < 60; ++i) {
    text += std::to_string(std::cos(0.1 * i)) + " " + std::to_string(std::sin(0.1 * i)) + " 0\n";
  }
  return text;
}

class Stream : public test::OnEachBackend {
 protected:
  Paths render(const std::string& name, ExportJob job = {}) {
    test::WatchedBackend watched(backend());
    watch_(watched);
    Stages stages(watched, settings_);
    job.outputs.push_back(folder_ / name);
    return export_files(stages, job);
  }

  void render_whole(const std::string& name) {
    const auto rows = std::exchange(settings_.band_rows, std::nullopt);
    render(name);
    settings_.band_rows = rows;
  }

  /// Stops it once `bands` bands have been summed.
  void begin(const std::string& name, int bands, bool resumable = true) {
    std::stop_source stop;
    auto sums = bands * std::ssize(settings_.hologram.wavelengths);
    const auto count = [&](const Evaluation&) {
      if (--sums == 0) stop.request_stop();
    };
    EXPECT_THROW(render(name, {.resumable = resumable, .stop = stop.get_token(), .on_evaluation = count}), Cancelled);
  }

  /// Returns how many bands it kept.
  int64_t resume(const std::string& name) {
    int64_t kept = -1;
    render(name, {.resumable = true, .on_bands = [&](const BandFigures& now) { kept = now.resumed; }});
    return kept;
  }

  /// The worst row's error, relative to the whole field's rms.
  double worst_row(const std::string& name, const std::string& reference) {
    const ComplexArray got = read_complex_npy(folder_ / name), wanted = read_complex_npy(folder_ / reference);
    std::vector<double> wrong(wanted.values.size() / kWidth);
    double power = 0;
    for (size_t i = 0; i < wanted.values.size(); ++i) {
      wrong[i / kWidth] += intensity(got.values.at(i) + wanted.values[i] * -1.0F);
      power += intensity(wanted.values[i]);
    }
    return std::sqrt(std::ranges::max(wrong) * wrong.size() / power);
  }

  [[nodiscard]] Recorded recorded(const std::string& name) const {
    return read_settings_file(folder_ / (name + ".toml")).recorded;
  }

  std::function<void(test::WatchedBackend&)> watch_ = [](test::WatchedBackend&) {};
  test::Scratch folder_;
  Settings settings_{.file = {.scene = folder_.write("ring.xyz", ring())},
                     .scene = {.distance = 0.04},
                     .hologram = {.size = {kWidth, kHeight}},
                     .band_rows = kRows};
};

TEST(Bands, FollowFromTheSizeAndStayBounded) {
  const auto plan = [](int64_t width, int64_t height) { return plan_bands({.hologram = {.size = {width, height}}}); };
  EXPECT_EQ(plan(4160, 2464).count(), 1);
  EXPECT_EQ(plan(4096, 4096).rows, 512);
  EXPECT_EQ(plan(65536, 65536).rows, 1024);
  EXPECT_EQ(plan(1 << 24, 65536).rows, 16);
  EXPECT_EQ(plan_bands({.band_rows = 100}).rows, 112);
}

TEST_P(Stream, SumsTheWholeField) {
  settings_.hologram.wavelengths = {638e-9, 450e-9};
  settings_.calibration.flip_y = true;
  std::optional<double> error;
  render("bands.npy", {.verify = true, .on_frame = [&](const FrameResult& frame) { error = frame.error; }});
  render_whole("whole.npy");
  EXPECT_LT(worst_row("bands.npy", "whole.npy"), 2e-3);
  EXPECT_GT(error.value(), 0);
  EXPECT_LT(error.value(), 1e-3);
  for (const int channel : {0, 1}) {
    EXPECT_NEAR(recorded("bands.npy").rms.at(channel) / recorded("whole.npy").rms[channel], 1, 1e-3);
  }

  settings_.hologram.add_to = folder_ / "whole.npy";
  render("twice.npy");
  render_whole("twice-whole.npy");
  EXPECT_LT(worst_row("twice.npy", "twice-whole.npy"), 2e-3);
  EXPECT_NEAR(recorded("twice.npy").rms.at(0) / recorded("twice-whole.npy").rms[0], 1, 1e-3);
}

TEST_P(Stream, FindsTheRmsOfLightThatASampleWouldMiss) {
  // A footprint of 100 texels, and a near source on the edge between two bands.
  for (const auto& [source, allowed] : {std::pair("0.3,0.1,-12", 1e-3), std::pair("0.3,0.344,-0.5", 0.01)}) {
    settings_.file.scene = folder_.write("spot.csv", std::string("x_mm,y_mm,z_mm\n") + source + "\n");
    render("bands.npy");
    render_whole("whole.npy");
    EXPECT_NEAR(recorded("bands.npy").rms.at(0) / recorded("whole.npy").rms[0], 1, 0.01) << source;
    EXPECT_LT(worst_row("bands.npy", "whole.npy"), allowed) << source;
  }
}

TEST_P(Stream, FindsASmallBrightSourceAmongWideDimOnes) {
  settings_.hologram.size = {1024, 1024};
  settings_.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  settings_.band_rows = 128;
  settings_.file.scene = folder_.write("spot.csv",
                                       "x_mm,y_mm,z_mm,amplitude,phase,wavelength_nm\n0,0,-200,1,0,638\n"
                                       "0,0,-200,1,0,520\n0,0,-200,1,0,450\n1,1,-1.8,100,0,638\n");
  render("bands.tif");
  render_whole("whole.tif");
  const Recorded banded = recorded("bands.tif"), whole = recorded("whole.tif");
  EXPECT_GT(whole.rms.at(0), 50 * whole.rms.at(1));
  for (const int channel : {0, 1, 2}) {
    EXPECT_NEAR(banded.rms.at(channel) / whole.rms[channel], 1, 2e-3);
    EXPECT_NEAR(banded.laser_weights.at(channel) / whole.laser_weights[channel], 1, 1e-2);
  }
}

TEST_P(Stream, GivesWhatThePipelineGivesAtOnce) {
  settings_.file.scene = folder_.write("spots.csv", "x_mm,y_mm,z_mm\n0.3,0.1,-40\n0,0.3,-0.2\n");
  settings_.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  settings_.calibration.flip_y = true;
  settings_.scene = {};
  for (const Encoding encoding : {Encoding::kPhase, Encoding::kDoublePhase, Encoding::kBinaryAmplitude}) {
    settings_.encoding.encoding = encoding;
    Stages streamed(backend(), settings_), at_once(backend(), settings_);
    export_files(streamed, {.outputs = {folder_ / "a.png"}});
    render("a.npy");
    const Frame frame = at_once.frames.frame().to_host();
    EXPECT_TRUE(std::get<Frame>(read_stored(settings_, stored_frames(settings_, folder_ / "a.png").front())) == frame);
    EXPECT_TRUE(std::ranges::equal(read_complex_npy(folder_ / "a.npy").values,
                                   download(backend().memory(), at_once.pipeline.field())));
    EXPECT_EQ(recorded("a.png"), at_once.frames.recorded());
    EXPECT_EQ(recorded("a.npy"), at_once.frames.recorded());
    EXPECT_EQ(streamed.frames.notes(), at_once.frames.notes());
    EXPECT_EQ(streamed.frames.notes().empty(), encoding != Encoding::kPhase);
    EXPECT_GT(streamed.pipeline.log.times.sum_ms, 0);

    DrawnMethod& drawn = streamed.frames.drawn();
    const std::vector<FieldStrength> strengths =
        drawn.encode(streamed.pipeline, streamed.frames.setup(), at_once.pipeline.field()).strengths;
    EXPECT_TRUE(drawn.frame(0).to_host() == frame);
    EXPECT_EQ(laser_weights(strengths), at_once.frames.recorded().laser_weights);
  }
}

TEST_P(Stream, SumsTwiceOnlyTheBandsThatItCannotKeep) {
  constexpr size_t kBandBytes = kWidth * kRows * sizeof(Complex);
  const auto sums_of = [&](const std::string& name, size_t available) {
    int sums = 0;
    watch_ = [&](test::WatchedBackend& watched) {
      watched.available = available;
      watched.before_sum = [&](const Monitor&) { ++sums; };
    };
    render(name);
    return sums;
  };
  EXPECT_EQ(sums_of("all.tif", 4 * 5 * kBandBytes), 5);
  EXPECT_EQ(sums_of("some.tif", 4 * 2 * kBandBytes), 8);
  EXPECT_EQ(sums_of("none.tif", 4 * kBandBytes), 10);
  EXPECT_EQ(sums_of("raw.npy", 4 * kBandBytes), 5);
  EXPECT_TRUE(folder_.read("some.tif") == folder_.read("all.tif"));
  EXPECT_TRUE(folder_.read("none.tif") == folder_.read("all.tif"));
}

TEST_P(Stream, VerifyingFailsABandThatIsLeftAtZero) {
  watch_ = [this](test::WatchedBackend& watched) {
    watched.after_sum = [this, &watched](const Sum& /*sum*/, DeviceSpan<Complex> field) {
      if (watched.summed == 3) backend().memory().fill(field.data(), std::byte{0}, field.size_bytes());
    };
  };
  for (const char* name : {"a.npy", "a.tif"}) {
    double error = 0;
    render(name, {.verify = true, .on_frame = [&](const FrameResult& frame) { error = frame.error.value(); }});
    EXPECT_GT(error, 0.2) << name;
  }
}

TEST_P(Stream, EncodesWithoutSeams) {
  settings_.calibration.flip_y = true;
  settings_.encoding.lens = 2;
  for (const Encoding encoding :
       {Encoding::kPhase, Encoding::kDoublePhase, Encoding::kOffAxisAmplitude, Encoding::kBinaryAmplitude}) {
    settings_.encoding.encoding = encoding;
    settings_.calibration.bits = encoding == Encoding::kDoublePhase ? std::optional(16) : std::nullopt;
    render("a.tif", {.outputs = {folder_ / "a.npy", folder_ / "a.png"}});

    Stages whole(backend(), settings_);
    Buffer<Complex> field(backend().memory());
    field.assign(read_complex_npy(folder_ / "a.npy").values);
    DeviceFrame encoded(backend().memory(), frame_shape(whole.pipeline.modulation(), whole.frames.setup().calibration));
    backend().encoder().encode(field.span(), recorded("a.tif").rms.at(0), whole.pipeline.modulation(),
                               whole.frames.setup().calibration, 0, encoded);
    const Frame frame = encoded.to_host();
    const Picture tiff = read_picture(folder_ / "a.tif"), png = read_picture(folder_ / "a.png");
    int64_t unlike = 0;
    for (int64_t i = 0; i < kWidth * kHeight; ++i) {
      const int64_t column = i % kWidth, row = i / kWidth;
      const int level = frame.level(0, column, row);
      for (const Picture* picture : {&tiff, &png}) {
        unlike += picture->at(column, row, 0) != level * (picture->white() / frame.shape.max_level());
      }
    }
    EXPECT_EQ(unlike, 0) << static_cast<int>(encoding);
  }
}

TEST_P(Stream, WritesAPatternInEveryFormatAsItDoesWhole) {
  settings_.encoding.pattern = Pattern::kLens;
  settings_.hologram.wavelengths = {450e-9, 638e-9, 520e-9};
  for (const std::string extension : {".png", ".bmp", ".csv", ".tif"}) {
    const std::string name = (extension == ".csv" ? "-450nm" : "") + extension;
    render("bands" + extension);
    render_whole("whole" + extension);
    EXPECT_TRUE(extension == ".tif"
                    ? read_picture(folder_ / "bands.tif").samples == read_picture(folder_ / "whole.tif").samples
                    : folder_.read("bands" + name) == folder_.read("whole" + name))
        << extension;
  }
}

TEST_P(Stream, ResumesToTheSameBytes) {
  settings_.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  for (const auto& [encoding, name] : {std::pair(Encoding::kPhase, "a.npy"), std::pair(Encoding::kPhase, "a.png"),
                                       std::pair(Encoding::kBinaryAmplitude, "a.tif")}) {
    settings_.encoding.encoding = encoding;
    render(name);
    const std::string bytes = folder_.read(name), settings = folder_.read(name + std::string(".toml"));
    folder_.write(name, "earlier");
    begin(name, 3);
    EXPECT_EQ(folder_.read(name), "earlier");
    EXPECT_EQ(resume(name), 3);
    EXPECT_TRUE(folder_.read(name) == bytes) << name;
    EXPECT_EQ(folder_.read(name + std::string(".toml")), settings);
  }
  EXPECT_THAT(folder_.names(), testing::Each(testing::Not(testing::EndsWith(".partial"))));
}

TEST_P(Stream, ComputesADamagedBandAgain) {
  render("whole.npy");
  begin("a.npy", 3);
  std::string draft = folder_.read("a.npy.partial");
  EXPECT_EQ(draft.front(), '\0');  // No program takes it for an array.
  draft[draft.size() / 2] ^= 1;
  folder_.write("a.npy.partial", draft);
  EXPECT_EQ(resume("a.npy"), 2);
  EXPECT_TRUE(folder_.read("a.npy") == folder_.read("whole.npy"));
}

TEST_P(Stream, RefusesToResumeAnotherHologram) {
  begin("a.tif", 2);
  settings_.scene.seed = 4;
  EXPECT_THAT(test::refusal([&] { resume("a.tif"); }), HasSubstr("seed is 4, not 0"));
  settings_.scene.seed = 0;
  folder_.write("ring.xyz", ring() + "0 0 0\n");
  EXPECT_THAT(test::refusal([&] { resume("a.tif"); }), HasSubstr("scene"));
  settings_.file.scene = folder_.write("renamed.xyz", ring());
  settings_.engine.launch_budget = 1;
  EXPECT_EQ(resume("a.tif"), 2);
}

TEST_P(Stream, NoOtherExportDiscardsADraftUntilItIsDeleted) {
  std::stop_source stop;
  int sums = 0;
  const auto count = [&](const Evaluation&) {
    if (++sums == 2) stop.request_stop();
  };
  const ExportJob both{.outputs = {folder_ / "a.tif"}, .resumable = true};
  ExportJob stopped = both;
  stopped.stop = stop.get_token();
  stopped.on_evaluation = count;
  EXPECT_THROW(render("a.npy", stopped), Cancelled);
  const std::vector<std::string> names = folder_.names();
  const std::string draft = folder_.read("a.npy.partial");

  const auto refusal_of = [&](const std::string& name, const ExportJob& job) {
    return test::refusal([&] { render(name, job); });
  };
  EXPECT_THAT(refusal_of("a.tif", {}), HasSubstr("the list of files is a.tif, not a.tif a.npy"));
  EXPECT_THAT(refusal_of("a.npy", {}), testing::ContainsRegex("delete .*a.npy.partial"));
  EXPECT_THAT(refusal_of("a.tif", {.outputs = {folder_ / "b.png"}}), testing::ContainsRegex("delete .*a.tif.partial"));
  settings_.scene.seed = 4;
  EXPECT_THAT(refusal_of("a.npy", both), testing::ContainsRegex("seed is 4, not 0.*a.tif.partial and .*a.npy.partial"));
  EXPECT_EQ(folder_.names(), names);
  EXPECT_TRUE(folder_.read("a.npy.partial") == draft);

  for (const char* name : {"a.tif.partial", "a.npy.partial"}) std::filesystem::remove(folder_ / name);
  EXPECT_EQ(refusal_of("a.npy", both), "accepted");
  EXPECT_THAT(folder_.names(), testing::Each(testing::Not(testing::EndsWith(".partial"))));
}

TEST_P(Stream, MeasuredBandsAreWorkAndAnEmptyDraftIsNot) {
  std::stop_source stop;
  const auto stop_at_once = [&](const BandFigures&) { stop.request_stop(); };
  EXPECT_THROW(render("a.tif", {.resumable = true, .stop = stop.get_token(), .on_bands = stop_at_once}), Cancelled);
  settings_.scene.seed = 4;

  stop = {};
  const auto stop_measuring = [&](double done) {
    if (done > 0.3) stop.request_stop();
  };
  EXPECT_THROW(render("a.tif", {.resumable = true, .stop = stop.get_token(), .on_progress = stop_measuring}),
               Cancelled);
  EXPECT_EQ(folder_.read("a.tif.partial"), "");
  settings_.scene.seed = 5;
  EXPECT_THAT(test::refusal([&] { render("a.tif"); }), HasSubstr("seed is 5, not 4"));
}

TEST_P(Stream, LeavesNoDraftUnlessItIsResumable) {
  begin("a.tif", 2, false);
  EXPECT_THAT(folder_.names(), ElementsAre("ring.xyz"));
  EXPECT_EQ(resume("a.tif"), 0);
}

TEST_P(Stream, NeverGoesOnFromBandsThatFailedACheck) {
  const auto fail = [](const FrameResult&) { throw InputError("over the tolerance"); };
  EXPECT_THROW(render("a.tif", {.resumable = true, .on_frame = fail}), InputError);
  EXPECT_EQ(resume("a.tif"), 0);
}

TEST_P(Stream, ACancelledExportLeavesTheDraftThatItFound) {
  begin("a.tif", 2);
  begin("a.tif", 1, false);
  EXPECT_EQ(resume("a.tif"), 3);
}

TEST_P(Stream, KeepsASecondWriterOut) {
  std::string refusal;
  render("a.tif", {.on_frame = [&](const FrameResult&) { refusal = test::refusal([&] { render("a.tif"); }); }});
  EXPECT_THAT(refusal, HasSubstr("another holosum"));
  EXPECT_EQ(read_picture(folder_ / "a.tif").height, kHeight);

  const auto intrude = [&](const BandFigures&) { refusal = test::refusal([&] { render("b.npy"); }); };
  render("b.npy", {.outputs = {folder_ / "b.tif"}, .on_bands = intrude});
  EXPECT_THAT(refusal, HasSubstr("b.npy: another holosum"));
}

HOLOSUM_ON_EACH_BACKEND(Stream);

TEST(Team, SharesWorkAndAgreesOnItsResults) {
  constexpr int kSize = 3;
  const auto postbox = std::make_shared<LocalPostbox>();
  std::atomic<int> made = 0;
  std::vector<std::jthread> members(kSize);
  for (int rank = 0; rank < kSize; ++rank) {
    members[rank] = std::jthread([&, rank] {
      Team team(postbox, rank, kSize);
      Dealer dealer(team);
      for (int64_t job = dealer.next(); job < 7; job = dealer.next()) made += 1 << job;
      EXPECT_EQ(team.from_leader([&] { return std::to_string(rank); }, {}), "0");
      EXPECT_THAT(team.gather(std::to_string(rank), {}), ElementsAre("0", "1", "2"));
    });
  }
  members.clear();
  EXPECT_EQ(made, 127);
}

}  // namespace
}  // namespace holosum
