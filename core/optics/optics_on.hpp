// The Optics of a back end, from its executor, its Fourier transform and its error diffusion.
#pragma once

#include "core/optics/encoder.hpp"
#include "core/optics/painter.hpp"
#include "core/optics/propagator.hpp"

namespace holosum {

template <class Executor, class Transform, class Diffuser>
class OpticsOn final : public Optics {
 public:
  explicit OpticsOn(const Executor& executor)
      : executor_(executor), encoder_(executor), propagator_(executor), painter_(executor) {}

  FieldStrength measure(DeviceSpan<const Complex> field, Encoding encoding) override {
    return encoder_.measure(field, encoding);
  }

  void encode(DeviceSpan<const Complex> field, double rms, const Modulation& modulation, const Calibration& calibration,
              int channel, DeviceFrame& frame, const Band& band) override {
    encoder_.encode(field, rms, modulation, calibration, channel, frame, band);
  }

  void draw_pattern(Pattern pattern, const Modulation& modulation, const Calibration& calibration, int channel,
                    DeviceFrame& frame, const Band& band) override {
    encoder_.draw_pattern(pattern, modulation, calibration, channel, frame, band);
  }

  void decode(const DeviceFrame& frame, const Modulation& modulation, const Calibration& calibration, int channel,
              DeviceSpan<Complex> field) override {
    encoder_.decode(frame, modulation, calibration, channel, field);
  }

  void reconstruct(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                   std::span<const DeviceSpan<float>> images, Blend blend, const std::stop_token& stop) override {
    propagator_.reconstruct(field, beam, views, images, blend, stop);
  }

  void propagate(DeviceSpan<const Complex> field, const Beam& beam, double distance, const Grid& to_grid,
                 DeviceSpan<Complex> to) override {
    propagator_.propagate(field, beam, distance, to_grid, to);
  }

  void select_near(DeviceSpan<const Source> sources, double near_depth, double stand_off,
                   DeviceSpan<Source> selected) override {
    const Source* const from = sources.data();
    Source* const to = selected.data();
    executor_.for_each("select_near", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const Source source = from[i];
      const bool is_near = fabs(source.z) < near_depth;
      to[i] = {source.x, source.y, (is_near ? source.z : 0) - stand_off, is_near ? source.amplitude : 0, source.phase};
    });
  }

  double expose(DeviceSpan<const float> intensity, std::span<const double> wavelengths) override {
    return painter_.expose(intensity, wavelengths);
  }

  void paint_intensity(DeviceSpan<const float> intensity, std::span<const double> wavelengths, double white,
                       DeviceSpan<Rgba> picture) override {
    painter_.paint_intensity(intensity, wavelengths, white, picture);
  }

  void paint_frame(const DeviceFrame& frame, std::optional<int> channel, DeviceSpan<Rgba> picture) override {
    painter_.paint_frame(frame, channel, picture);
  }

  void paint_field(DeviceSpan<const Complex> field, const Grid& grid, FieldPicture kind, double rms,
                   DeviceSpan<Rgba> picture) override {
    if (kind == FieldPicture::kPhase) {
      painter_.paint_phase(field, picture);
    } else if (kind == FieldPicture::kMagnitude) {
      painter_.paint_magnitude(field, rms, picture);
    } else {
      painter_.paint_spectrum(propagator_.take_spectrum(field, grid, {grid.width, grid.height}), grid, rms, picture);
    }
  }

  void release_workspace() override { propagator_.release(); }

 private:
  Executor executor_;
  Encoder<Executor, Diffuser> encoder_;
  Propagator<Executor, Transform> propagator_;
  Painter<Executor> painter_;
};

}  // namespace holosum
