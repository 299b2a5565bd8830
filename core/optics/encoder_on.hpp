// Field -> Frame, on either executor.
#pragma once

#include <functional>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/optics/encoder.hpp"
#include "core/optics/error_diffusion.hpp"
#include "core/optics/frame_tables.hpp"

namespace holosum {

/// A Complex serves as a pair of sums.
struct AddPairs {
  HOLOSUM_HD Complex operator()(Complex a, Complex b) const { return a + b; }
};

/// `Diffuser` is the back end's error diffusion, called as diffuser(executor, Diffusion).
template <class Executor, class Diffuser>
class EncoderOn final : public Encoder {
 public:
  explicit EncoderOn(const Executor& executor) : executor_(executor) {}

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
    const FrameView target = aim(modulation, calibration, channel, frame, band);
    if (modulation.encoding == Encoding::kPhase) {
      write_phase(PhaseValue<false>{field.data(), per_full_scale(rms)}, target);
    } else if (const Pairing lines = calibration.channels[channel].pairing;
               modulation.encoding == Encoding::kDoublePhase && lines.axis >= 0) {
      write_phase(LinedValue{field.data(), per_full_scale(rms), lines}, target);
    } else if (modulation.encoding == Encoding::kDoublePhase) {
      write_phase(PhaseValue<true>{field.data(), per_full_scale(rms), lines.swapped}, target);
    } else {
      write_transmission(AmplitudeValue{field.data(), per_full_scale(rms)}, modulation.encoding, target, band);
    }
  }

  void draw_pattern(Pattern pattern, const Modulation& modulation, const Calibration& calibration, int channel,
                    DeviceFrame& frame, const Band& band) override {
    const FrameView target = aim(modulation, calibration, channel, frame, band);
    const PatternValue value{pattern, target.scale.cyclic, modulation.grid.width, modulation.grid.height};
    if (value.cyclic) {
      write_phase(value, target);
    } else {
      write_transmission(value, modulation.encoding, target, band);
    }
  }

  void read_phases(Levels frame, const Modulation& modulation, const Calibration& calibration,
                   DeviceSpan<float> radians) override {
    FrameView from = tables_.view(modulation, calibration, 0, {0, modulation.grid.height});
    from.levels = frame;
    executor_.for_each(
        "read phases", from.overlay.width, from.overlay.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
          const Site at = from.overlay.site(column, row);
          const float turns = from.scale.value(from.levels.get(row * from.overlay.width + column), at.correction);
          radians[at.field_texel] = static_cast<float>(kTwoPi) * argument_turns(phasor(turns - at.deflection));
        });
  }

  uint64_t checksum(DeviceSpan<const std::byte> bytes) override {
    constexpr int64_t kMostTaken = 1 << 16;
    const int64_t step = std::ssize(bytes) / kMostTaken | 1;
    const auto of_byte = [=] HOLOSUM_HD(int64_t i) { return random_bits(static_cast<uint64_t>(bytes[i * step]), i); };
    return executor_.reduce("checksum", std::ssize(bytes) / step, uint64_t{0}, of_byte, std::plus{});
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  template <class Value>
  void write_phase(Value value, const FrameView& to) {
    executor_.for_each("encode_phase", to.overlay.width, to.overlay.rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Site at = to.overlay.site(column, row);
      to.levels.set(row * to.overlay.width + column, to.scale.phase_grey(value(at), at.correction));
    });
  }

  template <class Value>
  void write_transmission(Value value, Encoding encoding, const FrameView& to, const Band& band) {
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

 private:
  static void require_texels(size_t texels, const FrameShape& shape) {
    if (std::cmp_not_equal(texels, shape.width * shape.height)) {
      throw std::invalid_argument("the field and the frame differ in size");
    }
  }

  FrameView aim(const Modulation& modulation, const Calibration& calibration, int channel, const DeviceFrame& frame,
                const Band& band) {
    const FrameShape& shape = frame.shape();
    if (shape.width != modulation.grid.width || band.first_row + shape.height > modulation.grid.height ||
        shape.bits != calibration.bits || channel >= shape.channels) {
      throw std::invalid_argument("the frame, the calibration and the hologram do not match");
    }
    FrameView view = tables_.view(modulation, calibration, channel, {band.first_row, shape.height});
    view.levels = frame.channel(channel);
    return view;
  }

  void diffuse(const FrameView& to, const Band& band) {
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
  FrameTables<Executor> tables_{executor_};
  Buffer<float> errors_{executor_.memory()};
};

}  // namespace holosum
