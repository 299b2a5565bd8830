// How much of its light each source sends in each direction. With u and v the place of a ray's direction on a lattice
// of views, and b(u) = q^2 (3 - 2 q) for q = max(0, 1 - |u|), a source's term is multiplied by
//
//   V(u, v) = the sum over g and h of  m_gh b(u - g) b(v - h).
//
// Beyond the outermost views it stays as it is there.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/portable.hpp"

namespace holosum {

inline constexpr int kMostViews = 31;

/// A square lattice of directions, evenly spaced in dx/dz and dy/dz. Row 0 is the one that rises most.
struct ViewLattice {
  int count = 1;                   ///< Along each axis.
  std::array<float, 2> spacing{};  ///< Between neighbours, as a tangent.

  [[nodiscard]] HOLOSUM_HD int nodes() const { return count * count; }
  [[nodiscard]] HOLOSUM_HD float middle() const { return 0.5F * static_cast<float>(count - 1); }
  /// dx/dz of a column of views, or dy/dz of a row.
  [[nodiscard]] HOLOSUM_HD float tangent(int axis, int node) const {
    return (axis == 0 ? node - middle() : middle() - node) * spacing[axis];
  }
  /// The other way round.
  [[nodiscard]] HOLOSUM_HD float place(int axis, float tangent) const {
    return middle() + (axis == 0 ? tangent : -tangent) / spacing[axis];
  }
  bool operator==(const ViewLattice&) const = default;
};

/// What the planner needs to know of some sources' weights. The defaults are the worst that weights of 0 and 1 can do.
struct Roughness {
  /// The squared steps between neighbouring weights, over the light, both as they fall on the hologram. One shadow's
  /// edge in a lit stretch of n views is 1 / n.
  double edges = 3;
  double share = 1;  ///< Of the sources: those that have weights.
  bool operator==(const Roughness&) const = default;
};

/// Its arrays are in the back end's memory. With no `entries`, every source is seen from everywhere.
struct Visibility {
  static constexpr uint32_t kClear = ~uint32_t{0};
  static constexpr uint8_t kFull = 255;

  ViewLattice views;
  const uint32_t* entries = nullptr;  ///< For each source: its place among the weights, or kClear.
  const uint8_t* weights = nullptr;   ///< [entry][row][column], where kFull stands for m = 1. There is one at least.
  int64_t entry_count = 0;
  Roughness roughness;

  [[nodiscard]] HOLOSUM_HD bool veils(int64_t source) const { return entries != nullptr && entries[source] != kClear; }
  [[nodiscard]] HOLOSUM_HD const uint8_t* weights_of(int64_t source) const {
    return weights + size_t{entries[source]} * views.nodes();
  }
  /// For the sources from `first` on.
  [[nodiscard]] Visibility from(size_t first) const {
    return {views, entries != nullptr ? entries + first : nullptr, weights, entry_count, roughness};
  }
  bool operator==(const Visibility&) const = default;
};

}  // namespace holosum
