// Field -> Frame.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/base/complex.hpp"
#include "core/data/frame.hpp"
#include "core/optics/calibration.hpp"
#include "core/optics/modulation.hpp"

namespace holosum {

/// How strong one channel's field is.
struct FieldStrength {
  double rms = 0;
  double laser_power = 0;  ///< The intensity that must light the frame for it to give back the field at full scale.
};

/// What a strength follows from. Those of a hologram's bands add up.
struct FieldSums {
  double texels = 0;
  double power = 0;    ///< Of |U|^2.
  double overlap = 0;  ///< Of |U| m, for the magnitude m that a texel gets: 1 in a phase frame, else |U| / A up to 1.

  FieldSums operator+(const FieldSums& other) const {
    return {texels + other.texels, power + other.power, overlap + other.overlap};
  }
  [[nodiscard]] double rms() const { return std::sqrt(power / texels); }
  [[nodiscard]] FieldStrength strength(Encoding encoding) const;
};

/// Relative laser powers, the largest being 1. A dark frame has none.
std::vector<double> laser_weights(std::span<const FieldStrength> channels);

/// Where a frame that is only a band of rows lies in the whole one. Its field is summed on band_grid().
struct Band {
  int64_t first_row = 0;
  /// Binary amplitude only: one channel's diffused error, a value per column. It is read unless first_row is 0, and
  /// left ready for the next band.
  DeviceSpan<float> carry;
};

/// Every span is in the back end's memory. Only the calls that return a value wait for the device.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// Of one channel, or a band of it, with the overlap of a phase frame. Throws InputError if they are not finite.
  virtual FieldSums add_up(DeviceSpan<const Complex> field) = 0;
  /// The overlap of the other encodings, which depends on the whole channel's rms.
  virtual double clipped_overlap(DeviceSpan<const Complex> field, double rms) = 0;
  /// Of the channel that these bands make up.
  FieldStrength measure(std::span<const DeviceSpan<const Complex>> bands, Encoding encoding);
  FieldStrength measure(DeviceSpan<const Complex> field, Encoding encoding) {
    return measure(std::span(&field, 1), encoding);
  }

  /// Fills one channel of `frame`, which already has its shape: frame_shape(), or fewer rows for a band.
  virtual void encode(DeviceSpan<const Complex> field, double rms, const Modulation& modulation,
                      const Calibration& calibration, int channel, DeviceFrame& frame, const Band& band = {}) = 0;

  /// As encode(), with a test pattern in place of a field.
  virtual void draw_pattern(Pattern pattern, const Modulation& modulation, const Calibration& calibration, int channel,
                            DeviceFrame& frame, const Band& band = {}) = 0;

  /// The phases that a whole frame of one channel was meant to show, without the carrier, the lens and the lamp.
  virtual void read_phases(Levels frame, const Modulation& modulation, const Calibration& calibration,
                           DeviceSpan<float> radians) = 0;

  /// Of an even pick of a frame's or a field's bytes: enough to know it again.
  virtual uint64_t checksum(DeviceSpan<const std::byte> bytes) = 0;
};

}  // namespace holosum
