// The model of the light, with real pixels.
#include "core/settings/table.hpp"
#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

class RealPixels : public OpticalBench {
 protected:
  RealPixels() {
    resize(48, 40);
    settings.bench.ideal = false;
    settings.calibration.bits = 16;
  }
  void set(std::string_view name, std::string_view value) { find_setting(name).parse(settings, value); }

  DeviceFrame frame_of(const std::vector<uint16_t>& levels) {
    DeviceFrame frame(backend().memory(), setup().frame_shape());
    const Buffer<uint16_t> on_device = upload(levels);
    backend().memory().copy(frame.channel(0).data, on_device.data(), 2 * levels.size());
    return frame;
  }

  /// The gradient of the light's projection on a speckle field, against its change along a random direction.
  void expect_true_gradient() {
    constexpr int kStep = 200;
    const int64_t texels = grid().texels();
    const Field pull = speckle(texels);
    const auto levels = [&](int sign) {
      std::vector<uint16_t> own(texels);
      for (int64_t i = 0; i < texels; ++i) own[i] = 1000 + 60000 * random_unit(5, i) + sign * kStep * (i % 3 - 1);
      return own;
    };
    const auto projection = [&](int sign) {
      const Field light = light_of(frame_of(levels(sign)), setup());
      double sum = 0;
      for (int64_t i = 0; i < texels; ++i) sum += (light[i] * conjugate(pull[i])).re;
      return sum;
    };
    const std::unique_ptr<Modulator> modulator = backend().optics().make_modulator();
    modulator->set(setup(), DigitalLens::kStays);
    const Buffer<float> gradient(backend().memory(), texels);
    const Buffer<Complex> at_light = upload(pull);
    const DeviceFrame frame = frame_of(levels(0));
    modulator->pull_back(frame.channel(0), at_light.data(), gradient.data(), false);
    const std::vector<float> slopes = gradient.to_host();
    double foreseen = 0, scale = 0;
    for (int64_t i = 0; i < texels; ++i) {
      foreseen += slopes[i] * static_cast<double>(i % 3 - 1);
      scale += square(slopes[i]);
    }
    EXPECT_NEAR((projection(1) - projection(-1)) / (2 * kTwoPi * kStep / 65536), foreseen, 2e-3 * std::sqrt(scale));
  }
};

TEST_P(RealPixels, PullBackIsTheLightsDerivative) {
  expect_true_gradient();
  for (const auto& [name, value] : {std::pair{"crosstalk", "3um"},
                                    {"fill-factor", "0.85"},
                                    {"zero-order", "0.04"},
                                    {"beam", "0.3mm"},
                                    {"aperture", "0.7"},
                                    {"iris", "round"}}) {
    SCOPED_TRACE(name);
    set(name, value);
    expect_true_gradient();
  }
}

HOLOSUM_ON_EACH_BACKEND(RealPixels);

}  // namespace
}  // namespace holosum::test
