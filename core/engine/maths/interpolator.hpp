#pragma once

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

/// The frequency, in cycles per tile, up to which the interpolator holds a tone, and its error. In the last fifth of a
/// cycle that rises to 2e-4, which only a source on its cell's very rim meets, and which the planner's margin covers.
inline constexpr double kMostCycles = 11;
inline constexpr double kToneError = 1.7e-4;

// A tone of B cycles per tile, under an edge of the band limit that is L wide, leaves an error whose energy is
//
//   L (kEdgeError (T / L / (kEdgeCycles - B))^kEdgePower)^2        for tiles of length T, at their worst alignment.
//
// The edge's curvature jumps by 6 / L^2 at both its ends, so its spectrum falls as 6 / (L^2 (2 pi f)^3). The nodes lose
// what lies past about 13.5 cycles, and that integrates to L (0.0153 (T / L / (13.5 - B))^2.5)^2. The loss sets in
// gradually, so the two constants are fitted to the interpolator itself, for B from kFewestCycles up. It is a fit and
// no bound: at the worst alignment the loss is up to 35% more, while most sources meet a better one.
inline constexpr double kEdgeError = 1.45e-2, kEdgeCycles = 13.5, kEdgePower = 2.35, kFewestCycles = 5.5;

/// Where an envelope's nodes lie, and the weights that carry their values to any point of the tile.
struct Interpolator {
  static constexpr int kTerms = 64;

  float nodes[kNodes];  ///< Node i + 8 mirrors node i, for i in [0, 8) and [16, 24).
  /// How much the light at each node adds to the error, as a share of the whole. It rises toward the rim.
  float exposure[kNodes];

  /// Gauss's rule for a mean by `exposure`: weights at 0 and at +-at.
  struct Probe {
    float at, middle, side;
  } probe;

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
