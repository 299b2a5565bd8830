#pragma once

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

/// The frequency, in cycles per tile, up to which the interpolator holds a tone, and its error there.
inline constexpr double kMostCycles = 11;
inline constexpr double kToneError = 1.7e-4;

/// Where an envelope's nodes lie, and the weights that carry their values to any point of the tile.
struct Interpolator {
  static constexpr int kTerms = 64;

  float nodes[kNodes];              ///< Node i + 8 mirrors node i, for i in [0, 8) and [16, 24).
  float chebyshev[kTerms][kNodes];  ///< Each node's weight, as a series in t.

  [[nodiscard]] HOLOSUM_HD float weight(int node, float t) const {
    float next = 0;
    float after = 0;
    for (int k = kTerms - 1; k > 0; --k) {  // Clenshaw's recurrence.
      const float current = chebyshev[k][node] + 2 * t * next - after;
      after = next;
      next = current;
    }
    return chebyshev[0][node] + t * next - after;
  }
};

const Interpolator& interpolator();

}  // namespace holosum::engine
