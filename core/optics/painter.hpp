// Pictures for a screen.
#pragma once

#include <optional>
#include <span>

#include "core/base/complex.hpp"
#include "core/data/colour.hpp"
#include "core/data/frame.hpp"
#include "core/engine/geometry.hpp"

namespace holosum {

enum class FieldPicture {
  kPhase,      ///< In a cyclic colour map.
  kMagnitude,  ///< Grey, white at 2.5 rms.
  kSpectrum,   ///< Logarithmic, zero frequency in the middle, +y up.
};

/// Every span is in the back end's memory. Only the calls that return a value wait for the device.
class Painter {
 public:
  virtual ~Painter() = default;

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
};

}  // namespace holosum
