// What a printer needs: a lamp for a reference, a few levels of phase, and an eye's view in glimpses.
#include <gmock/gmock.h>

#include <set>

#include "core/base/error.hpp"
#include "core/optics/glimpses.hpp"
#include "core/settings/table.hpp"
#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

using testing::HasSubstr;

double difference(const Image& a, const Image& b) {
  double error = 0, power = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    error += square<double>(a[i] - b.at(i));
    power += square<double>(b[i]);
  }
  return std::sqrt(error / power);
}

class Print : public OpticalBench {
 protected:
  [[nodiscard]] std::string refusal() const {
    try {
      load_calibration(settings);
      plan_modulation(settings, grid());
    } catch (const InputError& error) {
      return error.what();
    }
    return {};
  }

  /// The share of a frame's light that is the field's.
  double efficiency(const Field& field) {
    const Field light = light_of(encode(field), setup());
    std::complex<double> overlap;
    for (size_t i = 0; i < field.size(); ++i)
      overlap += exact(light[i]) * std::conj(exact(field[i]) / std::abs(exact(field[i])));
    return std::norm(overlap / static_cast<double>(field.size()));
  }
};

TEST_P(Print, AFrameUndoesTheLampsWaveAnywhereOnAGigapixelPrint) {
  resize(65536, 65536);
  settings.hologram.pitch = {0.25e-6, 0.25e-6};
  settings.calibration = {.bits = 16, .flip_x = true, .flip_y = true};
  const Buffer<Complex> field = upload(Field(size_t{2} * 65536, {1, 0}));
  for (const Triple lamp : {Triple{0.004, 0.01, -0.02}, {-1.1, 1.3, -1.7}, {300, 400, 900}}) {
    settings.encoding.reference = lamp;
    for (const int64_t first_row : {0, 40'000, 65'534}) {
      DeviceFrame band(backend().memory(), {65536, 2, 1, 16});
      backend().encoder().encode(field.span(), 1, modulation(), load_calibration(settings), 0, band, {first_row});
      const Frame frame = band.to_host();
      long double worst = 0;
      for (int64_t i = 0; i < frame.shape.width * 2; ++i) {
        const int64_t column = i % 65536, row = i / 65536;
        const long double x = grid().x(65535 - column), y = grid().y(65535 - first_row - row), z = lamp[2];
        const long double lit =
            frame.level(0, column, row) / 65536.0L + std::hypot(x - lamp[0], y - lamp[1], z) / 532e-9;
        worst = std::max(worst, std::abs(lit - std::rint(lit)));
      }
      EXPECT_LT(worst, 1e-4) << "turns, with the lamp at z = " << lamp[2];
    }
  }
}

TEST_P(Print, UnderItsLampEveryEncodingShowsTheScene) {
  resize(256, 256);
  settings.encoding.reference = {0.3e-3, 2.8e-3, -0.17};
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    const DeviceFrame frame = encode(sum({source_at(100, 140, -0.1)}));
    const Image lit = image_of(frame, {.focus = {-0.1}});
    EXPECT_EQ(brightest(lit), 140 * 256 + 100);
    const std::optional<Triple> lamp = std::exchange(settings.encoding.reference, std::nullopt);
    EXPECT_LT(std::ranges::max(image_of(frame, {.focus = {-0.1}})), 0.05 * std::ranges::max(lit))
        << "under a plane wave";
    settings.encoding.reference = lamp;
  }
}

TEST_P(Print, AReferenceThatAliasesNamesAPitchThatWorks) {
  settings.hologram.wavelengths = {638e-9, 450e-9};
  for (const auto& [name, value] : {std::pair("carrier", "10deg,45deg"), {"reference", "0mm,300mm,-400mm"}}) {
    for (const Encoding encoding : kEncodings) {
      settings.encoding = {.encoding = encoding};
      settings.hologram.pitch = {1e-6, 1e-6};
      find_setting(name).parse(settings, value);
      const std::string message = refusal(), before = "--pitch of ";
      ASSERT_THAT(message, testing::AllOf(HasSubstr(name), HasSubstr(before)));
      const size_t start = message.find(before) + before.size();
      find_setting("pitch").parse(settings, message.substr(start, message.find(" works") - start));
      EXPECT_EQ(refusal(), "");
      EXPECT_GT(settings.hologram.pitch[0], 0.14e-6);
      EXPECT_TRUE(encoding == Encoding::kPhase || modulation().channels[0].band_limit->y > 0.2);
    }
  }
  settings.encoding = {.encoding = Encoding::kBinaryAmplitude, .reference = Triple{0, 0, -1}};
  EXPECT_THAT(refusal(), HasSubstr("further to one side"));
  settings.encoding.reference = {0, 1, 0};
  EXPECT_THAT(refusal(), HasSubstr("own plane"));
}

TEST_P(Print, AFewLevelsKeepTheLightThatTheoryGivesThem) {
  resize(256, 256);
  const Field field = speckle(grid().texels());
  settings.encoding.reference = {0, 2e-3, -0.3};
  for (const int levels : {2, 4, 8, 16}) {
    settings.calibration.levels = levels;
    EXPECT_NEAR(efficiency(field), square(std::sin(kPi / levels) / (kPi / levels)), 0.006);
    Calibration calibration = load_calibration(settings);
    calibration.channels[0].correction = rough_correction(field.size());
    const Frame frame = encode(field, calibration).to_host();
    const std::set<int> greys(frame.bytes.begin(), frame.bytes.end());
    EXPECT_EQ(greys.size(), levels);
    EXPECT_EQ(*greys.rbegin(), 256 - 256 / levels);
  }
  settings.calibration.bits = 1;
  EXPECT_THAT(refusal(), HasSubstr("--bits"));
  settings.encoding.encoding = Encoding::kBinaryAmplitude;
  EXPECT_THAT(refusal(), HasSubstr("steps of phase"));
}

TEST_P(Print, GlimpsesMakeUpTheWholeViewWithNoSeams) {
  resize(640, 512);
  settings.hologram.pitch = {1e-6, 1e-6};
  std::vector<Source> scene(2000);
  for (int i = 0; i < std::ssize(scene); ++i) {
    scene[i] = source_at(640 * random_unit(1, i), 512 * random_unit(2, i), -1e-3 * (1 + random_unit(3, i)), 1, i);
  }
  const Field field = sum(scene);
  for (const Triple eye : {Triple{100e-6, -50e-6, 0}, {-200e-6, 0, 2e-3}}) {
    for (const double focus : {-1.5e-3, 0.0, 0.5e-3}) {
      Views views{.focus = {focus}, .pupil = Pupil{150e-6, eye}};
      const Image whole = image_of(field, views);
      views.pixels = grid();
      views.glimpse_side = 256;
      // From afar, the pupil's rim diffracts faint light into a tile from texels that are not read for it.
      const double allowed = eye[2] == 0 ? 0.01 : 0.035;
      const Image tiled = image_of(field, views);
      EXPECT_LT(difference(tiled, whole), allowed) << eye[2] << " " << focus;
      EXPECT_NEAR(total(tiled) / total(whole), 1, 0.005);

      views.pixels = Grid{160, 128, 4e-6, 4e-6};
      Image binned(views.pixels->texels());
      for (int64_t i = 0; i < grid().texels(); ++i) binned[i / 640 / 4 * 160 + i % 640 / 4] += whole[i] / 16;
      EXPECT_LT(difference(image_of(field, views), binned), allowed) << eye[2] << " " << focus;
    }
  }
}

TEST_P(Print, AGlimpseReadsLittleMoreThanThePupil) {
  resize(65536, 65536);
  settings.hologram.pitch = {1e-6, 1e-6};
  settings.reconstruction = {.pupil = 2e-3, .eye = Triple{0.01, 0, 0}, .field_of_view = Pair{0.065536, 0.065536}};
  const Views views = plan_views(settings, {});
  EXPECT_EQ(views.window(grid()), (Grid{4096, 4096, 16e-6, 16e-6}));
  const std::vector<Glimpse> glimpses = plan_glimpses({grid()}, views);
  ASSERT_EQ(glimpses.size(), 256);
  for (const Glimpse& glimpse : glimpses) EXPECT_EQ(glimpse.texels, glimpses[0].texels);
  EXPECT_NEAR(glimpses[0].texels.width, 2000, 50);
  EXPECT_LT(glimpse_bytes({grid()}, views), 1e9);
}

HOLOSUM_ON_EACH_BACKEND(Print);

}  // namespace
}  // namespace holosum::test
