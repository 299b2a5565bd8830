// Field -> Frame and back, on either executor.
#pragma once

#include <functional>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/optics/encoder.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/error_diffusion.hpp"
#include "core/optics/table_cache.hpp"

namespace holosum {

/// A Complex serves as a pair of sums.
struct AddPairs {
  HOLOSUM_HD Complex operator()(Complex a, Complex b) const { return a + b; }
};

/// `Diffuser` is the back end's error diffusion, called as diffuser(executor, Diffusion).
template <class Executor, class Diffuser>
class EncoderOn final : public Encoder {
 public:
  explicit EncoderOn(const Executor& executor)
      : executor_(executor),
        tables_(executor.memory()),
        axes_(executor.memory()),
        lamp_(executor.memory()),
        errors_(executor.memory()) {}

  FieldSums add_up(DeviceSpan<const Complex> field) override {
    const Complex* const u = field.data();
    const Complex sums = executor_.reduce(
        "field_power", std::ssize(field), Complex{0, 0},
        [=] HOLOSUM_HD(int64_t i) { return Complex{intensity(u[i]), sqrtf(intensity(u[i]))}; }, AddPairs{});
    if (!std::isfinite(sums.re)) {
      throw InputError("the field is not finite in single precision: scale the sources' amplitudes down");
    }
    return {static_cast<double>(field.size()), sums.re, sums.im};
  }

  double clipped_overlap(DeviceSpan<const Complex> field, double rms) override {
    const Complex* const u = field.data();
    const float scale = per_full_scale(rms);
    return executor_.reduce(
        "encoded_power", std::ssize(field), 0.0F,
        [=] HOLOSUM_HD(int64_t i) { return sqrtf(intensity(u[i])) * clipped_magnitude(u[i], scale); }, std::plus{});
  }

  void encode(DeviceSpan<const Complex> field, double rms, const Modulation& modulation, const Calibration& calibration,
              int channel, DeviceFrame& frame, const Band& band) override {
    require_texels(field.size(), frame.shape());
    const Target target = aim(modulation, calibration, channel, frame, band);
    if (modulation.encoding == Encoding::kPhase) {
      write_phase(PhaseValue<false>{field.data(), per_full_scale(rms)}, target);
    } else if (modulation.encoding == Encoding::kDoublePhase) {
      write_phase(PhaseValue<true>{field.data(), per_full_scale(rms)}, target);
    } else {
      write_transmission(AmplitudeValue{field.data(), per_full_scale(rms)}, modulation.encoding, target, band);
    }
  }

  void draw_pattern(Pattern pattern, const Modulation& modulation, const Calibration& calibration, int channel,
                    DeviceFrame& frame, const Band& band) override {
    const Target target = aim(modulation, calibration, channel, frame, band);
    const PatternValue value{pattern, target.scale.cyclic, modulation.grid.width, modulation.grid.height};
    if (value.cyclic) {
      write_phase(value, target);
    } else {
      write_transmission(value, modulation.encoding, target, band);
    }
  }

  void decode(const DeviceFrame& frame, const Modulation& lensed, const Calibration& calibration, int channel,
              DeviceSpan<Complex> field, DigitalLens lens) override {
    require_texels(field.size(), frame.shape());
    Modulation modulation = lensed;
    if (lens == DigitalLens::kStays) modulation.lens.reset();
    const Target from = aim(modulation, calibration, channel, frame, {});
    float mean = 0;
    if (!from.scale.cyclic && modulation.channels[channel].blocks_zero_order()) {
      const int64_t total = executor_.reduce(
          "mean_transmission", std::ssize(field), int64_t{0},
          [=] HOLOSUM_HD(int64_t i) { return static_cast<int64_t>(from.scale.value(from.levels.get(i)) * 0x1p20F); },
          std::plus{});
      mean = static_cast<float>(total * 0x1p-20 / field.size());
    }
    Complex* const light = field.data();
    const Illumination beam = illumination(modulation, calibration);
    executor_.for_each("decode", from.overlay.width, from.overlay.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Site at = from.overlay.site(column, row);
      const float value = from.scale.value(from.levels.get(row * from.overlay.width + column), at.correction);
      const float added = at.deflection + at.bend;
      light[at.field_texel] =
          (from.scale.cyclic ? phasor(value - added) : phasor(-added) * (value - mean)) * beam.at(at.column, at.row);
    });
  }

  Illumination illumination(const Modulation& modulation, const Calibration& calibration) override {
    if (!calibration.beam) return modulation.illumination;
    tables_.drop_unused();
    return {.measured = tables_.on_device(calibration.beam, calibration.beam->amplitudes),
            .width = modulation.grid.width};
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  struct Target {
    Overlay overlay;
    GreyScale scale;
    Levels levels;
  };

  template <class Value>
  void write_phase(Value value, const Target& to) {
    executor_.for_each("encode_phase", to.overlay.width, to.overlay.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Site at = to.overlay.site(column, row);
      to.levels.set(row * to.overlay.width + column, to.scale.phase_grey(value(at), at.correction));
    });
  }

  template <class Value>
  void write_transmission(Value value, Encoding encoding, const Target& to, const Band& band) {
    const int64_t width = to.overlay.width, rows = to.overlay.rows;
    if (encoding == Encoding::kOffAxisAmplitude) {
      executor_.for_each("encode_amplitude", width, rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        to.levels.set(row * width + column, to.scale.transmission_grey(value(to.overlay.site(column, row))));
      });
      return;
    }
    errors_.resize((rows + 1) * width);
    float* const wanted = errors_.data() + width;
    executor_.for_each("encode_binary", width, rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      wanted[row * width + column] = value(to.overlay.site(column, row));
    });
    diffuse(to, band);
  }

  /// A converging lens lags by sqrt(f^2 + x^2 + y^2) - |f|.
  void tabulate_deflection(const Modulation& modulation, const Channel& channel, Overlay& overlay) {
    const Grid grid = modulation.grid;
    const double power = modulation.lens ? 1 / *modulation.lens : 0;
    const double scale = -modulation.lens.value_or(0) / channel.wavelength;
    const double carrier_x = channel.carrier[0], carrier_y = channel.carrier[1];
    axes_.resize(overlay.width + overlay.rows);
    SphereAxis* const axes = axes_.data();
    overlay.axes = axes;
    overlay.lens_scale = static_cast<float>(scale);
    const Overlay band = overlay;
    executor_.for_each("deflection_axes", std::ssize(axes_), [=] HOLOSUM_HD(int64_t i) {
      const bool across = i < grid.width;
      const double texels =
          across ? band.hologram_column(i) - grid.column(0) : grid.row(0) - band.hologram_row(i - grid.width);
      const double slope = texels * (across ? grid.pitch_x : grid.pitch_y) * power;
      axes[i] = sphere_axis(slope * slope, scale, texels * (across ? carrier_x : carrier_y));
    });
  }

  void tabulate_lamp(const Grid grid, const Triple& place, double wavelength, Overlay& overlay) {
    lamp_.resize(overlay.width + overlay.rows);
    SquaredReach* const lamp = lamp_.data();
    overlay.lamp = lamp;
    const Overlay band = overlay;
    const double x = place[0], y = place[1], z = place[2];
    executor_.for_each("lamp_axes", std::ssize(lamp_), [=] HOLOSUM_HD(int64_t i) {
      const double squared = i < grid.width ? square(grid.x(band.hologram_column(i)) - x) + square(z)
                                            : square(grid.y(band.hologram_row(i - grid.width)) - y);
      lamp[i] = squared_reach(squared / square(wavelength));
    });
  }

 private:
  static void require_texels(size_t texels, const FrameShape& shape) {
    if (std::cmp_not_equal(texels, shape.width * shape.height)) {
      throw std::invalid_argument("the field and the frame differ in size");
    }
  }

  Target aim(const Modulation& modulation, const Calibration& calibration, int channel, const DeviceFrame& frame,
             const Band& band) {
    const Grid& grid = modulation.grid;
    const FrameShape& shape = frame.shape();
    const ChannelCalibration& own = calibration.channels.at(channel);
    if (shape.width != grid.width || band.first_row + shape.height > grid.height || shape.bits != calibration.bits ||
        channel >= shape.channels || (own.correction && std::ssize(own.correction->levels) != grid.texels())) {
      throw std::invalid_argument("the frame, the calibration and the hologram do not match");
    }
    Target target{
        {grid.width, grid.height, band.first_row, shape.height, calibration.flip_x, calibration.flip_y},
        {modulates_phase(modulation.encoding), calibration.invert, shape.max_level(), static_cast<float>(own.two_pi)},
        frame.channel(channel)};
    target.scale.phase_levels = static_cast<float>(calibration.phase_levels);
    tables_.drop_unused();
    if (own.correction) aim_correction(own, target);
    if (own.response) {
      target.scale.steps = static_cast<int>(own.response->grey.size());
      target.scale.greys = tables_.on_device(own.response, own.response->grey);
      target.scale.values = tables_.on_device(own.response, own.response->value);
    }
    const Channel& light = modulation.channels.at(channel);
    if (modulation.lens || light.carrier != Pair{}) tabulate_deflection(modulation, light, target.overlay);
    if (modulation.reference) tabulate_lamp(grid, *modulation.reference, light.wavelength, target.overlay);
    return target;
  }

  void aim_correction(const ChannelCalibration& own, Target& target) {
    target.overlay.correction = tables_.on_device(own.correction, own.correction->levels);
    const double two_pi = own.correction->two_pi;
    const auto turns = static_cast<float>(1 / two_pi);
    if (!target.scale.cyclic) {
      target.overlay.bend_per_level = turns;
      return;
    }
    target.scale.correction_turns = own.response && own.response->falls ? -turns : turns;
    if (own.response || target.scale.phase_levels > 0) return;
    if (two_pi == own.two_pi && two_pi == std::floor(two_pi) && two_pi <= target.scale.max_level + 1) {
      target.scale.correction_period = static_cast<int>(two_pi);
    }
  }

  void diffuse(const Target& to, const Band& band) {
    const int64_t width = to.overlay.width, rows = to.overlay.rows;
    const size_t row_bytes = width * sizeof(float);
    const bool banded = rows < to.overlay.height;
    if (banded && std::ssize(band.carry) != width) throw std::invalid_argument("a binary band needs its carry");
    Memory& memory = executor_.memory();
    if (band.first_row == 0) {
      memory.fill(errors_.data(), std::byte{0}, row_bytes);
    } else {
      memory.copy(errors_.data(), band.carry.data(), row_bytes);
    }
    Diffuser{}(executor_, Diffusion{errors_.data(), width, rows, to.scale, to.levels});
    if (banded) memory.copy(band.carry.data(), errors_.data() + rows * width, row_bytes);
  }

  Executor executor_;
  TableCache tables_;
  Buffer<SphereAxis> axes_;
  Buffer<SquaredReach> lamp_;
  Buffer<float> errors_;
};

}  // namespace holosum
