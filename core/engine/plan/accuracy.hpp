#pragma once

#include <optional>

#include "core/engine/plan/partition.hpp"

namespace holosum::engine {

/// The square of the depth that a layer's chirp along `axis` is drawn for. It stands in for the source's depth and for
/// its offset along the other axis, so it takes the middle of that offset's range.
double chirp_depth2(const Swarm& swarm, const Space& space, const Scheme& scheme, const Layer& layer, int axis);

/// The depth from which a layer's front and back differ equally in curvature.
inline double middle_depth(const Layer& layer) { return 2 / (1 / layer.front + 1 / layer.back); }

/// Which schemes hold a tolerance for a swarm. Each bound is on the error of one source at the worst place, relative
/// to that source's own field, so it holds for any arrangement of the swarm's sources. Only the edges of shadows are
/// weighed against the light of all the sources, since a source may be hidden but for a fringe.
class Accuracy {
 public:
  Accuracy(const Swarm& swarm, const Space& space, double tolerance, double rounding, Use use);

  [[nodiscard]] bool holds_patches() const;

  /// In texels. Past this, the band limit's edge leaves too little of the nodes' bandwidth to be worth trying.
  [[nodiscard]] double largest_tile(int axis) const { return largest_[axis]; }

  /// The envelope scheme with the fewest cells for these tiles, if there is any.
  [[nodiscard]] std::optional<Scheme> coarsest_cells(const std::array<Tiling, 2>& tiling) const;

 private:
  struct Trial;

  [[nodiscard]] bool has_edges(int axis) const { return one_edge_[axis] > 0 || shadows_ > 0; }
  /// Per texel of a tile, to keep the edges' error to `error`. `far_edge` is a second edge's share of the first's
  /// energy.
  [[nodiscard]] double cycles_lost(int axis, double error, double far_edge) const;
  [[nodiscard]] std::optional<Trial> spend_cycles(const std::array<Tiling, 2>& tiling,
                                                  const std::array<double, 2>& cycles) const;
  [[nodiscard]] double separation_error(const Trial& trial) const;
  [[nodiscard]] Scheme widened(const Trial& trial, const std::array<double, 2>& cycles, double most_cycles) const;

  const Swarm& swarm_;
  const Space& space_;
  double patch_budget_, envelope_budget_;  ///< The error left after rounding and interpolation. 0 if none is.
  // An edge's width over the least length that a source lights, if one edge of its footprint is on the grid, and if
  // both are. 0 where that cannot happen.
  std::array<double, 2> one_edge_{}, two_edges_{};
  double shadows_ = 0;  ///< The same for the edges of shadows, which are a view wide, over all the sources.
  std::array<double, 2> largest_{};
  double rim_factor_ = 1;  ///< For sources that may light only a tile's rim.
};

}  // namespace holosum::engine
