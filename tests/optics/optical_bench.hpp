// The optics with host arrays in and out, and the fields that the tests share.
#pragma once

#include <algorithm>
#include <complex>
#include <numeric>
#include <vector>

#include "core/base/random.hpp"
#include "core/optics/reconstructor.hpp"
#include "core/solve/operator.hpp"
#include "tests/support/backends.hpp"

namespace holosum::test {

using Field = std::vector<Complex>;
using Image = std::vector<float>;

inline constexpr std::array kEncodings{Encoding::kPhase, Encoding::kDoublePhase, Encoding::kOffAxisAmplitude,
                                       Encoding::kBinaryAmplitude};

inline std::complex<double> exact(Complex u) { return {u.re, u.im}; }
inline double total(std::span<const float> image) { return std::accumulate(image.begin(), image.end(), 0.0); }
inline int64_t brightest(const Image& image) { return std::ranges::max_element(image) - image.begin(); }

/// Circular Gaussian, of rms 1.
inline Field speckle(int64_t texels) {
  Field field(texels);
  for (int64_t i = 0; i < texels; ++i) {
    field[i] = phasor(random_unit(1, i)) * std::sqrt(-std::log(1 - random_unit(2, i)));
  }
  return field;
}

inline std::shared_ptr<const Correction> rough_correction(size_t texels) {
  Correction correction{std::vector<uint16_t>(texels), 65536};
  for (size_t i = 0; i < texels; ++i) correction.levels[i] = random_bits(7, i);
  return std::make_shared<const Correction>(std::move(correction));
}

class OpticalBench : public OnEachBackend {
 protected:
  void resize(int64_t width, int64_t height) { settings.hologram.size = {width, height}; }
  [[nodiscard]] Grid grid() const {
    const HologramSettings& hologram = settings.hologram;
    return {hologram.size[0], hologram.size[1], hologram.pitch[0], hologram.pitch[1]};
  }
  [[nodiscard]] Modulation modulation() const { return plan_modulation(settings, grid()); }
  [[nodiscard]] Source source_at(double column, double row, double z, float amplitude = 1, float phase = 0) const {
    return {grid().x(column), grid().y(row), z, amplitude, phase};
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& host) {
    Buffer<T> buffer(backend().memory());
    buffer.assign(host);
    return buffer;
  }

  Field sum(const std::vector<Source>& sources, int channel = 0) {
    const Buffer<Complex> field(backend().memory(), grid().texels());
    backend().sums().evaluate(upload(sources).span(), modulation().sum(channel), field.span());
    return field.to_host();
  }

  DeviceFrame encode(const Field& field, const Calibration& calibration) {
    const Buffer<Complex> on_device = upload(field);
    DeviceFrame frame(backend().memory(), frame_shape(modulation(), calibration));
    const double rms =
        backend().encoder().measure(on_device.span(), settings.encoding.encoding.value_or(Encoding::kPhase)).rms;
    backend().encoder().encode(on_device.span(), rms, modulation(), calibration, 0, frame);
    return frame;
  }
  DeviceFrame encode(const Field& field) { return encode(field, load_calibration(settings)); }

  [[nodiscard]] holosum::Setup setup() const { return holosum::Setup::load(settings, modulation()); }
  [[nodiscard]] holosum::Setup setup(const Calibration& calibration) const {
    return {modulation(), calibration, setup().benches};
  }

  Field light_of(const DeviceFrame& frame, const holosum::Setup& shown_on) {
    const Buffer<Complex> light(backend().memory(), grid().texels());
    const std::unique_ptr<Modulator> modulator = backend().optics().make_modulator();
    modulator->set(shown_on, DigitalLens::kStays);
    modulator->light(frame.channel(0), light.span());
    return light.to_host();
  }

  Image image_of(const Field& field, const Views& views) {
    Reconstructor reconstructor(backend().optics());
    reconstructor.start(modulation(), views);
    reconstructor.add_field(upload(field).span());
    return download(backend().memory(), reconstructor.intensity());
  }

  Image image_of(const DeviceFrame& frame, const Views& views) {
    Reconstructor reconstructor(backend().optics());
    reconstructor.start(modulation(), views);
    reconstructor.add_frame(frame, setup());
    return download(backend().memory(), reconstructor.intensity());
  }

  Settings settings{.bench = {.ideal = true}};
};

}  // namespace holosum::test
