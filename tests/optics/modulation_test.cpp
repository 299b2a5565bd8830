#include "core/optics/modulation.hpp"

#include <gmock/gmock.h>

#include "core/base/error.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class PlanModulation : public testing::Test {
 protected:
  [[nodiscard]] Modulation plan() const { return plan_modulation(settings, Grid{}); }
  void expect_refusal(const char* cause) const {
    EXPECT_THAT([&] { (void)plan(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
  static double angle_of(double cycles_per_texel) { return std::asin(cycles_per_texel * 532e-9 / 8e-6); }

  Settings settings;
};

TEST_F(PlanModulation, EachEncodingHasItsBandLimitCarrierAndAperture) {
  for (const auto& [encoding, limit, carrier] : {std::tuple{Encoding::kPhase, BandLimit{1, 1}, 0.0},
                                                 {Encoding::kDoublePhase, {0.5, 0.5}, 0},
                                                 {Encoding::kOffAxisAmplitude, {1, 0.45}, 0.25},
                                                 {Encoding::kBinaryAmplitude, {0.25, 0.25}, 0.15}}) {
    settings.encoding.encoding = encoding;
    const Pair passband{limit.x / 2, limit.y / 2};
    EXPECT_THAT(plan().channels, testing::ElementsAre(Channel{532e-9, limit, {0, carrier}, passband}));
    EXPECT_THAT(plan().notes, testing::IsEmpty());
  }
}

TEST_F(PlanModulation, ACarrierNarrowsTheBandLimitToClearTheZeroOrderAndFitTheGrid) {
  for (const double carrier : {0.02, 0.1, -0.25, 0.4, 0.48}) {
    settings.encoding.carrier = Pair{angle_of(carrier), 0};
    const Channel channel = plan().channels[0];
    EXPECT_NEAR(channel.carrier[0], carrier, 1e-12);
    EXPECT_LT(channel.band_limit->x / 2, std::abs(carrier));
    EXPECT_LE(std::abs(carrier), 0.5 - channel.band_limit->x / 2 + 1e-12);
    EXPECT_GT(channel.band_limit->x / 2, 0.85 * std::min(std::abs(carrier), 0.5 - std::abs(carrier)));
    EXPECT_EQ(channel.band_limit->y, 1);
    EXPECT_THAT(plan().notes, testing::ElementsAre(HasSubstr("narrowed")));
  }
}

TEST_F(PlanModulation, AnAngleIsADifferentFrequencyInEachColour) {
  settings.hologram.wavelengths = {638e-9, 450e-9};
  settings.encoding.carrier = Pair{0, 0.01};
  EXPECT_NEAR(plan().channels[1].carrier[1] / plan().channels[0].carrier[1], 638.0 / 450, 1e-12);
}

TEST_F(PlanModulation, ALensTakesItsShareOfTheBandLimit) {
  settings.encoding.lens = -0.5;
  const Channel channel = plan().channels[0];
  EXPECT_NEAR(channel.band_limit->x, 1 - 1920 * 8e-6 * 8e-6 / (532e-9 * 0.5), 1e-3);
  EXPECT_EQ(channel.passband, kNoAperture);
}

TEST_F(PlanModulation, RefusesWhatWouldAlias) {
  settings.encoding.carrier = Pair{0, angle_of(0.6)};
  expect_refusal("--carrier would alias");
  settings.encoding = {.lens = 0.1};
  expect_refusal("--lens would alias");
  settings.encoding = {.encoding = Encoding::kDoublePhase, .lens = 0.3};
  expect_refusal("--lens is too short");
  settings.encoding = {.encoding = Encoding::kOffAxisAmplitude, .carrier = Pair{}};
  expect_refusal("zero order");
}

TEST_F(PlanModulation, KeepsTheUsersBandLimitOrSaysWhichWouldFit) {
  settings.hologram.band_limit.kind = BandLimitSetting::Kind::kNone;
  EXPECT_FALSE(plan().channels[0].band_limit);
  settings.encoding.encoding = Encoding::kDoublePhase;
  expect_refusal("give 0.5,0.5");
  settings.encoding.encoding = Encoding::kBinaryAmplitude;
  settings.hologram.band_limit = {BandLimitSetting::Kind::kGiven, {0.8, 0.28}};
  EXPECT_EQ(plan().channels[0].band_limit, (BandLimit{0.8, 0.28}));
  settings.hologram.band_limit.given.y = 0.4;
  expect_refusal("zero order");
}

}  // namespace
}  // namespace holosum
