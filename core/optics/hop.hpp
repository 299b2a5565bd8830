// The geometry of one step of the angular spectrum: from a window of texels to another in a parallel plane.
#pragma once

#include <array>

#include "core/optics/propagator.hpp"

namespace holosum {

/// Along one axis, in texels, counted the way that columns or rows are.
struct HopAxis {
  int64_t from, to;  ///< The two windows' lengths.
  double offset;     ///< Where the second one starts, from the start of the first.
  double pitch;
  double passband;  ///< Cycles per texel.
};

struct Hop {
  std::array<HopAxis, 2> axes;
  double wavelength, distance;
};

/// The size of the periodic array in which a hop is computed.
struct Period {
  int64_t width = 1, height = 1;

  [[nodiscard]] HOLOSUM_HD int64_t texels() const { return width * height; }
  bool operator==(const Period&) const = default;
};

enum class Direction { kForward, kInverse };

/// Lengths of small prime factors transform quickly. There are few of them, so that moving the focus finds its plan.
int64_t fast_length(int64_t at_least);

Hop hop_between(const Beam& beam, const Grid& to, double distance);

/// How far the steepest light of a beam moves sideways over a distance, in texels. It may be infinite.
Pair lateral_travel(const Beam& beam, double distance);

/// Grows `period` until no light that should reach the second window is lost, and none wraps round into it: by the
/// travel, and at most to the sum of the windows. Either window fits with a texel more on each side.
/// Its sides are multiples of `grain`. Throws InputError if that is too large to transform.
void fit_period(const Hop& hop, Period& period, int grain = 1);

/// The texels of the pupil's plane that lie in the pupil's square and that the beam can reach.
/// Throws InputError if there are none.
Grid pupil_window(const Beam& beam, const Pupil& pupil);

}  // namespace holosum
