// What is seen behind a lens, and what Zernike terms do to a frame.
#include <numeric>

#include "core/io/read/load.hpp"
#include "core/io/read/samples.hpp"
#include "core/pipeline/imager.hpp"
#include "tests/pictures/pictured.hpp"
#include "tests/spots/lens_bench.hpp"

namespace holosum::test {
namespace {

using FocalPlanes = LensBench;

TEST_P(FocalPlanes, ShowTheFormulasIntensityAtTrueLengths) {
  stage_spots({{0.5e-3, -0.3e-3, 0}, {-1e-3, 0.6e-3, 8e-3}, {0.53e-3, -0.26e-3, -2e-3}});
  const std::vector<Wave> light = light_of(maker().frame().to_host());
  const Sum sum = pipeline().modulation().sum(0);
  ReconstructionSettings& views = settings.reconstruction;
  const auto expect_true = [&](int64_t width, int64_t height, double pixel) {
    Reconstructor& images = imager().mean();
    ASSERT_EQ(images.width(), width * views.oversample);
    ASSERT_EQ(images.height(), height * views.oversample);
    const Grid window{width, height, pixel, pixel, views.look_at[0], views.look_at[1]};
    for (int plane = 0; plane < std::ssize(views.focus); ++plane) {
      const std::vector<float> image = download(backend().memory(), images.intensity(plane));
      const auto at = [&](double column, double row) {
        return std::norm(received(sum, {window.x(column), window.y(row), views.focus[plane]}, light));
      };
      const int64_t brightest = std::ranges::max_element(image) - image.begin();
      for (const int64_t i : {brightest, brightest + 1, brightest - images.width(), int64_t{777}}) {
        const double column = static_cast<double>(i % images.width()) / views.oversample;
        const int64_t line = i / images.width();
        const double row = static_cast<double>(line) / views.oversample;
        double exact = views.oversample > 1 ? at(column, row) : 0;
        for (int k = 0; k < 9 && views.oversample == 1; ++k) {
          const int across = k % 3 - 1, down = k / 3 - 1;
          exact += at(column + 0.5 * across, row + 0.5 * down) / (4 << (std::abs(across) + std::abs(down)));
        }
        EXPECT_NEAR(image[i], exact, 2e-5) << "plane " << plane;
      }
    }
  };
  views.focus = {0, 8e-3};
  expect_true(250, 250, 20e-6);
  views.oversample = 2;
  expect_true(250, 250, 20e-6);
  views.look_at = {0.5e-3, -0.3e-3};
  views.field_of_view = {125e-6, 100e-6};
  views.focus = {-1e-3};
  expect_true(250, 200, 0.5e-6);
  views.pupil = 1e-3;
  EXPECT_THAT([&] { imager().mean(); }, refused_with("--pupil"));
}

TEST_P(FocalPlanes, PutEveryWavelengthsSpotInOnePlace) {
  stage_spots({{0.71e-3, -0.33e-3, 0}});
  settings.hologram.wavelengths = {1e-6, 0.7e-6};
  Reconstructor& images = imager().mean();
  const std::vector<float> image = download(backend().memory(), images.intensity());
  const Grid window = images.window();
  for (const int channel : {0, 1}) {
    const std::span own = std::span(image).subspan(channel * window.texels(), window.texels());
    const int64_t brightest = std::ranges::max_element(own) - own.begin();
    EXPECT_NEAR(window.x(brightest % window.width), 0.71e-3, 0.5 * window.pitch_x);
    EXPECT_NEAR(place_of(window, brightest)[1], -0.33e-3, 0.5 * window.pitch_y);
  }
}

// Intensity is quadratic in the field, so a central difference of it is exact.
TEST_P(FocalPlanes, HaveTheGradientOfTheirImages) {
  stage_spots(square_array(2));
  const std::vector<Complex> light = field();
  for (const std::optional<Pair>& field_of_view : {std::optional<Pair>(), std::optional(Pair{1e-3, 0.7e-3})}) {
    settings.reconstruction.field_of_view = field_of_view;
    settings.reconstruction.focus = {1e-3};
    const Views views = plan_views(settings, std::nullopt);
    std::vector<float> weights(views.focal->window.texels());
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = random_unit(1, i);
    Buffer<float> image_gradient(backend().memory());
    Buffer<Complex> given(backend().memory()), found(backend().memory(), light.size());
    image_gradient.assign(weights);
    given.assign(light);
    Reconstructor(backend().optics())
        .pull_back(pipeline().modulation(), views, given.span(), image_gradient.span(), found.span());
    const std::vector<Complex> gradient = found.to_host();
    const auto step = [&](size_t i) { return light[i] * phasor(0.3F * random_unit(2, i)); };
    double predicted = 0, measured = 0;
    for (size_t i = 0; i < light.size(); ++i) predicted += (gradient[i] * conjugate(step(i))).re;
    for (const float sign : {1.0F, -1.0F}) {
      std::vector<Complex> moved(light.size());
      for (size_t i = 0; i < light.size(); ++i) moved[i] = light[i] + step(i) * sign;
      given.assign(moved);
      imager().forget();
      const std::vector<float> image = download(backend().memory(), imager().add(given.span()).intensity());
      for (size_t i = 0; i < image.size(); ++i) measured += 0.5 * sign * weights[i] * image[i];
    }
    EXPECT_NEAR(predicted, measured, 1e-4 * std::abs(measured));
  }
}

TEST_P(FocalPlanes, GetZernikeTermsOnTheHologramsOwnAxes) {
  stage_spots({{0, 0, 0}});
  settings.encoding.optimise = 0;
  settings.calibration.zernike_radius = 3e-3;
  const Grid grid = pipeline().modulation().grid;
  for (const bool turned : {false, true}) {
    settings.calibration.invert = settings.calibration.flip_x = turned;
    settings.calibration.zernike = {};
    const int flat = maker().frame().to_host().level(0, 0, 0);
    settings.calibration.zernike = {0.5, 1, 2, 3, -4, 5, 0, 6, -7, 1.5, 0, 0, 8};
    const Frame frame = maker().frame().to_host();
    for (int64_t i = 0; i < grid.texels(); i += 97) {
      const Pair texel = place_of(grid, i);
      const double x = (turned ? -1 : 1) * texel[0] / 3e-3, y = texel[1] / 3e-3, r = x * x + y * y;
      const double radians = 0.5 + y + 2 * x + 3 * (2 * x * y) - 4 * (2 * r - 1) + 5 * (x * x - y * y) +
                             6 * (3 * r - 2) * y - 7 * (3 * r - 2) * x + 1.5 * x * (x * x - 3 * y * y) +
                             8 * (6 * r * r - 6 * r + 1);
      ASSERT_LE(std::abs(std::remainder(frame.bytes[i] - flat - (turned ? -1 : 1) * radians * 128 / kPi, 256)), 1.01)
          << i;
    }
    // They stand for the bench's own aberration, so the spot is sharp.
    EXPECT_NEAR(maker().spot_figures()[0].score.efficiency, 1, 1e-3);
  }
}

// Each sampled texel of the sight is judged by the formula, at its own place and depth.
TEST_P(FocalPlanes, ShowAModelWithLessSpeckleOnceItIsOptimised) {
  stage(load_cloud({.scene = kSampleScene}));
  settings.hologram.wavelengths = {1e-6, 0.8e-6};
  settings.hologram.frames = 2;
  settings.scene.depth_scale = 4;
  const auto mismatch = [&] {
    std::vector<std::vector<Wave>> lights;
    for (const int number : {0, 1}) lights.push_back(light_of(maker().frame(number).to_host()));
    const Sum sum = pipeline().modulation().sum(0);
    const Grid grid = behind_lens().scene_grid(sum);
    const std::vector<Seen> sight = download(backend().memory(), pipeline().sight(0));
    double both = 0, seen = 0, wanted = 0;
    for (int64_t i = 0; i < grid.texels(); i += 31) {
      if (!sight[i].is_something()) continue;
      const int64_t row = i / kWidth;
      double power = 0;
      for (const auto& light : lights)
        power += std::norm(received(sum, {grid.x(i % kWidth), grid.y(row), sight[i].z}, light));
      both += std::sqrt(power * sight[i].light);
      seen += power;
      wanted += sight[i].light;
    }
    return 1 - square(both) / (seen * wanted);
  };
  const double optimised = mismatch();
  EXPECT_THAT(maker().figures().pictures.front().best.light, testing::AllOf(testing::Gt(0.7), testing::Lt(1)));
  settings.encoding.optimise = 0;
  EXPECT_LT(optimised, 0.6 * mismatch());
}

// All of a phase frame's light lands in the field, so the same picture at the same power is equally bright.
TEST_P(FocalPlanes, GiveWhiteEqualLasersAndShowTheirPowers) {
  stage(picture_of(24, 16, [](int64_t column, int64_t) { return column % 8 < 5 ? 1 : 0; }));
  settings.hologram.wavelengths = {1e-6, 0.7e-6};
  settings.scene.fill = 0.5;
  const std::vector<float> image = download(backend().memory(), imager().mean().intensity());
  EXPECT_THAT(maker().recorded().laser_weights, testing::Each(testing::Gt(0.96)));
  const auto middle = image.begin() + std::ssize(image) / 2;
  EXPECT_NEAR(std::reduce(image.begin(), middle, 0.0) / std::reduce(middle, image.end(), 0.0), 1, 0.05);
}

TEST_P(FocalPlanes, TakeAFieldAtTheModulatorsOwnPitch) {
  stage({.field = ComplexArray{1, 11, 11, Bulk<Complex>(121, Complex{1, 0})}});
  EXPECT_NEAR(placement().size(0), 200e-6, 1e-9);
  EXPECT_NEAR(placement().size(1), 200e-6, 1e-9);
}

HOLOSUM_ON_EACH_BACKEND(FocalPlanes);

}  // namespace
}  // namespace holosum::test
