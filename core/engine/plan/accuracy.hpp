#pragma once

#include <optional>

#include "core/engine/maths/interpolator.hpp"
#include "core/engine/plan/partition.hpp"

namespace holosum::engine {

/// Which schemes hold a tolerance for a swarm. Each bound is on the error of one source at the worst place, relative
/// to that source's own field, so it holds for any arrangement of the swarm's sources. There are two exceptions. The
/// edges of shadows are weighed against the light of all the sources, since a source may be hidden but for a fringe.
/// And the errors in maths/truncation.hpp are means over a pencil's width, which each run checks.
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
  struct Trial;

  [[nodiscard]] Sight sight_of(const std::array<Tiling, 2>& tiling) const;
  [[nodiscard]] Separation separation_of(const Sight& sight) const;
  [[nodiscard]] std::optional<Trial> first_guess(const Sight& sight, const Separation& separation, double grain) const;
  /// Narrows the pencils until they hold the budget. Returns false if none do.
  bool narrow(Trial& trial, const Sight& sight, const Separation& separation) const;
  [[nodiscard]] double widening(const Trial& trial, const Sight& sight) const;

  const Swarm& swarm_;
  const Space& space_;
  int design_;
  double rounding_;
  double patch_budget_, envelope_budget_;  ///< The error left after rounding and interpolation. 0 if none is.
  std::array<double, 2> exposure_{};       ///< An edge's width, over the least length that a source lights.
  std::array<double, 2> fringe_{};  ///< The least edge widths that a source lights, if it may light only a fringe.
  Allowance shadows_{};
  std::array<double, 2> lost_{};       ///< The cycles per texel of a tile that all edges cost, given all that budget.
  std::array<double, 2> least_lit_{};  ///< The shortest stretch that a source lights.
  std::array<double, 2> largest_{};
  double rim_factor_ = 1;  ///< For sources that may light only a tile's rim.
};

}  // namespace holosum::engine
