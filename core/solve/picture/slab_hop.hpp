// Light from the hologram to the samples of a slab, and back.
#pragma once

#include "core/optics/modulation.hpp"
#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// One of the slabs, among those that a frame's light goes to or comes back from.
struct Turn {
  bool first = true, last = true;
};

/// Light that leaves the modulator at x, where its phase rises by v turns in a metre, meets a plane at
/// `keep` x + `throws` v.
struct Rays {
  double keep, throws;
};

/// From the modulator's light to the samples in the middle of a slab, in one geometry.
class SlabHop {
 public:
  virtual ~SlabHop() = default;

  /// Of the modulator's light: what can reach a picture at this distance, and what one source sends out through the
  /// iris.
  virtual std::pair<Beam, Beam> beams(const Beam& modulator, const Modulation& modulation, double distance) = 0;
  /// After beams(). The window lies over `part` of their grid. With `shares`, the turns of a frame follow one another,
  /// and may share what does not depend on the slab.
  virtual void plan(std::span<const Slab> slabs, const Grid& part, const SlabWindow& window, bool shares) = 0;
  [[nodiscard]] virtual Rays rays(double z) const = 0;
  /// About what either way reads and writes.
  [[nodiscard]] virtual double bytes() const = 0;
  virtual void forward(const Complex* light, double z, BriefComplex* samples, Turn turn) = 0;
  /// The adjoint of forward() for a picture's beam of this passband. After the last turn, `light` is the sum of all.
  virtual void back(const BriefComplex* samples, double z, Pair passband, Complex* light, Turn turn) = 0;
};

}  // namespace holosum::picture
