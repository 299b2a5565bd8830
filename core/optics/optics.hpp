// Field -> Frame, and the steps from a Field or a Frame to an Image.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/complex.hpp"
#include "core/optics/calibration.hpp"
#include "core/optics/colour.hpp"
#include "core/optics/frame.hpp"
#include "core/optics/modulation.hpp"

namespace holosum {

class CpuExecutor;

/// How strong one channel's field is.
struct FieldStrength {
  double rms = 0;
  double laser_power = 0;  ///< The intensity that must light the frame for it to give back the field at full scale.
};

/// Relative laser powers, the largest being 1.
std::vector<double> laser_weights(std::span<const FieldStrength> channels);

/// Where a frame that is only a band of rows lies in the whole one. Its field is summed on band_grid().
struct Band {
  int64_t first_row = 0;
  /// Binary amplitude only: one channel's diffused error, a value per column. It is read unless first_row is 0, and
  /// left ready for the next band.
  DeviceSpan<float> carry;
};

/// Light of one wavelength as it leaves z = 0.
struct Beam {
  Grid grid;
  double wavelength = 532e-9;
  Pair passband{0.5, 0.5};  ///< Higher frequencies, in cycles per texel, are filtered out.
};

struct Pupil {
  double diameter = 4e-3;
  Triple centre{};
  bool operator==(const Pupil&) const = default;
};

/// Ways to look at a beam. Each image has `oversample` times the grid's width and height, and its sample
/// (i * oversample, j * oversample) is texel (i, j).
struct Views {
  std::vector<double> focus;  ///< The z of each image's plane: negative is behind the hologram.
  int64_t oversample = 1;
  std::optional<Pupil> pupil;  ///< Only the light that passes it is seen.
  bool operator==(const Views&) const = default;
};

/// image = keep * image + gain * intensity. With a `keep` of 0, the image may be uninitialised.
struct Blend {
  float keep = 0, gain = 1;
};

enum class FieldPicture {
  kPhase,      ///< In a cyclic colour map.
  kMagnitude,  ///< Grey, white at 2.5 rms.
  kSpectrum,   ///< Logarithmic, zero frequency in the middle, +y up.
};

/// Every span is in the back end's memory. Only the calls that return a value wait for the device.
class Optics {
 public:
  virtual ~Optics() = default;

  /// `field` is one channel, or a sample of its texels.
  virtual FieldStrength measure(DeviceSpan<const Complex> field, Encoding encoding) = 0;

  /// Fills one channel of `frame`, which already has its shape: frame_shape(), or fewer rows for a band.
  virtual void encode(DeviceSpan<const Complex> field, double rms, const Modulation& modulation,
                      const Calibration& calibration, int channel, DeviceFrame& frame, const Band& band = {}) = 0;

  /// As encode(), with a test pattern in place of a field.
  virtual void draw_pattern(Pattern pattern, const Modulation& modulation, const Calibration& calibration, int channel,
                            DeviceFrame& frame, const Band& band = {}) = 0;

  /// The light that leaves one channel of a whole frame under unit illumination, with the calibration, the carrier
  /// and an amplitude frame's mean taken out. The lens stays.
  virtual void decode(const DeviceFrame& frame, const Modulation& modulation, const Calibration& calibration,
                      int channel, DeviceSpan<Complex> field) = 0;

  /// The intensity in each plane of focus, from one spectrum of the field. Throws Cancelled between planes.
  virtual void reconstruct(DeviceSpan<const Complex> field, const Beam& beam, const Views& views,
                           std::span<const DeviceSpan<float>> images, Blend blend = {},
                           const std::stop_token& stop = {}) = 0;

  /// Adds to `to`, on `to_grid`, the beam's field in the plane `distance` further along +z. The pitches are equal.
  virtual void propagate(DeviceSpan<const Complex> field, const Beam& beam, double distance, const Grid& to_grid,
                         DeviceSpan<Complex> to) = 0;

  /// The sources with |z| < near_depth as seen from the plane z = stand_off; the others are switched off.
  virtual void select_near(DeviceSpan<const Source> sources, double near_depth, double stand_off,
                           DeviceSpan<Source> selected) = 0;

  /// The intensity that a well-exposed picture shows as white. `intensity` holds an image per wavelength.
  virtual double expose(DeviceSpan<const float> intensity, std::span<const double> wavelengths) = 0;
  /// Each image in its wavelength's colour, added up.
  virtual void paint_intensity(DeviceSpan<const float> intensity, std::span<const double> wavelengths, double white,
                               DeviceSpan<Rgba> picture) = 0;
  /// One channel as grey or, with none given, the first three as red, green and blue. The top level is 255.
  virtual void paint_frame(const DeviceFrame& frame, std::optional<int> channel, DeviceSpan<Rgba> picture) = 0;
  /// One channel, at the grid's size. The phase needs no `rms`.
  virtual void paint_field(DeviceSpan<const Complex> field, const Grid& grid, FieldPicture kind, double rms,
                           DeviceSpan<Rgba> picture) = 0;

  /// Frees the Fourier transforms' plans and workspace. They come back when they are next needed.
  virtual void release_workspace() = 0;
};

std::unique_ptr<Optics> make_cpu_optics(const CpuExecutor& executor);

}  // namespace holosum
