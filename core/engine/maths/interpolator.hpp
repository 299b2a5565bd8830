#pragma once

#include <array>

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {

/// An interpolator trades the frequencies that it holds against its error.
struct Design {
  /// It holds a tone of up to this many cycles per tile with this error. In the last fifth of a cycle the error rises
  /// by up to a fifth, which only a source at its pencil's very rim meets, and which the planner's margin covers.
  double most_cycles, tone_error;
  double edge_cycles;  ///< See below.

  // What its weights are fitted to: a flat spectrum, and a faint, wider one for the band limit's edge.
  double flat_cycles, spill_cycles, spill_power;
  double outermost;  ///< The node nearest to the rim.
  double crowding;   ///< 1 spaces the nodes evenly, and 0 crowds them at the rim like Chebyshev's.
  double ridge;      ///< Keeps the weights small, so that they do not amplify rounding.
};

inline constexpr std::array kDesigns = {Design{10, 2e-5, 12.55, 10.28, 14.5, 1e-7, 1, 0.931, 1e-8},
                                        Design{11, 1.7e-4, 13.5, 11.25, 14, 1e-5, 0.995, 0.98, 1e-7},
                                        Design{12, 4.3e-4, 13.3, 12.084, 14.5, 1e-4, 1, 0.961, 1.9e-6},
                                        Design{13, 1.9e-3, 13.5, 13.065, 14.5, 1e-4, 0.9935, 0.9817, 1e-9}};

/// The widest one whose error, along both axes, is about a third of the tolerance or less.
inline int design_for(double tolerance) {
  int index = 0;
  while (index + 1 < std::ssize(kDesigns) && 4 * kDesigns[index + 1].tone_error <= tolerance) ++index;
  return index;
}

// A tone of B cycles per tile, under an edge of the band limit that is L wide, leaves an error whose energy is
//
//   L (kEdgeError (T / L / (edge_cycles - B))^kEdgePower)^2        for tiles of length T, at their worst alignment.
//
// The edge's curvature jumps by 6 / L^2 at both its ends, so its spectrum falls as 6 / (L^2 (2 pi f)^3). The nodes lose
// what lies past about 13.5 cycles, and that integrates to L (0.0153 (T / L / (13.5 - B))^2.5)^2. The loss sets in
// gradually, so the constants are fitted to the interpolator itself, at the tolerances of each design. It is a fit and
// no bound: at the worst alignment the loss is up to 35% more, while most sources meet a better one.
inline constexpr double kEdgeError = 1.45e-2, kEdgePower = 2.35;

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

/// One for each design.
const std::array<Interpolator, kDesigns.size()>& interpolators();

}  // namespace holosum::engine
