// From the optimiser's unknowns through a real frame to its light, and the gradient back.
//
// A phase modulator's unknowns are its texels' phases, without the carrier and the lens. An amplitude modulator's are
// the complex field that it encodes. The light is always what the grey levels give, so the search makes up for their
// steps and for a modulator that falls short of 2 pi. The gradient passes straight through those. Under crosstalk the
// unknowns are those of HeldLevels instead. Where there are only two levels, each unknown's sign picks one.
#pragma once

#include "core/optics/encoding.hpp"
#include "core/solve/picture/held_levels.hpp"
#include "core/solve/picture/optimiser.hpp"

namespace holosum::picture {

template <class Executor>
class Drive {
 public:
  Drive(const Executor& executor, Optics& optics)
      : executor_(executor), encoder_(optics.encoder.get()), modulator_(optics.make_modulator()) {}

  void plan(const Setup& setup, int frames) {
    setup_ = setup;
    direct_ = setup.modulation;
    phases_ = modulates_phase(direct_.encoding);
    if (phases_) direct_.encoding = Encoding::kPhase;
    modulator_->set(setup, DigitalLens::kTakenOut);
    const Bench& bench = setup.benches.front();
    held_ = phases_ && bench.crosstalk && few_levels() == 0;
    if (held_) levels_.plan(setup);
    // Undoing a measured wavefront would lay double phase across the wrap. The search makes up for the slight warp.
    if (held_ && bench.wavefront && setup.modulation.encoding == Encoding::kDoublePhase) {
      setup_.calibration.channels.front().correction.reset();
    }
    texels_ = direct_.grid.texels();
    while (std::ssize(frames_) < frames) frames_.emplace_back(executor_.memory());
    for (int frame = 0; frame < frames; ++frame) frames_[frame].reshape(setup.frame_shape());
    light_.resize(texels_);
  }

  [[nodiscard]] Beam beam() const { return modulator_->beam(); }
  [[nodiscard]] bool holds_levels() const { return held_; }
  /// How many levels there are, or 0 if they are many.
  [[nodiscard]] int few_levels() const { return static_cast<int>(greys().size()); }
  [[nodiscard]] int64_t unknowns_per_frame() const { return phases_ || few_levels() == 2 ? texels_ : 2 * texels_; }
  /// Whether an unknown is the same a turn further on.
  [[nodiscard]] bool wraps() const { return phases_ && !held_ && few_levels() != 2; }
  /// Whether the unknowns leave the carrier and the lens out.
  [[nodiscard]] bool is_direct() const { return !held_ && few_levels() != 2; }
  /// Has start() pair the texels as they are in a frame that has moved by so many.
  void pair_as_moved(int across, int down) {
    Pairing& pairing = setup_.calibration.channels.front().pairing;
    pairing.swapped = ((pairing.axis < 0 ? across + down : pairing.axis == 0 ? across : down) & 1) != 0;
  }
  /// The share of the laser's light that the plain encoding of a field gives back as that field.
  double efficiency(DeviceSpan<const Complex> field) {
    const FieldStrength strength = encoder_->measure(field, setup_.modulation.encoding);
    return strength.laser_power > 0 ? square(strength.rms) / strength.laser_power : 0;
  }
  void illuminate(DeviceSpan<float> amplitudes) { modulator_->illuminate(amplitudes); }
  [[nodiscard]] const DeviceFrame& frame(int number) const { return frames_[number]; }

  /// Makes the frame the plain encoding of a field, and finds its unknowns.
  void start(int frame, DeviceSpan<const Complex> field, float* unknowns) {
    const double rms = encoder_->add_up(field).rms();
    encoder_->encode(field, rms, setup_.modulation, setup_.calibration, 0, frames_[frame]);
    const bool swapped = setup_.calibration.channels.front().pairing.swapped;
    if (few_levels() == 2) return start_states(frame, field, unknowns);
    if (few_levels() > 0 && setup_.modulation.encoding == Encoding::kPhase)
      return start_unrounded(PhaseValue<false>{field.data(), per_full_scale(rms)}, unknowns);
    if (few_levels() > 0)
      return start_unrounded(PhaseValue<true>{field.data(), per_full_scale(rms), swapped}, unknowns);
    if (held_) return levels_.read(frames_[frame].channel(0), unknowns);
    if (phases_) {
      return encoder_->read_phases(frames_[frame].channel(0), direct_, setup_.calibration, {unknowns, field.size()});
    }
    const float scale = per_full_scale(rms);
    auto* const values = reinterpret_cast<Complex*>(unknowns);
    executor_.for_each("first field", texels_, [=] HOLOSUM_HD(int64_t i) { values[i] = field[i] * scale; });
  }

  void show(int frame, float* unknowns) {
    if (held_) return levels_.show(unknowns, frames_[frame].channel(0));
    if (few_levels() == 2) return show_states(unknowns, frames_[frame].channel(0));
    Complex* const light = light_.data();
    executor_.for_each("phases", phases_ ? texels_ : 0,
                       [=] HOLOSUM_HD(int64_t i) { light[i] = phasor(unknowns[i] * static_cast<float>(1 / kTwoPi)); });
    const DeviceSpan<const Complex> field(phases_ ? light : reinterpret_cast<const Complex*>(unknowns), texels_);
    encoder_->encode(field, 1 / kFullScale, direct_, setup_.calibration, 0, frames_[frame]);
  }

  /// It lasts until the next call.
  const Complex* light(int frame) {
    modulator_->light(frames_[frame].channel(0), light_.span());
    return light_.data();
  }

  /// From the gradient at light().
  void pull_back(int frame, const Complex* at_light, float* gradient, bool add) {
    modulator_->pull_back(frames_[frame].channel(0), at_light, gradient, add);
  }

  /// Finishes a frame's gradient.
  void project(const float* unknowns, float* gradient) const {
    if (held_) levels_.project(unknowns, gradient);
  }

  // These three are public only because CUDA allows no device lambda in a private function.

  /// The phases that the plain encoding has rounded.
  template <class Value>
  void start_unrounded(Value value, float* phases) {
    const int64_t width = direct_.grid.width;
    executor_.for_each("first phases", width, direct_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      phases[row * width + column] = static_cast<float>(kTwoPi) * value({column, row, row * width + column, 0, 0, 0});
    });
  }

  /// Each state starts as the part of the field that lies along its texel's swing, with an rms of 1.
  void start_states(int frame, DeviceSpan<const Complex> field, float* states) {
    pull_back(frame, field.data(), states, false);
    const auto squared = [=] HOLOSUM_HD(int64_t i) { return square(states[i]); };
    const float power = executor_.reduce("states' power", texels_, 0.0F, squared, std::plus{});
    const float scale = power > 0 ? std::sqrt(texels_ / power) : 0;
    executor_.for_each("first states", texels_, [=] HOLOSUM_HD(int64_t i) { states[i] *= scale; });
  }

  void show_states(const float* states, Levels frame) {
    const Overlay overlay = overlay_of(setup_);
    const int low = greys().front(), high = greys().back();
    executor_.for_each("show states", overlay.width, overlay.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      frame.set(row * overlay.width + column, states[overlay.site(column, row).field_texel] > 0 ? high : low);
    });
  }

 private:
  [[nodiscard]] const std::vector<uint16_t>& greys() const { return setup_.calibration.channels.front().few_greys; }

  Executor executor_;
  Encoder* encoder_;
  std::unique_ptr<Modulator> modulator_;
  Setup setup_;
  Modulation direct_;  ///< For the unknowns.
  HeldLevels<Executor> levels_{executor_};
  bool phases_ = true, held_ = false;
  int64_t texels_ = 0;
  std::vector<DeviceFrame> frames_;
  Buffer<Complex> light_{executor_.memory()};
};

}  // namespace holosum::picture
