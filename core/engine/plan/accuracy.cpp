#include "core/engine/plan/accuracy.hpp"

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
constexpr double kRmsCube = 0.38;     // t^3:            sqrt(1/7)
constexpr double kRmsSkew = 0.18;     // t (s^2 - 1/3):  sqrt(1/3 (1/5 - 1/9))
constexpr double kRmsQuartic = 0.95;  // (t^2 + s^2)^2:  sqrt(2/9 + 8/21 + 6/25)

// A source that lights only a tile's rim meets an error in t^2 at its peak, which is 1 / kRmsSquare of its rms.
constexpr double kRimFactor = 2.2;

// A footprint is flat over 1.6 of its reach, so a tile of 1.5 cannot meet both its edges. The kernels rely on that.
constexpr double kOneEdgeATile = 1.5;

// Of a limit that depth and both directions draw on, the share that goes to depth. With a share d, the number of
// pencils goes as 1 / (d (1 - d)^2), which is least at a third.
constexpr double kDepthShare = 0.36;

// The cycles that an edge costs go as exposure^(1 / kEdgePower) / L. Its width L grows as the depth, and the exposure
// at most as the root of that, which leaves the depth to the power of 0.5 / 2.35 - 1.
constexpr double kReliefPower = -0.78;

// Where two steps in a row of weights go the same way, their jumps in curvature add, which doubles the error's energy.
constexpr double kShadowMargin = 2;

// The shares of the budget that are tried for the separation. The edges get the rest, in quadrature.
constexpr double kLittle = 0.25, kMuch = 0.85;

double remaining(double total, double spent2) { return std::sqrt(std::max(0.0, square(total) - spent2)); }

/// The integral of the squared weight (3 q^2 - 2 q^3)^2, from a footprint's rim to `edges` edge widths inside it.
double lit_length(double edges) {
  const double q = std::clamp(edges, 0.0, 1.0);
  return std::pow(q, 5) * (9.0 / 5 - 2 * q + 4.0 / 7 * q * q) + std::max(0.0, edges - 1);
}

/// The longest distance along an axis between a swarm's sources and the points of the tiles that they light.
double farthest_offset(const Interval& across, const Axis& axis, const Tiling& tiling, double reach) {
  return std::min(reach, std::max(across.high, axis.last() - across.low) + (tiling.overhang + 1) * axis.step);
}

// With tangents u and v, r is the depth times p = sqrt(1 + u^2 + v^2). So steep rays err less than their tangents
// suggest. These are the most that u / p, u / p^2 and u / p^3 reach, up to a tangent. u v / p^3 stays under the
// product of the last two.
double over_p(double u) { return u / std::sqrt(1 + u * u); }
double over_p2(double u) { return u < 1 ? u / (1 + u * u) : 0.5; }
double over_p3(double u) { return u < 0.7 ? over_p(u) / (1 + u * u) : 0.385; }

/// The root of the mean of u^4, twice over, from `most` down over a length. Past 0, the mean would hardly fall further.
double typical(double most, double length) {
  const double low = std::max(0.0, 1 - length / most);
  return most * std::sqrt(std::sqrt((1 + low * (1 + low * (1 + low * (1 + low)))) / 5));
}

/// What sets a source apart from its pencil's centre: the two tangents, its relative depth in the tier, and that in
/// its layer.
enum Difference : int { kAlongX, kAlongY, kInTier, kInLayer, kDifferences };
using PerDifference = std::array<double, kDifferences>;

/// The differences, each times its weight, may add up to 1.
struct Limit {
  PerDifference weights;

  [[nodiscard]] double used(const PerDifference& by) const {
    return weights[0] * by[0] + weights[1] * by[1] + weights[2] * by[2] + weights[3] * by[3];
  }
};

/// Of slices that are geometric in depth: how far 1 / depth is from its middle in one, relative to its front.
double slice_spread(double log_ratio, double slices) { return std::expm1(log_ratio / slices) / 2 + kFloat; }

}  // namespace

/// The geometry at the slab's front, where every error is largest.
struct Accuracy::Sight {
  std::array<Tiling, 2> tiling;
  std::array<double, 2> half{}, angle{};  // A tile's half-length, and that over the depth.
  std::array<double, 2> tangent{};        // Of the steepest ray.
};

/// What two ranks and a cubic leave out. One difference d alone costs (quadratic d^2)^2 + (linear d)^2.
struct Accuracy::Separation {
  PerDifference quadratic{}, linear2{};
  double fixed2 = 0;  // What no pencil is narrow enough to lower.

  /// The error is convex, so differences that each take a share of what they could have alone stay within it.
  [[nodiscard]] Limit limit(double error2) const {
    Limit limit{};
    for (int i = 0; i < kDifferences; ++i) {
      limit.weights[i] =
          std::sqrt((linear2[i] + std::sqrt(square(linear2[i]) + 4 * square(quadratic[i]) * error2)) / (2 * error2));
    }
    return limit;
  }
};

Accuracy::Accuracy(const Swarm& swarm, const Space& space, double tolerance, double rounding, Use use)
    : swarm_(swarm),
      space_(space),
      design_(design_for(tolerance)),
      patch_budget_(remaining(kMargin * tolerance, kPatchRoundings * square(rounding))),
      envelope_budget_(remaining(kMargin * tolerance,
                                 (use == Use::kOnce ? kForwardRoundings : kAdjointRoundings) * square(rounding) +
                                     2 * square(kDesigns[design_].tone_error))) {
  if (swarm.grade == kGrades - 1 || int64_t{space.axis[0].texels} * space.axis[1].texels < kFewestTexels) {
    patch_budget_ = envelope_budget_ = 0;
  }
  if (std::min(space.axis[0].texels, space.axis[1].texels) < kNodes) envelope_budget_ = 0;
  // Per axis, an edge's width over the least length that a source lights.
  std::array<double, 2> exposure{};
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space.axis[a];
    const double edge = swarm.depth.low * axis.tangent / kEdgesPerReach;
    const double farthest = std::max(swarm.across[a].high, axis.last() - swarm.across[a].low);
    least_lit_[a] = axis.last();
    largest_[a] = kUnlimited;
    // Tiles overhang each end of the grid by under a fifth of it and one block. No edge is on them if all that is flat.
    if (farthest + 0.2 * axis.last() + kNodes * axis.step < (kEdgesPerReach - 1) * edge) continue;
    const double outside = std::max(axis.whole_first - swarm.across[a].low, swarm.across[a].high - axis.whole_last);
    const double growth = outside < 0 ? swarm.depth.high / swarm.depth.low : 1;
    const double overlap = std::max<double>(least_overlap(swarm.grade), kEdgesPerReach - outside / (edge * growth));
    const double length = (axis.whole_length() + axis.step) / edge;
    if (overlap < least_overlap(1)) envelope_budget_ = 0;
    if (overlap < least_overlap(0)) rim_factor_ = kRimFactor;
    exposure[a] = 1 / (lit_length(overlap) - lit_length(overlap - length));
    const double tiled_length = 1.4 * length + 2 * kNodes * axis.step / edge;  // With both overhangs.
    if (tiled_length > 2 * (kEdgesPerReach - 1))
      exposure[a] = std::max(exposure[a], 2 / lit_length(2 * kEdgesPerReach - 1));
    least_lit_[a] = std::min(axis.last(), overlap * edge);
    largest_[a] = kOneEdgeATile * swarm.depth.low * axis.tangent / axis.step;
  }
  if (envelope_budget_ == 0) {
    largest_ = {};
    return;
  }
  // The edges of shadows are a view wide, and count over all the sources.
  const double shadows = space.visibility.entries != nullptr ? kShadowMargin * space.visibility.roughness.edges : 0;
  const int axes = shadows > 0 ? 2 : (exposure[0] > 0 ? 1 : 0) + (exposure[1] > 0 ? 1 : 0);
  for (int a = 0; a < 2; ++a) {
    const double tangent = space.axis[a].tangent / kEdgesPerReach;
    if (shadows > 0) exposure[a] += shadows * std::pow(tangent / space.visibility.views.spacing[a], 2 * kEdgePower);
    if (exposure[a] == 0) continue;
    lost_[a] = std::pow(kEdgeError * std::sqrt(exposure[a] * axes) / envelope_budget_, 1 / kEdgePower) *
               space.axis[a].step / (swarm.depth.low * tangent);
    largest_[a] = std::min(largest_[a], 0.98 * (kDesigns[design_].edge_cycles - kFewestCycles) / lost_[a]);
  }
}

Accuracy::Sight Accuracy::sight_of(const std::array<Tiling, 2>& tiling) const {
  const double depth = swarm_.depth.low;
  Sight sight{tiling};
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space_.axis[a];
    sight.half[a] = tiling[a].size * axis.step / 2;
    sight.angle[a] = sight.half[a] / depth;
    sight.tangent[a] = farthest_offset(swarm_.across[a], axis, tiling[a], depth * axis.tangent + sight.half[a]) / depth;
  }
  return sight;
}

// With a direction cosine c and the angle a = half / r, a patch leaves out:
//   - rho's terms past the fourth, r a^5 (3 c / 8 + a / 16); its rounding; and stretch^2, the second order of 1 / r;
//   - of the cross phase 2 pi r stretch_x stretch_y, half its square, since exp(i x) is taken as 1 + i x; its own next
//     order, which is the stretches times it; and the cross term of 1 / r, 2 stretch_x stretch_y.
bool Accuracy::holds_patches() const {
  const double phase = kTwoPi * swarm_.depth.low;
  const Sight sight = sight_of({make_tiling(space_.axis[0], kNodes), make_tiling(space_.axis[1], kNodes)});
  std::array<double, 2> steep{}, stretch{};  // The latter is rho / r at the patch's rim.
  double error2 = 0;
  for (int a = 0; a < 2; ++a) {
    const double angle = sight.angle[a];
    steep[a] = sight.tangent[a] + angle / 2;
    stretch[a] = angle * over_p2(steep[a]);
    const double truncation = phase * std::pow(angle, 5) * (3 * over_p(sight.tangent[a]) / 8 + angle / 16);
    error2 += square(truncation) + square(kFloat * phase * angle * over_p(steep[a])) + square(square(stretch[a]));
  }
  const double cross = phase * stretch[0] * sight.angle[1] * over_p3(steep[1]);
  error2 += square(rim_factor_ * kRmsSquare * square(cross) / 2) + square(cross * (stretch[0] + stretch[1])) +
            square(2 * stretch[0] * stretch[1]);
  return std::sqrt(error2) < patch_budget_;
}

// With direction cosines c and angles a = half / r, the phase over 2 pi r has these terms. A source's differ from those
// of its pencil's centre through c and through 1 / r. In a tier that is at one direction, and in a layer at one place.
//
//   cross    -c_x c_y a_x a_y t s. The second rank holds its first order, and leaves half its square. That is far
//            smaller on most of a source's tiles than on the steepest, so it is taken at their typical direction.
//   skew     -c_x a_x a_y^2 t s^2 (1 - 3 c_y^2) / 2, less the mean over s, which the tilt holds.
//   quartic  -(a_x^2 t^2 + a_y^2 s^2)^2 / 8, which is taken for the centre's.
//   fading   the slope of 1 / r across the tile, c a t, likewise.
//
// Of the centre's own terms, the shared factor leaves out the fifth order, those of the fourth that have four cosines,
// and the second order of 1 / r.
Accuracy::Separation Accuracy::separation_of(const Sight& sight) const {
  const double phase = kTwoPi * swarm_.depth.low;
  const auto& angle = sight.angle;
  std::array<double, 2> steep{}, usual{}, sine{};
  for (int a = 0; a < 2; ++a) {
    steep[a] = sight.tangent[a] + angle[a];
    usual[a] = typical(sight.tangent[a], least_lit_[a] / swarm_.depth.high) + angle[a];
    sine[a] = over_p(steep[a]);
  }
  const double oblique = over_p2(steep[0]) * over_p3(steep[1]), usually = over_p2(usual[0]) * over_p3(usual[1]);
  const PerDifference cross = {over_p3(usual[1]), over_p2(usual[0]), usually, 3 * usually};
  const double flatness = kRmsQuartic * phase * square(square(std::max(angle[0], angle[1]))) / 8;
  const PerDifference quartic = {6 * sine[0], 6 * sine[1], 3, 3};
  Separation out;
  for (int i = 0; i < kDifferences; ++i) {
    out.quadratic[i] = square(kRmsSquare * phase * angle[0] * angle[1] * cross[i]) / 2;
    out.linear2[i] = square(flatness * quartic[i]);
  }
  for (int a = 0; a < 2; ++a) {
    const int b = 1 - a;
    const double skew = kRmsSkew * phase * angle[a] * square(angle[b]) / 2 * (1 + 3 * square(sine[b]));
    const double fading = kRmsLinear * angle[a];
    out.linear2[a] += square(skew) + square(fading);
    out.linear2[b] += (square(3 * skew) + square(2 * fading)) * square(sine[0] * over_p3(steep[1]));
    out.linear2[kInTier] += square(2 * skew * over_p3(steep[a])) + square(fading * over_p2(steep[a]));
    out.linear2[kInLayer] += square(3 * skew * over_p3(steep[a])) + square(2 * fading * over_p2(steep[a]));
    out.fixed2 += square(kFloat * phase * square(angle[a])) + square(kRmsSquare * square(angle[a] * over_p2(steep[a])));
  }
  const double shared = angle[0] * angle[1] * oblique;
  const double fourth = phase * shared *
                        (1.5 * square(kRmsSquare) * shared +
                         kRmsCube * kRmsLinear * (square(angle[0] * sine[0]) + square(angle[1] * sine[1])));
  const double fifth = 3 * kRmsLinear * flatness * (angle[0] * over_p3(steep[0]) + angle[1] * over_p3(steep[1]));
  out.fixed2 += square(fourth) + square(fifth) + square(2 * square(kRmsLinear) * shared);
  return out;
}

// A source's frequency differs from its pencil's chirp by its direction, and toward the tile's rim by its curvature.
// The shared cross term and the cubic add some more. Together they must fit in the cycles that the edges leave.
std::optional<Scheme> Accuracy::spend(const Sight& sight, const Separation& separation, double share, double grain,
                                      bool& pinched) const {
  const Design& design = kDesigns[design_];
  const double error2 = square(share * envelope_budget_ / rim_factor_) - separation.fixed2;
  pinched = error2 <= 0;
  if (pinched) return std::nullopt;
  const auto &angle = sight.angle, &tangent = sight.tangent;
  const double edge_loss = std::pow(1 - square(share), -0.5 / kEdgePower);
  const double coupling = over_p(tangent[0]) * over_p3(tangent[1]);
  const double flattening = (1 - 1 / std::sqrt(1 + square(tangent[0]))) / 2;  // Of a row's curvature, along it.
  std::array<Limit, 3> limits{};
  std::array<double, 2> lost{}, room{};  // The latter is in cycles per wavelength.
  for (int a = 0; a < 2; ++a) {
    const int b = 1 - a;
    lost[a] = sight.tiling[a].size * lost_[a] * edge_loss;
    const double cycles = std::min(design.most_cycles, has_edges(a) ? design.edge_cycles - lost[a] : kUnlimited);
    room[a] = cycles / (2 * sight.half[a]) - angle[b] * over_p2(tangent[0]) * over_p3(tangent[1]) -
              1.5 * square(angle[0] + angle[1]) * over_p3(std::max(tangent[0], tangent[1])) -
              (a == 1 ? angle[a] * flattening : 0) - 8 * kFloat * over_p(tangent[a] + angle[a]);
    if (cycles < kFewestCycles || room[a] * sight.half[a] < 0.5) return std::nullopt;
    limits[a].weights = {coupling, coupling, angle[a], over_p3(tangent[a])};
    limits[a].weights[a] = 1;
    for (double& weight : limits[a].weights) weight /= room[a];
  }
  limits[2] = separation.limit(error2);
  const auto heaviest = [&](Difference which) {
    return std::max({limits[0].weights[which], limits[1].weights[which], limits[2].weights[which]});
  };

  // A tier is at most a third deep, so that its terms stay of the first order. One that is nearly enough will do.
  const double log_ratio = std::log(swarm_.depth.high / swarm_.depth.low);
  const double tiers =
      std::max(1.0, std::ceil(log_ratio / std::log1p(2 * std::min(kDepthShare / heaviest(kInTier), 0.17)) - 0.3));
  if (tiers > kMostLayers) return std::nullopt;
  PerDifference by{};
  by[kInTier] = slice_spread(log_ratio, tiers);
  const double left = 1 - by[kInTier] * heaviest(kInTier);
  const double layers = std::clamp(std::ceil(by[kInTier] * heaviest(kInLayer) / (grain * left) - 0.2), 1.0,
                                   std::min<double>(kMostTierLayers, std::floor(kMostLayers / tiers)));
  by[kInLayer] = slice_spread(log_ratio, tiers * layers);

  std::array<double, 3> spare{};
  for (int i = 0; i < 3; ++i) spare[i] = 1 - limits[i].used(by);
  if (std::min({spare[0], spare[1], spare[2]}) < 0.05) return std::nullopt;
  const std::array alone = {spare[0] * room[0], spare[1] * room[1]};
  const double fitting =
      std::min(alone[0] / (alone[0] + coupling * alone[1]), alone[1] / (alone[1] + coupling * alone[0]));
  const std::array wanted = {fitting * alone[0] * limits[2].weights[0], fitting * alone[1] * limits[2].weights[1]};
  pinched = wanted[0] + wanted[1] > spare[2] || heaviest(kInTier) == limits[2].weights[kInTier];

  Scheme scheme{.method = Method::kEnvelope,
                .tiling = sight.tiling,
                .design = design_,
                .tiers = static_cast<int>(tiers),
                .layers = static_cast<int>(tiers * layers)};
  for (int a = 0; a < 2; ++a) {
    by[a] = std::min(wanted[a], std::max(spare[2] / 2, spare[2] - wanted[1 - a])) / limits[2].weights[a];
    // Narrow cells cost less than low ones, since a row of them is one run.
    const double own = a == 0 ? grain / 2 : grain;
    scheme.cell[a] = 2 * own * by[a] * swarm_.depth.low;
    scheme.pencil[a] = 2 * (1 - own) * by[a];
  }

  // Deeper tiers have wider edges and less curvature, which leave more cycles. That gain is concave, so a straight line
  // from the front to the back stays under it. With a widening of at most 1, no term of the separation grows with
  // depth.
  if (tiers == 1) return scheme;
  const double growth = std::exp(log_ratio * (1 - 1 / tiers)), relief = std::pow(growth, kReliefPower);
  scheme.widening = 1;
  for (int a = 0; a < 2; ++a) {
    const auto cycles = [&](double loss) { return std::min(design.most_cycles, design.edge_cycles - loss); };
    const double gained = (cycles(lost[a] * relief) - cycles(lost[a])) / (2 * sight.half[a]) +
                          angle[a] * by[kInTier] * (1 - 1 / growth) + (1 - limits[a].used(by)) * room[a];
    const double per_widening = (growth - 1) * (scheme.pencil[a] + coupling * scheme.pencil[1 - a]) / 2;
    scheme.widening = std::clamp(gained / per_widening, 0.0, scheme.widening);
  }
  return scheme;
}

std::optional<Scheme> Accuracy::widest_pencils(const std::array<Tiling, 2>& tiling, double grain) const {
  if (tiling[0].size > largest_[0] || tiling[1].size > largest_[1]) return std::nullopt;
  const Sight sight = sight_of(tiling);
  const Separation separation = separation_of(sight);
  const bool edges = has_edges(0) || has_edges(1);
  bool pinched = false;
  const std::optional<Scheme> first = spend(sight, separation, edges ? kLittle : 0.999, grain, pinched);
  if (!edges || (first && !pinched)) return first;
  const std::optional<Scheme> second = spend(sight, separation, kMuch, grain, pinched);
  const auto size = [](const std::optional<Scheme>& one) {
    return one ? one->pencil[0] * one->pencil[1] / one->tiers : 0;
  };
  return size(second) > size(first) ? second : first;
}

}  // namespace holosum::engine
