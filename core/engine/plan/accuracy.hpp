#pragma once

#include <optional>

#include "core/engine/maths/interpolator.hpp"
#include "core/engine/plan/partition.hpp"

namespace holosum::engine {

/// Which schemes hold a tolerance for a swarm. Each bound is on the error of one source at the worst place, relative
/// to that source's own field, so it holds for any arrangement of the swarm's sources. Only the edges of shadows are
/// weighed against the light of all the sources, since a source may be hidden but for a fringe.
class Accuracy {
 public:
  Accuracy(const Swarm& swarm, const Space& space, double tolerance, double rounding, Use use);

  [[nodiscard]] bool holds_patches() const;

  /// In texels. Past this, the band limit's edge leaves too little of the nodes' bandwidth to be worth trying.
  [[nodiscard]] double largest_tile(int axis) const { return largest_[axis]; }

  /// The envelope scheme with the fewest pencils for these tiles, if there is any. `grain` is the share of a pencil's
  /// spread that is lost to the height of a cell, and again to the depth of a layer.
  [[nodiscard]] std::optional<Scheme> widest_pencils(const std::array<Tiling, 2>& tiling, double grain) const;

 private:
  struct Sight;
  struct Separation;

  [[nodiscard]] bool has_edges(int axis) const { return lost_[axis] > 0; }
  [[nodiscard]] Sight sight_of(const std::array<Tiling, 2>& tiling) const;
  [[nodiscard]] Separation separation_of(const Sight& sight) const;
  /// With `share` of the budget left to the separation. Says in `pinched` whether more would have helped.
  [[nodiscard]] std::optional<Scheme> spend(const Sight& sight, const Separation& separation, double share,
                                            double grain, bool& pinched) const;

  const Swarm& swarm_;
  const Space& space_;
  int design_;
  double patch_budget_, envelope_budget_;  ///< The error left after rounding and interpolation. 0 if none is.
  std::array<double, 2> lost_{};           ///< The cycles per texel of a tile that edges cost, given all that budget.
  std::array<double, 2> least_lit_{};      ///< The shortest stretch that a source lights.
  std::array<double, 2> largest_{};
  double rim_factor_ = 1;  ///< For sources that may light only a tile's rim.
};

}  // namespace holosum::engine
