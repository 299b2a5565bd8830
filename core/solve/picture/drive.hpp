// From the optimiser's unknowns through a real frame to its light, and the gradient back.
//
// A phase modulator's unknowns are its texels' phases, without the carrier and the lens. An amplitude modulator's are
// the complex field that it encodes. The light is always what the grey levels give, so the search makes up for their
// steps and for a modulator that falls short of 2 pi. The gradient passes straight through those.
#pragma once

#include "core/optics/encoding.hpp"
#include "core/solve/picture/optimiser.hpp"

namespace holosum::picture {

template <class Executor>
class Drive {
 public:
  Drive(const Executor& executor, Optics& optics) : executor_(executor), optics_(&optics) {}

  void plan(const PictureJob& job, int frames) {
    plain_ = job.modulation;
    plain_.channels = {job.modulation.channels[job.channel]};
    calibration_ = job.calibration;
    calibration_.channels = {job.calibration.channels[job.channel]};
    direct_ = plain_;
    direct_.channels[0].passband = job.aperture;
    phases_ = modulates_phase(plain_.encoding);
    if (phases_) direct_.encoding = Encoding::kPhase;
    beam_ = aperture_ = {plain_.grid, plain_.channels[0].wavelength, job.aperture};
    texels_ = plain_.grid.texels();
    while (std::ssize(frames_) < frames) frames_.emplace_back(executor_.memory());
    for (int frame = 0; frame < frames; ++frame) frames_[frame].reshape(frame_shape(plain_, calibration_));
    light_.resize(texels_);
    lens_.resize(plain_.lens ? texels_ : 0);
    filtered_.resize(plain_.lens && job.aperture != kNoAperture ? texels_ : 0);
    if (!plain_.lens) return;

    const Calibration exact{.bits = 16, .channels = {{.two_pi = 65536}}};
    Modulation lens = plain_;
    lens.encoding = Encoding::kPhase;
    lens.illumination = {};
    DeviceFrame levels(executor_.memory(), frame_shape(lens, exact));
    optics_->encoder->draw_pattern(Pattern::kLens, lens, exact, 0, levels);
    optics_->encoder->decode(levels, lens, exact, 0, lens_.span());
    beam_.passband = kNoAperture;
  }

  /// What light() leaves to be filtered.
  [[nodiscard]] const Beam& beam() const { return beam_; }
  [[nodiscard]] int64_t unknowns_per_frame() const { return phases_ ? texels_ : 2 * texels_; }
  [[nodiscard]] const DeviceFrame& frame(int number) const { return frames_[number]; }

  /// Makes the frame the plain encoding of a field, and finds its unknowns.
  void start(int frame, DeviceSpan<const Complex> field, float* unknowns) {
    const double rms = optics_->encoder->add_up(field).rms();
    optics_->encoder->encode(field, rms, plain_, calibration_, 0, frames_[frame]);
    if (!phases_) {
      const float scale = per_full_scale(rms);
      auto* const values = reinterpret_cast<Complex*>(unknowns);
      executor_.for_each("first field", texels_, [=] HOLOSUM_HD(int64_t i) { values[i] = field[i] * scale; });
      return;
    }
    const Complex *const light = decode(frame), *const lens = lens_or_null();
    executor_.for_each("first phases", texels_, [=] HOLOSUM_HD(int64_t i) {
      unknowns[i] =
          static_cast<float>(kTwoPi) * argument_turns(lens != nullptr ? light[i] * conjugate(lens[i]) : light[i]);
    });
  }

  void show(int frame, const float* unknowns) {
    Complex* const light = light_.data();
    executor_.for_each("phases", phases_ ? texels_ : 0,
                       [=] HOLOSUM_HD(int64_t i) { light[i] = phasor(unknowns[i] * static_cast<float>(1 / kTwoPi)); });
    const DeviceSpan<const Complex> field(phases_ ? light : reinterpret_cast<const Complex*>(unknowns), texels_);
    optics_->encoder->encode(field, 1 / kFullScale, direct_, calibration_, 0, frames_[frame]);
  }

  /// A lens only images the scene elsewhere, so it is taken out again; but after the aperture, which it does not pass.
  const Complex* light(int frame) {
    Complex* light = decode(frame);
    if (lens_.size() == 0) return light;
    light = pass_aperture(light);
    const Complex* const lens = lens_.data();
    executor_.for_each("remove lens", texels_, [=] HOLOSUM_HD(int64_t i) { light[i] = light[i] * conjugate(lens[i]); });
    return light;
  }

  /// From the gradient at light(), which it spoils.
  void pull_back(int frame, Complex* at_light, float* gradient, bool add) {
    const Complex* const lens = lens_or_null();
    executor_.for_each("restore lens", std::ssize(lens_),
                       [=] HOLOSUM_HD(int64_t i) { at_light[i] = at_light[i] * lens[i]; });
    const Complex* const pull = pass_aperture(at_light);
    if (phases_) {
      const Complex* const light = decode(frame);
      executor_.for_each("phase gradient", texels_, [=] HOLOSUM_HD(int64_t i) {
        gradient[i] = (add ? gradient[i] : 0) + (pull[i] * conjugate(light[i])).im;
      });
      return;
    }
    // The image has a quarter of the field, so twice the pull makes the first step a whole one.
    auto* const values = reinterpret_cast<Complex*>(gradient);
    const Illumination beam = optics_->encoder->illumination(plain_, calibration_);
    const int64_t width = plain_.grid.width;
    executor_.for_each("field gradient", width, plain_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * width + column;
      values[i] = (add ? values[i] : Complex{}) +
                  (lens != nullptr ? pull[i] * conjugate(lens[i]) : pull[i]) * (2 * beam.at(column, row));
    });
  }

 private:
  [[nodiscard]] const Complex* lens_or_null() const { return lens_.size() > 0 ? lens_.data() : nullptr; }

  Complex* decode(int frame) {
    optics_->encoder->decode(frames_[frame], direct_, calibration_, 0, light_.span());
    return light_.data();
  }

  Complex* pass_aperture(Complex* light) {
    if (filtered_.size() == 0) return light;
    filtered_.zero();
    optics_->propagator->propagate({light, filtered_.size()}, aperture_, 0, aperture_.grid, filtered_.span());
    return filtered_.data();
  }

  Executor executor_;
  Optics* optics_;
  Modulation plain_, direct_;  ///< Of the one channel: for a field, and for the unknowns.
  Calibration calibration_;
  Beam aperture_, beam_;
  bool phases_ = true;
  int64_t texels_ = 0;
  std::vector<DeviceFrame> frames_;
  Buffer<Complex> light_{executor_.memory()}, lens_{executor_.memory()}, filtered_{executor_.memory()};
};

}  // namespace holosum::picture
