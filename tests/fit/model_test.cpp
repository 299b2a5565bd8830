#include <numeric>

#include "core/base/random.hpp"
#include "core/solve/fit/patterns.hpp"
#include "core/solve/fit/result.hpp"
#include "tests/fit/simulated_bench.hpp"
#include "tests/support/backends.hpp"

namespace holosum {
namespace {

/// All that is unknown of the light.
std::vector<std::span<float>> groups_of(fit::Light& light) {
  return {light.wavefront,
          light.beam,
          light.response.values,
          {&light.crosstalk.taps[0][0][0], sizeof(Crosstalk) / sizeof(float)},
          {&light.zero_order.re, 1},
          {&light.zero_order.im, 1},
          light.relay_amplitude.values,
          light.relay_phase.values};
}

class FitModel : public test::OnEachBackend {
 protected:
  /// With every unknown away from its start.
  void set_up(double lens) {
    real.lens = lens;
    real.aperture = 0.8;
    rig = fit::Rig::of(real.settings(), std::nullopt);
    rig.start.fill_factor = 0.9;
    ThreadPool pool(1);
    const Frame frame = fit::pattern(rig, 9, pool);
    captures = {{frame, real.photograph(frame, 0.005)}};
    const size_t knots = fit::Knots::over(rig.grid.width, rig.grid.height).count();
    light = {std::vector<float>(knots), std::vector<float>(knots), {}, *rig.start.crosstalk, {0.1F, -0.05F}};
    for (int seed = 0; const std::span<float> group : groups_of(light)) {
      for (float& value : group) value += 0.06F * (random_unit(1, ++seed) - 0.5F);
    }
    camera = {{{0.01F, 0.3F, 0.4F, -0.02F, 0.4F, -0.3F, 0.01F, 30, 0.1F}}, {87.5F, 87.5F}, 124};
    model = backend().make_fit_model();
    model->set(rig, captures);
  }

  double loss(const fit::Light& at, int halvings) {
    model->show(at, 0);
    return square(model->compare(camera, 0, halvings, fit::Part::kWhole).misfit());
  }

  test::SimulatedBench real;
  fit::Rig rig;
  std::vector<fit::Capture> captures;
  fit::Light light;
  fit::Camera camera;
  std::unique_ptr<fit::Model> model;
};

TEST_P(FitModel, SlopesAreThoseOfTheMisfit) {
  for (const auto& [lens, halvings] : {std::pair{0.0, 0}, {0.0, 2}, {0.1, 0}, {0.1, 1}}) {
    set_up(lens);
    loss(light, halvings);
    fit::Light slopes = model->pull_back(1).light;
    // Behind a lens the relay's phase is not seen.
    for (size_t group = 0; group < groups_of(light).size() - (lens > 0); ++group) {
      const std::span<float> along = groups_of(slopes)[group];
      const double norm = std::sqrt(std::inner_product(along.begin(), along.end(), along.begin(), 0.0));
      const auto moved = [&](double step) {
        fit::Light other = light;
        for (size_t i = 0; i < along.size(); ++i)
          groups_of(other)[group][i] += static_cast<float>(step * along[i] / norm);
        return loss(other, halvings);
      };
      constexpr double kStep = 4e-3;
      EXPECT_NEAR((moved(kStep) - moved(-kStep)) / (2 * kStep * norm), 1, 0.03)
          << lens << " " << halvings << " " << group;
    }
  }
}

TEST_P(FitModel, SameInputSameBytes) {
  set_up(0);
  const auto slopes = [&] {
    loss(light, 0);
    fit::Light own = model->pull_back(1).light;
    std::vector<float> all;
    for (const std::span<float> group : groups_of(own)) all.insert(all.end(), group.begin(), group.end());
    return all;
  };
  EXPECT_EQ(slopes(), slopes());
}

TEST_P(FitModel, TheModulatorShowsTheLightThatTheFitPredicts) {
  for (const double lens : {0.0, 0.1}) {
    set_up(lens);
    const fit::Window window = fit::Window::of(rig);
    const Grid& grid = rig.grid;
    model->show(light, 0);
    fit::Camera sharp = camera;
    sharp.half_diagonal = 1e6;
    const std::vector<float> predicted = model->image(sharp);

    const Settings settings = real.settings();
    holosum::Setup setup{plan_modulation(settings, grid), load_calibration(settings),
                         fit::fitted_bench(rig, light, model->maps(), camera).channels};
    setup.modulation.channels[0].carrier = {};
    setup.modulation.channels[0].passband = {real.aperture / 2, real.aperture / 2};
    const std::unique_ptr<Modulator> modulator = backend().optics().make_modulator();
    modulator->set(setup, DigitalLens::kStays);
    DeviceFrame frame(backend().memory());
    frame.assign(captures[0].frame);
    Buffer<Complex> field(backend().memory(), grid.texels()), there(backend().memory(), window.width * window.height);
    modulator->light(frame.channel(0), field.span());
    there.zero();
    backend().propagator().propagate(field.span(), modulator->beam(), rig.geometry.camera_z,
                                     {window.width, window.height, grid.pitch_x, grid.pitch_y}, there.span());
    const std::vector<Complex> leaving = field.to_host(), arriving = there.to_host();

    double product = 0, own_power = 0, power = 0;
    for (int64_t row = 10; row < window.height - 10; row += 3) {
      for (int64_t column = 10; column < window.width - 10; column += 3) {
        Complex shown = lens > 0 ? Complex{} : arriving[row * window.width + column];
        const Pair place{(column - window.axis[0]) * window.cell[0], (window.axis[1] - row) * window.cell[1]};
        for (int64_t i = 0; lens > 0 && i < grid.texels(); ++i) {
          const int64_t texel_row = i / grid.width;
          const double path = (grid.x(i % grid.width) * place[0] + grid.y(texel_row) * place[1]) / lens;
          shown = shown + leaving[i] * phasor(fraction_of_turn(-path / rig.wavelength));
        }
        product += std::sqrt(intensity(shown) * predicted[row * window.width + column]);
        own_power += predicted[row * window.width + column];
        power += intensity(shown);
      }
    }
    EXPECT_LT(std::sqrt(1 - square(product) / (own_power * power)), 0.02) << lens;
  }
}

HOLOSUM_ON_EACH_BACKEND(FitModel);

}  // namespace
}  // namespace holosum
