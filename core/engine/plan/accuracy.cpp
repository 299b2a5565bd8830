#include "core/engine/plan/accuracy.hpp"

#include "core/engine/maths/interpolator.hpp"

namespace holosum::engine {
namespace {

// An error that is measured at 1,000 texels scatters by under 3%, since a few texels at the tiles' rims hold much of
// it. The margin is three times that.
constexpr double kMargin = 0.92;

// A coefficient takes about six operations in float, each wrong by up to 2^-24, and they add in quadrature.
constexpr double kFloat = 1.5e-7;

// The rms of n random rounding errors scatters by 1 / (2 sqrt(n)). At 256 texels that is the 3% that kMargin allows
// for.
constexpr int64_t kFewestTexels = 256;

// Rounded operands, whose errors add in quadrature. An envelope has X, Y and its nodes, then the weights along x, the
// columns, and the weights along y. Its adjoint has no X, but rounds its input after each of the two chirps. A patch
// has two, counted twice because each has only 32 values, of which a source may light a few.
constexpr int kForwardRoundings = 6, kAdjointRoundings = 7, kPatchRoundings = 4;

constexpr int kMostLayers = 512;  // Beyond this, direct is faster.

// Root mean squares over the tile, for t and s uniform in [-1, 1], rounded up. The mean of t^n is 1 / (n + 1).
constexpr double kRmsLinear = 0.58;   // t:              sqrt(1/3)
constexpr double kRmsSquare = 0.45;   // t^2:            sqrt(1/5)
constexpr double kRmsSkew = 0.18;     // t (s^2 - 1/3):  sqrt(1/3 (1/5 - 1/9))
constexpr double kRmsQuartic = 0.95;  // (t^2 + s^2)^2:  sqrt(2/9 + 8/21 + 6/25)

// A source that lights only a tile's rim meets an error in t^2 at its peak, which is 1 / kRmsSquare of its rms.
constexpr double kRimFactor = 2.2;

// A footprint is flat over 1.6 of its reach, so a tile of 1.5 cannot meet both its edges. The kernels rely on that.
constexpr double kOneEdgeATile = 1.5;

// Of an axis's spare cycles, those that go to depth. With a share d, the number of cells goes as 1 / (d (1 - d)^2),
// which is least at a third. A little more makes up for rounding the number of layers up.
constexpr double kDepthShare = 0.36;

// The cycles that an edge costs go as exposure^(1 / kEdgePower) / L. Its width L grows as the depth, and the exposure
// at most as the root of that, which leaves the depth to the power of 0.5 / 2.35 - 1.
constexpr double kReliefPower = -0.78;

// Where two steps in a row of weights go the same way, their jumps in curvature add, which doubles the error's energy.
constexpr double kShadowMargin = 2;

double remaining(double total, double spent2) { return std::sqrt(std::max(0.0, square(total) - spent2)); }

/// The integral of the squared weight (3 q^2 - 2 q^3)^2, from a footprint's rim to `edges` edge widths inside it.
double lit_length(double edges) {
  const double q = std::clamp(edges, 0.0, 1.0);
  return std::pow(q, 5) * (9.0 / 5 - 2 * q + 4.0 / 7 * q * q) + std::max(0.0, edges - 1);
}

/// The distances along an axis between a swarm's sources and the points of the tiles that they light.
Interval offsets(const Interval& across, const Axis& axis, const Tiling& tiling, double reach) {
  const double rim = (tiling.overhang + 1) * axis.step;
  return {std::max({0.0, across.low - axis.last() - rim, -rim - across.high}),
          std::min(reach, std::max(across.high, axis.last() - across.low) + rim)};
}

double sine(double offset, double depth) { return offset / std::sqrt(square(offset) + square(depth)); }

}  // namespace

double chirp_depth2(const Swarm& swarm, const Space& space, const Scheme& scheme, const Layer& layer, int axis) {
  const int other = 1 - axis;
  const Axis& along = space.axis[other];
  const double reach = layer.back * along.tangent + scheme.tiling[other].size * along.step / 2;
  const Interval range = offsets(swarm.across[other], along, scheme.tiling[other], reach);
  return square(middle_depth(layer)) + (square(range.low) + square(range.high)) / 2;
}

/// A scheme, with its geometry at the slab's front, where every error is largest.
struct Accuracy::Trial {
  Scheme scheme;
  double depth_spread = 0;        // A layer's half-depth, over its depth.
  std::array<double, 2> half{};   // A tile's half-length.
  std::array<double, 2> sine{};   // The steepest ray.
  std::array<double, 2> slide{};  // A cell's half-side, over its depth.
};

Accuracy::Accuracy(const Swarm& swarm, const Space& space, double tolerance, double rounding, Use use)
    : swarm_(swarm),
      space_(space),
      patch_budget_(remaining(kMargin * tolerance, kPatchRoundings * square(rounding))),
      envelope_budget_(remaining(
          kMargin * tolerance,
          (use == Use::kOnce ? kForwardRoundings : kAdjointRoundings) * square(rounding) + 2 * square(kToneError))) {
  if (swarm.grade == kGrades - 1 || int64_t{space.axis[0].texels} * space.axis[1].texels < kFewestTexels) {
    patch_budget_ = envelope_budget_ = 0;
  }
  if (space.visibility.entries != nullptr) shadows_ = kShadowMargin * space.visibility.roughness.edges;
  if (std::min(space.axis[0].texels, space.axis[1].texels) < kNodes) envelope_budget_ = 0;
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space.axis[a];
    const double edge = swarm.depth.low * axis.tangent / kEdgesPerReach;
    const double farthest = std::max(swarm.across[a].high, axis.last() - swarm.across[a].low);
    // Tiles overhang each end of the grid by under a fifth of it and one block. No edge is on them if all that is flat.
    if (farthest + 0.2 * axis.last() + kNodes * axis.step < (kEdgesPerReach - 1) * edge) continue;
    const double outside = std::max(axis.whole_first - swarm.across[a].low, swarm.across[a].high - axis.whole_last);
    const double growth = outside < 0 ? swarm.depth.high / swarm.depth.low : 1;
    const double overlap = std::max<double>(least_overlap(swarm.grade), kEdgesPerReach - outside / (edge * growth));
    const double length = (axis.whole_length() + axis.step) / edge;
    if (overlap < least_overlap(1)) envelope_budget_ = 0;
    if (overlap < least_overlap(0)) rim_factor_ = kRimFactor;
    one_edge_[a] = 1 / (lit_length(overlap) - lit_length(overlap - length));
    const double tiled_length = 1.4 * length + 2 * kNodes * axis.step / edge;  // With both overhangs.
    if (tiled_length > 2 * (kEdgesPerReach - 1)) two_edges_[a] = 1 / lit_length(2 * kEdgesPerReach - 1);
  }
  for (int a = 0; a < 2 && envelope_budget_ > 0; ++a) {
    const Axis& axis = space.axis[a];
    const double one_edge_a_tile = kOneEdgeATile * swarm.depth.low * axis.tangent / axis.step;
    const double lost = cycles_lost(a, envelope_budget_ / std::numbers::sqrt2, 0);
    largest_[a] = has_edges(a) ? (kEdgeCycles - kFewestCycles) / lost : kUnlimited;
    if (one_edge_[a] > 0) largest_[a] = std::min(one_edge_a_tile, largest_[a]);
  }
}

// With a direction cosine c and the angle a = half / r, a patch leaves out:
//   - rho's terms past the fourth, r a^5 (3 c / 8 + a / 16); its rounding; and stretch^2, the second order of 1 / r;
//   - of the cross phase 2 pi r stretch_x stretch_y, half its square, since exp(i x) is taken as 1 + i x; its own next
//     order, which is the stretches times it; and the cross term of 1 / r, 2 stretch_x stretch_y.
bool Accuracy::holds_patches() const {
  const double depth = swarm_.depth.low;
  std::array<double, 2> stretch{};  // rho / r at the patch's rim.
  double error2 = 0;
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space_.axis[a];
    const double half = kNodes * axis.step / 2;
    const double angle = half / depth;
    const double reach = depth * axis.tangent + half;
    const double steepest = sine(offsets(swarm_.across[a], axis, make_tiling(axis, kNodes), reach).high, depth);
    stretch[a] = angle * (steepest + angle / 2);
    const double truncation = kTwoPi * depth * std::pow(angle, 5) * (3 * steepest / 8 + angle / 16);
    error2 += square(truncation) + square(kFloat * kTwoPi * depth * stretch[a]) + square(square(stretch[a]));
  }
  const double cross = kTwoPi * depth * stretch[0] * stretch[1];
  error2 += square(rim_factor_ * kRmsSquare * square(cross) / 2) + square(cross * (stretch[0] + stretch[1])) +
            square(2 * stretch[0] * stretch[1]);
  return std::sqrt(error2) < patch_budget_;
}

double Accuracy::cycles_lost(int axis, double error, double far_edge) const {
  const double tangent = space_.axis[axis].tangent / kEdgesPerReach, edge = swarm_.depth.low * tangent;
  const double shadows =
      shadows_ > 0 ? shadows_ * std::pow(tangent / space_.visibility.views.spacing[axis], 2 * kEdgePower) : 0;
  const double exposure = std::sqrt(std::max(one_edge_[axis], two_edges_[axis] * (1 + far_edge)) + shadows);
  return std::pow(kEdgeError * exposure / error, 1 / kEdgePower) / edge * space_.axis[axis].step;
}

// A source's frequency differs from its cell's chirp by its offset in the cell, by its depth in the layer, and by its
// offset along the other axis. The cell's shared cross term adds some more. Together they must fit in `cycles`.
std::optional<Accuracy::Trial> Accuracy::spend_cycles(const std::array<Tiling, 2>& tiling,
                                                      const std::array<double, 2>& cycles) const {
  const double depth = swarm_.depth.low;
  Trial trial{{Method::kEnvelope, tiling}};
  std::array<double, 2> sway{};  // How far the other axis's chirp can be from its middle, relatively.
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space_.axis[a];
    trial.half[a] = tiling[a].size * axis.step / 2;
    const Interval range = offsets(swarm_.across[a], axis, tiling[a], depth * axis.tangent + trial.half[a]);
    trial.sine[a] = sine(std::min(range.high, depth * axis.tangent), depth);
    const double nearest = std::min(range.low * depth / swarm_.depth.high, range.high);
    sway[a] = (square(range.high) - square(nearest)) / (4 * (square(depth) + square(nearest)));
  }
  std::array<double, 2> spare{};
  double most_spread = kUnlimited;
  for (int a = 0; a < 2; ++a) {
    const int b = 1 - a;
    const double angle = trial.half[b] / depth;
    spare[a] = cycles[a] / (2 * trial.half[a]) - trial.sine[a] * (sway[b] + angle * (trial.sine[b] + angle / 2));
    if (spare[a] * trial.half[a] < 0.5) return std::nullopt;
    const double one_cell = 1.001 * swarm_.across[a].length() / (2 * depth);
    most_spread = std::min(most_spread, std::max(kDepthShare * spare[a], 0.98 * spare[a] - one_cell) / trial.sine[a]);
  }
  const double log_ratio = std::log(swarm_.depth.high / depth);
  // A layer is at most a fifth deep, so that its terms stay of the first order. One that is nearly enough will do.
  const double layers = std::max(1.0, std::ceil(log_ratio / std::log1p(2 * std::min(most_spread, 0.1)) - 0.15));
  if (layers > kMostLayers) return std::nullopt;
  trial.scheme.layers = static_cast<int>(layers);
  trial.depth_spread = std::expm1(log_ratio / layers) / 2 + kFloat;
  for (int a = 0; a < 2; ++a) {
    const double slide = spare[a] - trial.sine[a] * trial.depth_spread;
    if (slide <= 0) return std::nullopt;
    trial.scheme.cell[a] = 2 * depth * slide;
    trial.slide[a] = std::min(slide, swarm_.across[a].length() / (2 * depth));
  }
  return trial;
}

// What two ranks and a cubic leave out of the difference between a source and its cell's centre. With direction cosines
// c and angles a = half / r, the phase over 2 pi r has these terms, which a slide changes through c and the depth's
// spread through 1 / r:
//
//   cross    -c_x c_y a_x a_y t s, which goes as 1 / r^3. The second rank holds its first order, and leaves half its
//   square. quartic  -(a_x^2 t^2 + a_y^2 s^2)^2 / 8, also as 1 / r^3, and so 1/32 of (a_x^2 + a_y^2)^2 (t^2 + s^2)^2.
//   Its part
//            that depends on direction, `obliquity`, is in neither the chirps nor the shared factor.
//   skew     -c_x a_x a_y^2 t s^2 / 2, less its mean over s, which the tilt holds.
//   fading   the slope of 1 / r across the tile, c a t, which is taken for the centre's.
//   shared   the next order of the centre's own cross term, in its gain and in its phase.
double Accuracy::separation_error(const Trial& trial) const {
  const double depth = swarm_.depth.low;
  const double spread = trial.depth_spread;
  const std::array angle = {trial.half[0] / depth, trial.half[1] / depth};
  const std::array steep = {trial.sine[0] + angle[0], trial.sine[1] + angle[1]};
  const double phase = kTwoPi * depth;
  const double cross = phase * angle[0] * angle[1] *
                       (trial.slide[0] * steep[1] + trial.slide[1] * steep[0] + 3 * spread * steep[0] * steep[1]);
  const double shared = angle[0] * steep[0] * angle[1] * steep[1];
  const double flattening = 3 * (spread + trial.slide[0] * steep[0] + trial.slide[1] * steep[1]);
  const double obliquity = 3.0 / 4 * (square(steep[0]) + square(steep[1]));
  const double quartic = phase * square(square(angle[0]) + square(angle[1])) / 32 * (flattening + obliquity);
  double error2 =
      square(square(kRmsSquare) * square(cross) / 2 + kRmsQuartic * quartic) + square(shared * (1 + phase * shared));
  for (int a = 0; a < 2; ++a) {
    const int b = 1 - a;
    const double skew = phase * angle[a] * square(angle[b]) / 2 * (trial.slide[a] + 3 * spread * trial.sine[a]);
    const double fading = angle[a] * (trial.slide[a] + 2 * spread * steep[a]);
    error2 += square(kRmsSkew * skew * (1 + 3 * square(steep[b]))) + square(kRmsLinear * fading) +
              square(kFloat * phase * square(angle[a]));
  }
  return rim_factor_ * std::sqrt(error2);
}

// Deeper layers have wider edges, which leave more cycles for their cells: the loss falls as kReliefPower says.
// That is concave, so a straight line from the front to the back stays under it. With a widening of at most 1, no term
// of the separation error grows with depth.
Scheme Accuracy::widened(const Trial& trial, const std::array<double, 2>& cycles, double most_cycles) const {
  Scheme scheme = trial.scheme;
  if (scheme.layers == 1) return scheme;
  const double growth = swarm_.depth.high / swarm_.depth.low;
  const double relief = std::pow(growth, kReliefPower);
  for (int a = 0; a < 2; ++a) {
    const double gained = std::min(most_cycles, kEdgeCycles - (kEdgeCycles - cycles[a]) * relief) - cycles[a];
    const double at_front = scheme.cell[a] * trial.half[a] / swarm_.depth.low;
    scheme.widening[a] = std::min(1.0, gained / at_front / (growth - 1));
  }
  return scheme;
}

std::optional<Scheme> Accuracy::coarsest_cells(const std::array<Tiling, 2>& tiling) const {
  if (tiling[0].size > largest_[0] || tiling[1].size > largest_[1]) return std::nullopt;
  const int edges = (has_edges(0) ? 1 : 0) + (has_edges(1) ? 1 : 0);
  double edge_budget = edges == 0 ? 0 : 0.98 * envelope_budget_;
  double most_cycles = kMostCycles;
  std::array far_edge = {0.15, 0.15};
  // Narrower cells lower every kind of error, so a few rounds of giving each what the others leave will settle. The
  // numbers here only steer that search, by first guesses and by overshooting: the test before `return` is the bound.
  for (int round = 0; round < 5; ++round) {
    std::array cycles = {most_cycles, most_cycles};
    std::array<double, 2> lost{};
    for (int a = 0; a < 2; ++a) {
      if (has_edges(a)) lost[a] = tiling[a].size * cycles_lost(a, edge_budget / std::sqrt(edges), far_edge[a]);
      if (kEdgeCycles - lost[a] < kFewestCycles) return std::nullopt;
      cycles[a] = std::min(most_cycles, kEdgeCycles - lost[a]);
    }
    const std::optional<Trial> trial = spend_cycles(tiling, cycles);
    if (!trial) return std::nullopt;

    // A source's offset in its cell shifts the frequency at both edges one way, and its depth shifts them apart. So
    // when one edge is at the limit, the other is under it by twice the depth's cycles, and errs less.
    bool settled = true;
    for (int a = 0; a < 2; ++a) {
      if (two_edges_[a] == 0) continue;
      const double by_depth = 2 * trial->half[a] * trial->sine[a] * trial->depth_spread;
      const double apart = 1.6 * std::min(by_depth, cycles[a] - by_depth);  // The edge begins at 0.8 of the reach.
      const double share = std::pow(lost[a] / (lost[a] + apart), 2 * kEdgePower);
      if (share <= far_edge[a]) continue;
      far_edge[a] = std::min(1.0, 1.3 * share);
      settled = false;
    }
    const double separation = separation_error(*trial);
    if (square(separation) + square(edge_budget) <= square(envelope_budget_)) {
      if (settled) return widened(*trial, cycles, most_cycles);
      continue;
    }
    const double allowed = (edges == 0 ? 0.97 : 0.85) * envelope_budget_;
    if (separation > allowed) most_cycles = 0.97 * std::max(cycles[0], cycles[1]) * allowed / separation;
    edge_budget = std::min(edge_budget, remaining(envelope_budget_, square(1.02 * std::min(separation, allowed))));
  }
  return std::nullopt;
}

}  // namespace holosum::engine
