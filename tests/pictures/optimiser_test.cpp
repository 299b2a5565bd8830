// Optimised frames, as the reconstructor sees them.
#include <algorithm>
#include <numeric>

#include "core/scene/lighting.hpp"
#include "core/settings/table.hpp"
#include "tests/pictures/pictured.hpp"

namespace holosum::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Optimised : public Pictured {
 protected:
  Optimised() { stage(picture_of(kWidth, kHeight, patches)); }

  double quality() { return psnr(image(), patches); }
  double gain() {
    return quality() - plain([&] { return quality(); });
  }
  void set(std::string_view name, std::string_view value) { find_setting(name).parse(settings, value); }
};

TEST_P(Optimised, PhaseFramesLoseTheirSpeckle) {
  EXPECT_GT(gain(), 9);
  const double one = quality();
  const PictureResult result = maker().figures().pictures.front();
  EXPECT_EQ(result.steps.size(), 11);
  EXPECT_NEAR(result.best.psnr, one, 1);
  const std::vector<float> seen = image();
  EXPECT_NEAR(result.best.light, std::reduce(seen.begin(), seen.end()) / seen.size(), 0.03);

  settings.hologram.frames = 3;
  EXPECT_GT(quality(), one + 3);
  EXPECT_NE(maker().frame(0).to_host(), maker().frame(2).to_host());
}

TEST_P(Optimised, ACloseModelGetsSmoothDoublePhaseAndANoteOfItsAperture) {
  settings.scene.distance = 0.003;
  EXPECT_EQ(pipeline().recipe().settings.encoding.encoding, Encoding::kDoublePhase);
  EXPECT_GT(quality(), 38);
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("passes 0.5,0.5 of the band")));
  const double smooth = quality();
  settings.scene.source_phase = SourcePhase::kRandom;
  EXPECT_LT(quality(), smooth - 5);

  set("band-limit", "1");
  EXPECT_EQ(pipeline().modulation().encoding, Encoding::kPhase);
  set("band-limit", "auto");
  set("units", "um");
  EXPECT_EQ(pipeline().modulation().encoding, Encoding::kPhase);
}

// The two halves lie in slabs of their own, or in two planes of one.
TEST_P(Optimised, EachPartIsCleanAtItsOwnDepth) {
  stage(picture_of(kWidth, kHeight, patches, [](int64_t column, int64_t) { return column < kWidth / 2 ? 1 : 0; }));
  for (const double far : {0.015, 0.018}) {
    settings.scene.depth_range = {0.01, far};
    for (const int half : {0, 1}) {
      const auto at = [&](double focus) {
        settings.reconstruction.focus = {focus};
        // The near half's blur reaches 33 texels over the far one.
        return psnr(image(), patches, half * (kWidth / 2 + 34), (half + 1) * kWidth / 2);
      };
      const double own = half == 0 ? 0.01 : far;
      EXPECT_GT(at(own), plain([&] { return at(own); }) + 7) << far;
      EXPECT_GT(at(own), at(own + 0.002) + 5) << far;
    }
  }
}

// The frame's far ends cannot reach the card, so their light must go somewhere. The ground is 1.5 mm behind it.
TEST_P(Optimised, UnusedLightDrawsNoRimAndNoLineAlongTheOutline) {
  const auto card = [](int64_t column, int64_t row) { return std::abs(column - 80) <= 20 && std::abs(row - 48) <= 20; };
  stage(picture_of(
      kWidth, kHeight, [&](int64_t column, int64_t row) { return card(column, row) ? 1 : 0; },
      [&](int64_t column, int64_t row) { return card(column, row) ? 1 : 0; }));
  settings.scene.depth_range = {0.008, 0.0095};
  settings.reconstruction.focus = {0.008};
  const std::vector<float> seen = image();
  const auto mean = [&](int left, int right, int top, int bottom) {
    double sum = 0;
    for (int row = top; row < bottom; ++row)
      sum += std::reduce(&seen[row * kWidth + left], &seen[row * kWidth + right]);
    return sum / ((right - left) * (bottom - top));
  };
  const double lit = mean(65, 95, 33, 63);
  EXPECT_LT(mean(55, 59, 33, 63), 0.2 * lit);
  EXPECT_LT(mean(0, kWidth, 1, 5), 0.015 * lit);
  EXPECT_LT(mean(1, 5, 0, kHeight), 0.013 * lit);
}

// From here the hologram resolves only some ten texels, and the beam is narrowed to what reaches the picture.
TEST_P(Optimised, AFarPictureGainsToo) {
  settings.scene.distance = 0.06;
  settings.hologram.pitch = {5e-6, 5e-6};
  settings.hologram.frames = 2;
  EXPECT_GT(gain(), 4);
}

TEST_P(Optimised, SeveralFramesAreCleanOutOfFocusToo) {
  stage(picture_of(kWidth, kHeight, patches, [](int64_t column, int64_t) { return column < kWidth / 2 ? 1 : 0; }));
  settings.scene.depth_range = {0.011, 0.0115};
  settings.hologram.frames = 4;
  settings.reconstruction.focus = {0.011};
  const auto far_half = [&] { return psnr(image(), patches, kWidth / 2, kWidth); };
  EXPECT_GT(far_half(), plain(far_half) + 8);
}

TEST_P(Optimised, AGaussianBeamLightsTheFrameWithTheSamePower) {
  constexpr double kRadius = 50;  // Texels.
  set("beam", "0.4mm");
  settings.encoding.optimise = 0;
  settings.reconstruction.focus = {0};
  settings.reconstruction.oversample = 2;
  const std::vector<float> seen = image();
  const auto gaussian = [](int64_t texel) {
    const int64_t row = texel / kWidth;
    return std::exp(-2 * (square(texel % kWidth - 79.5) + square(row - 47.5)) / square(kRadius));
  };
  double mean = 0;
  for (int64_t texel = 0; texel < kWidth * kHeight; ++texel) mean += gaussian(texel) / (kWidth * kHeight);
  for (int64_t texel = 0; texel < kWidth * kHeight; texel += 7)
    ASSERT_NEAR(seen[texel / kWidth * 4 * kWidth + texel % kWidth * 2], gaussian(texel) / mean, 0.01) << texel;
}

TEST_P(Optimised, WorksThroughTheRealFrame) {
  const Settings usual = settings;
  using Options = std::vector<std::pair<const char*, const char*>>;
  for (const Options& options : std::vector<Options>{{{"carrier", "0.2deg,0.8deg"}, {"flip-y", "on"}, {"invert", "on"}},
                                                     {{"two-pi", "330"}},
                                                     {{"aperture", "0.7,0.9"}, {"bits", "10"}},
                                                     {{"pitch", "8um,6um"}, {"fill", "1"}, {"side", "front"}},
                                                     {{"lens", "2m"}},
                                                     {{"beam", "0.7mm"}},
                                                     {{"lens", "2m"}, {"beam", "0.7mm"}},
                                                     {{"beam", "0.7mm"}, {"encoding", "off-axis-amplitude"}},
                                                     {{"lens", "2m"}, {"encoding", "double-phase"}},
                                                     {{"encoding", "off-axis-amplitude"}},
                                                     {{"encoding", "binary-amplitude"}}}) {
    settings = usual;
    for (const auto& [name, value] : options) set(name, value);
    const std::vector<Seen> target = sight();
    const auto measure = [&] {
      return psnr(image(), [&](int64_t x, int64_t y) { return target[y * kWidth + x].light; });
    };
    EXPECT_GT(measure(), plain(measure) + 4) << options.back().first << " " << options.back().second;
  }
}

TEST_P(Optimised, AWrongTwoPiOrFocusLeavesItAboveThePlainFrame) {
  const auto shown = [&](double two_pi, double focus) {
    Stages bench(backend());
    Settings real = settings;
    real.calibration.two_pi = {two_pi};
    real.reconstruction.focus = {focus};
    bench.pipeline.set_settings(real);
    return psnr(download(backend().memory(), bench.images.add(maker().frame()).intensity()), patches);
  };
  for (const auto& [two_pi, focus] : {Pair{256 * 1.05, 0.012}, Pair{256 / 1.05, 0.012}, Pair{256, 0.0125}}) {
    EXPECT_GT(shown(two_pi, focus), plain([&] { return shown(two_pi, focus); }));
  }
}

TEST_P(Optimised, TheLasersWeightsRestoreTheColour) {
  Cloud orange = picture_of(kWidth, kHeight, patches);
  for (Cloud::Colour& colour : orange.colours) colour = {colour[0], srgb_encoded(0.25F * linear_light(colour[1])), 0};
  stage(std::move(orange));
  settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  const std::vector<float> seen = image();
  const auto total = [&](int channel) {
    return std::reduce(seen.begin() + channel * kWidth * kHeight, seen.begin() + (channel + 1) * kWidth * kHeight);
  };
  EXPECT_NEAR(total(1) / total(0), 0.25, 0.01);
  EXPECT_EQ(total(2), 0);
}

TEST_P(Optimised, IsTheSameAfterBeingStoppedAndAfterOtherWork) {
  const Frame first = maker().frame().to_host();
  settings.hologram.frames = 2;
  const std::stop_source stop;
  std::vector<double> progress;
  pipeline().monitor = {stop.get_token()};
  maker().watch = {[&](double done, int64_t) { progress.push_back(done); },
                   [&](int, std::span<const PictureScore> scores) {
                     if (scores.size() == 4) std::stop_source(stop).request_stop();
                   }};
  EXPECT_THROW(maker().frame(), Cancelled);
  EXPECT_LT(progress.back(), 0.6);

  settings.hologram.frames = 1;
  progress.clear();
  pipeline().monitor = {};
  EXPECT_EQ(maker().frame().to_host(), first);
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_DOUBLE_EQ(progress.back(), 1);
}

TEST_P(Optimised, TheLaunchSettingsChangeNoByte) {
  settings.hologram.size = {640, 384};
  settings.hologram.frames = 3;
  settings.encoding.optimise = 3;
  const Frame whole = maker().frame(2).to_host();
  set("launch-budget", "0.01ms");
  set("block-size", "32");
  EXPECT_TRUE(maker().frame(2).to_host() == whole);
}

TEST_P(Optimised, ACarriersFramesAreMadeForTheIrisThatItNeeds) {
  set("carrier", "0deg,0.93deg");
  maker().frame();
  const double reported = maker().figures().pictures.front().best.psnr;
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("iris in a Fourier plane, about the carrier, that passes 1,0.4393")));
  Settings bench = settings;
  find_setting("aperture").parse(bench, "1,0.4393");
  Stages seen(backend(), bench);
  EXPECT_NEAR(psnr(download(backend().memory(), seen.images.add(maker().frame()).intensity()), patches), reported, 1);
  EXPECT_GT(gain(), 8);
}

// All the light in one place, or all of it in one direction, is what could overflow half precision.
TEST_P(Optimised, ASingleDotAndAnEvenWhiteStayInRange) {
  settings.hologram.size = {640, 512};
  settings.scene.distance = 0.1;
  stage(picture_of(640, 512, [](int64_t column, int64_t row) { return column == 300 && row == 200 ? 1 : 0; }));
  maker().frame();
  const PictureResult dot = maker().figures().pictures.front();
  for (const PictureScore& score : dot.steps) EXPECT_GT(score.light, 0.1);

  settings.scene.distance = 0.005;
  stage(picture_of(640, 512, [](int64_t, int64_t) { return 1; }));
  maker().frame();
  const PictureResult white = maker().figures().pictures.front();
  for (const PictureScore& score : white.steps) EXPECT_GT(score.psnr, 20);
}

TEST_P(Optimised, IsOnlyForWhatHasAPicture) {
  EXPECT_EQ(pipeline().recipe().steps(), 10);
  const Settings usual = settings;
  for (const auto& [name, value] : {std::pair{"units", "um"}, {"size", "4096x4096"}, {"band-rows", "16"}}) {
    settings = usual;
    set(name, value);
    EXPECT_EQ(pipeline().recipe().steps(), 0) << name;
    settings.encoding.optimise = 3;
    if (std::string_view(name) == "units") {
      EXPECT_EQ(pipeline().recipe().steps(), 3);  // Of the spot solver.
    } else {
      EXPECT_THAT([&] { maker().frame(); }, refused_with("Leave --optimise out")) << name;
    }
  }
  settings = usual;
  settings.scene.fill = 1.3;
  EXPECT_EQ(pipeline().recipe().steps(), 0);
  maker().frame();
  EXPECT_THAT(maker().notes(), Contains(HasSubstr("beyond the hologram's outline")));
  for (const auto& [name, value] : {std::pair{"hide", "false"}, {"band-rows", "16"}}) {
    settings = usual;
    set(name, value);
    maker().frame();
    EXPECT_THAT(maker().notes(), Contains(HasSubstr(name)));
  }
}

TEST_P(Optimised, AThreadBeforeABlackCardKeepsItsPlainFrame) {
  Cloud mesh;
  add_square(mesh, 1, 0.5);
  for (Cloud::Position& corner : mesh.positions) corner[1] *= 2e-3;
  add_square(mesh, 1, 0);
  mesh.colours.assign(4, {1, 1, 1});
  mesh.colours.resize(8, {0, 0, 0});
  stage(std::move(mesh));
  const Frame frame = maker().frame().to_host();
  EXPECT_TRUE(maker().figures().pictures.empty());
  settings.encoding.optimise = 0;
  EXPECT_EQ(maker().frame().to_host(), frame);
}

HOLOSUM_ON_EACH_BACKEND(Optimised);

TEST(FrameGroups, CoverTheFramesEvenlyAndGoOnBeyondThem) {
  const Modulation uhd{.grid = {3840, 2160}};
  EXPECT_EQ(group_of(7, 8, uhd), (FrameGroup{0, 8}));
  EXPECT_EQ(group_of(9, 8, uhd), (FrameGroup{8, 8}));
  for (int64_t first = 0; first < 100;) {
    const FrameGroup group = group_of(first, 100, uhd);
    EXPECT_EQ(group.first, first);
    ASSERT_THAT(group.count, testing::AnyOf(8, 9));
    for (int64_t i = 0; i < group.count; ++i) EXPECT_EQ(group_of(first + i, 100, uhd), group);
    first += group.count;
  }
}

}  // namespace
}  // namespace holosum::test
