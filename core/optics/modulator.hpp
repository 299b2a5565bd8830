// The one model of the light: from a frame's grey levels to the field that leaves the relay, and its adjoint.
//
//     levels -> response -> crosstalk -> beam (wavefront exp(i phase) + zero order) -> pixels' shape, iris and relay
//
// The field lies on the hologram's grid, and is seen along the carrier, or against the lamp's wave.
#pragma once

#include "core/optics/propagator.hpp"
#include "core/optics/setup.hpp"

namespace holosum {

/// A digital lens only images the scene elsewhere, so a solver takes it out again, after the iris.
enum class DigitalLens { kStays, kTakenOut };

/// It keeps its allocations. Every span is in the back end's memory.
class Modulator {
 public:
  virtual ~Modulator() = default;

  /// For a setup of one channel. It copies that.
  virtual void set(const Setup& setup, DigitalLens lens) = 0;

  /// Of the field. Its passband is what remains for the caller to filter: a propagation does that at no cost.
  [[nodiscard]] virtual Beam beam() const = 0;
  /// The amplitude of the light that falls on each of the hologram's texels.
  virtual void illuminate(DeviceSpan<float> amplitudes) = 0;

  /// An amplitude frame's mean is taken out whole if the iris blocks it, which waits for the device.
  virtual void light(Levels frame, DeviceSpan<Complex> field) = 0;

  /// From dL/d(re) + i dL/d(im) at the light of this frame. Of a phase frame it writes, or adds, the derivative by each
  /// texel's phase in radians. Of an amplitude frame it is a Complex for each, by the field that the frame encodes.
  /// Where there are only two levels, it is by each texel's state, which is -1 at the first and 1 at the second.
  virtual void pull_back(Levels frame, const Complex* at_light, float* gradient, bool add) = 0;
};

}  // namespace holosum
