#include "core/solve/fit/result.hpp"

namespace holosum::fit {
namespace {

/// Outside the iris, where nothing was measured, it keeps the value at the rim. On the axis its gain is 1.
Relay relay_of(const Rig& rig, const Light& light) {
  constexpr double kTurnsPerStep = 0.02, kSteepestTerm = 3;
  const Pair& aperture = rig.geometry.aperture;
  double steepest = 0;
  for (const float turns : light.relay_phase.values) steepest += kSteepestTerm * std::abs(turns);
  Relay relay{1 +
              2 * static_cast<int>(std::clamp(steepest / (kTurnsPerStep * std::ranges::min(aperture)), 32.0, 512.0))};
  const auto gain = [&](float x, float y) {
    return relay_gain(light.relay_phase, light.relay_amplitude, quartic_terms(x, y));
  };
  const auto place = [&](int index, int axis) {
    return static_cast<float>(std::clamp((2.0 * index / (relay.side - 1) - 1) / aperture[axis], -1.0, 1.0));
  };
  const Complex per_middle = conjugate(gain(0, 0)) * (1 / intensity(gain(0, 0)));
  for (int i = 0; i < square(relay.side); ++i) {
    relay.gains.push_back(gain(place(i % relay.side, 0), place(i / relay.side, 1)) * per_middle);
  }
  return relay;
}

/// The camera's own form is a cubic, so a few places fix it exactly.
CameraMap map_of(const Window& window, const Camera& camera) {
  CameraMap map{{std::lround(2 * camera.middle[0] + 1), std::lround(2 * camera.middle[1] + 1)}};
  for (const int axis : {0, 1}) {
    LeastSquares<CameraMap::kTerms> equations;
    for (const float u : {-1.0F, -0.5F, 0.0F, 0.5F, 1.0F}) {
      for (const float v : {-1.0F, -0.5F, 0.0F, 0.5F, 1.0F}) {
        const Complex pixel = camera.pixel(camera.unbent(u, v));
        equations.add(CameraMap::terms({u * window.unit(), -v * window.unit()}), axis == 0 ? pixel.re : pixel.im);
      }
    }
    map.cubic[axis] = equations.solve();
  }
  return map;
}

}  // namespace

FittedBench fitted_bench(const Rig& rig, const Light& light, std::span<const Sums<2>> maps, const Camera& camera) {
  std::vector<float> beam(maps.size()), wavefront(maps.size());
  for (size_t i = 0; i < maps.size(); ++i) {
    beam[i] = maps[i][0];
    wavefront[i] = maps[i][1];
  }
  const Bench bench{.beam = normalised_beam(std::move(beam)),
                    .fill_factor = rig.start.fill_factor,
                    .crosstalk = light.crosstalk,
                    .zero_order = light.zero_order,
                    .round_iris = rig.start.round_iris,
                    .response = std::make_shared<const std::vector<float>>(light.phases(rig, response_terms(rig.bits))),
                    .wavefront = std::make_shared<const std::vector<float>>(std::move(wavefront)),
                    .relay = std::make_shared<const Relay>(relay_of(rig, light))};
  Measurement measured = rig.geometry;
  measured.camera = map_of(Window::of(rig), camera);
  FittedBench fitted = rig.without_channels();
  fitted.wavelengths = {rig.wavelength};
  fitted.channels = {bench};
  fitted.measurements = {measured};
  return fitted;
}

}  // namespace holosum::fit
