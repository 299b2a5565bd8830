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
constexpr double kRmsLinear = 0.58;    // t:              sqrt(1/3)
constexpr double kRmsSquare = 0.45;    // t^2:            sqrt(1/5)
constexpr double kRmsCube = 0.38;      // t^3:            sqrt(1/7)
constexpr double kRmsSkew = 0.18;      // t (s^2 - 1/3):  sqrt(1/3 (1/5 - 1/9))
constexpr double kRmsQuartic = 0.95;   // (t^2 + s^2)^2:  sqrt(2/9 + 8/21 + 6/25)
constexpr double kQuarticLeft = 0.22;  // Of that, beside the nearest quadratic.

// A source that lights only a tile's rim meets an error in t^2 at its peak, which is 1 / kRmsSquare of its rms.
constexpr double kRimFactor = 2.2;

// A footprint is flat over 1.6 of its reach, so a tile of 1.5 cannot meet both its edges. The kernels rely on that.
constexpr double kOneEdgeATile = 1.5;

// A footprint holds as much light as a flat one with this share of its reach, rounded up.
constexpr double kLitShare = 0.9;

// Of a limit that depth and both directions draw on, the share that goes to depth. With a share d, the number of
// pencils goes as 1 / (d (1 - d)^2), which is least at a third.
constexpr double kDepthShare = 0.36;

// The cycles that an edge costs go as exposure^(1 / kEdgePower) / L. Its width L grows as the depth, and the exposure
// at most as the root of that, which leaves the depth to the power of 0.5 / 2.35 - 1.
constexpr double kReliefPower = -0.78;

// Where two steps in a row of weights go the same way, their jumps in curvature add, which doubles the error's energy.
constexpr double kShadowMargin = 2;

// The mean errors get this share of their allowance, so that an ordinary scene's scatter does not make a run suspect.
constexpr double kAim = 0.8;

// For first guesses only. An edge's mean loss over a pencil is about that of a tone at these shares of its half-width
// and of the rest of its spread, and the cross term's is about that at this share of each difference.
constexpr double kUsualAcross = 0.72, kUsualRest = 0.25, kUsualCross = 0.5;
constexpr double kFewestUsualCycles = 2;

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

/// The mean of edge_loss() over tones that are spread evenly over `across` cycles either way, and shifted either way by
/// `shift`. It goes as spare^-4.7, so its integral is spare / 3.7 times itself.
double mean_edge_loss(double tile, double edge_cycles, double across, double shift) {
  const auto beyond = [&](double cycles) {
    const double spare = std::max(0.5, edge_cycles - cycles);
    return edge_loss(static_cast<float>(tile), static_cast<float>(spare)) * spare / (2 * kEdgePower - 1);
  };
  const double high = across + shift, low = std::abs(across - shift);
  return (beyond(high) + (across > shift ? beyond(low) - 2 * beyond(0) : -beyond(low))) / (2 * across);
}

/// Of slices that are geometric in depth: how far 1 / depth is from its middle in one, relative to its front.
double slice_spread(double log_ratio, double slices) { return std::expm1(log_ratio / slices) / 2 + kFloat; }

}  // namespace

/// The geometry at the slab's front, where every error is largest.
struct Accuracy::Sight {
  std::array<Tiling, 2> tiling;
  std::array<double, 2> half{}, angle{};  // A tile's half-length, and that over the depth.
  std::array<double, 2> tangent{};        // Of the steepest ray.
};

/// What two ranks and a cubic leave out.
struct Accuracy::Separation {
  PerDifference cross{};    // The cross phase, for each unit of a difference.
  PerDifference spread2{};  // The square of the errors of the first order that a run adds up.
  PerDifference linear{};   // Those that it does not.
  double fixed2 = 0;        // What no pencil is narrow enough to lower.

  /// The error is convex, so differences that each take a share of what they could have alone stay within it.
  [[nodiscard]] Limit limit(double error2) const {
    Limit limit{};
    for (int i = 0; i < kDifferences; ++i) {
      const double own = square(linear[i]) + kUsualCross * spread2[i],
                   quadratic = kCrossError * square(kUsualCross * cross[i]);
      limit.weights[i] = std::sqrt((own + std::sqrt(square(own) + 4 * square(quadratic) * error2)) / (2 * error2));
    }
    return limit;
  }

  /// For sources that lie evenly across their pencil and in their layer, and at their tier's front or back. The fourth
  /// moment of a sum is three times its variance squared, plus its terms' own cumulants.
  [[nodiscard]] double mean2(const PerDifference& by) const {
    double variance = 0, cumulants = 0, first_order = 0;
    for (int i = 0; i < kDifferences; ++i) {
      const double most2 = square(cross[i] * by[i]);
      first_order += spread2[i] * square(by[i]) / (i == kInTier ? 1 : 3);
      variance += i == kInTier ? most2 : most2 / 3;
      cumulants -= square(most2) * (i == kInTier ? 2 : 2.0 / 15);
    }
    return first_order + square(kCrossError) * (3 * square(variance) + cumulants);
  }
};

/// A scheme, and its sources' largest differences.
struct Accuracy::Trial {
  Scheme scheme;
  PerDifference by{};
  std::array<double, 2> own{};           // The share of each tangent's difference that is the cell's.
  std::array<PerDifference, 2> tones{};  // Along each axis, the cycles per tile for each unit of a difference.
  std::array<double, 2> fixed{};         // The cycles of the shared factor and the cubic.

  [[nodiscard]] double cycles(int axis) const { return Limit{tones[axis]}.used(by) + fixed[axis]; }
  [[nodiscard]] double across(int axis) const { return tones[axis][axis] * by[axis] * (1 - own[axis]); }
};

Accuracy::Accuracy(const Swarm& swarm, const Space& space, double tolerance, double rounding, Use use)
    : swarm_(swarm),
      space_(space),
      design_(design_for(tolerance)),
      rounding_(rounding),
      patch_budget_(remaining(kMargin * tolerance, kPatchRoundings * square(rounding))),
      envelope_budget_(remaining(kMargin * tolerance,
                                 (use == Use::kOnce ? kForwardRoundings : kAdjointRoundings) * square(rounding) +
                                     2 * square(kDesigns[design_].tone_error))) {
  if (swarm.grade == kGrades - 1 || int64_t{space.axis[0].texels} * space.axis[1].texels < kFewestTexels) {
    patch_budget_ = envelope_budget_ = 0;
  }
  if (std::min(space.axis[0].texels, space.axis[1].texels) < kNodes) envelope_budget_ = 0;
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
    if (overlap < least_overlap(0)) {
      rim_factor_ = kRimFactor;
      fringe_[a] = overlap;
    }
    exposure_[a] = 1 / (lit_length(overlap) - lit_length(overlap - length));
    const double tiled_length = 1.4 * length + 2 * kNodes * axis.step / edge;  // With both overhangs.
    if (tiled_length > 2 * (kEdgesPerReach - 1))
      exposure_[a] = std::max(exposure_[a], 2 / lit_length(2 * kEdgesPerReach - 1));
    least_lit_[a] = std::min(axis.last(), overlap * edge);
    largest_[a] = kOneEdgeATile * swarm.depth.low * axis.tangent / axis.step;
  }
  if (envelope_budget_ == 0) {
    largest_ = {};
    return;
  }
  if (space.visibility.entries != nullptr)
    shadows_.shadows = static_cast<float>(kShadowMargin * space.visibility.roughness.edges);
  const int axes = shadows_.shadows > 0 ? 2 : (exposure_[0] > 0 ? 1 : 0) + (exposure_[1] > 0 ? 1 : 0);
  for (int a = 0; a < 2; ++a) {
    const double tangent = space.axis[a].tangent / kEdgesPerReach;
    double all = exposure_[a];
    if (shadows_.shadows > 0) {
      shadows_.per_view[a] = static_cast<float>(tangent / space.visibility.views.spacing[a]);
      all += shadows_.shadows * std::pow(double{shadows_.per_view[a]}, 2 * kEdgePower);
    }
    if (all == 0) continue;
    lost_[a] = std::pow(kEdgeError * std::sqrt(all * axes / kAim) / envelope_budget_, 1 / kEdgePower) *
               space.axis[a].step / (swarm.depth.low * tangent);
    largest_[a] = std::min(largest_[a], (kDesigns[design_].edge_cycles - kFewestUsualCycles) / lost_[a]);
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
// The cross phase is far smaller on most of a source's patches than on the steepest. So it is taken at the fourth
// moment of their directions, which scatter about those of the light by half a patch, and by half as much again within
// one.
bool Accuracy::holds_patches() const {
  const double depth = swarm_.depth.low, phase = kTwoPi * depth;
  const Sight sight = sight_of({make_tiling(space_.axis[0], kNodes), make_tiling(space_.axis[1], kNodes)});
  std::array<double, 2> usual{}, stretch{};  // The latter is rho / r at the patch's rim.
  double error2 = 0;
  for (int a = 0; a < 2; ++a) {
    const double angle = sight.angle[a], steep = sight.tangent[a] + angle / 2;
    const double lit = std::min(sight.tangent[a], (rim_factor_ > 1 ? 1 : kLitShare) * space_.axis[a].tangent);
    const double light2 = square(typical(lit, least_lit_[a] / swarm_.depth.high)), scatter2 = square(1.5 * angle);
    usual[a] = std::min(steep, std::sqrt(std::sqrt(light2 * (light2 + 2 * scatter2) + square(scatter2) / 5)));
    stretch[a] = angle * over_p2(steep);
    const double truncation = phase * std::pow(angle, 5) * (3 * over_p(sight.tangent[a]) / 8 + angle / 16);
    error2 += square(truncation) + square(kFloat * phase * angle * over_p(steep)) + square(square(stretch[a]));
  }
  const double cross = phase * sight.angle[0] * sight.angle[1] * over_p2(usual[0]) * over_p3(usual[1]);
  error2 +=
      square(rim_factor_) * (square(kCrossError * square(cross)) +
                             square(kRmsSquare * kRmsLinear * cross) * (square(stretch[0]) + square(stretch[1]))) +
      square(2 * stretch[0] * stretch[1]);
  return std::sqrt(error2) < patch_budget_;
}

// With direction cosines c and angles a = half / r, the phase over 2 pi r has these terms. A source's differ from those
// of its pencil's centre through c and through 1 / r. In a tier that is at one direction, and in a layer at one place.
// Those that grow with c are taken at the typical direction of a source's tiles.
//
//   cross    -c_x c_y a_x a_y t s. The second rank holds its first order, and leaves half its square.
//   skew     -c_y a_y a_x^2 s t^2 (1 - 3 c_x^2) / 2, less the mean over t. It is left out where the cross term is
//   smaller
//            than the other axis's skew: on a stripe of directions that is about 0.4 a wide.
//   fading   the slope of 1 / r across the tile, c a t, which is taken for the centre's.
//   quartic  -(a_x^2 t^2 + a_y^2 s^2)^2 / 8, less the nearest quadratic. That leaves all of its part in c^2.
//
// Of the centre's own terms, the shared factor leaves out the fifth order, those of the fourth that have four cosines,
// and the second order of 1 / r.
//
// Along each axis, two roundings are of folded values, and half of their error lands at the light's mirror image. That
// matters where a source lights the hologram with a fringe, and a tile's overhang with more.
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
  const double by_depth = 3 * (kQuarticLeft + std::min(1.3, 7 * square(std::max(sine[0], sine[1]))));
  const PerDifference quartic = {6 * sine[0], 6 * sine[1], by_depth, by_depth};
  const double sideways = sine[0] * over_p3(steep[1]);
  const PerDifference skew = {3 * sideways, 1, 2 * over_p3(usual[1]), 3 * over_p3(usual[1])};
  double directions = 0;  // Half the range of those of a source's tiles.
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space_.axis[a];
    directions = std::max(directions, std::min(axis.tangent, (axis.last() / 2 - sight.half[a]) / swarm_.depth.high));
  }
  const double stripe = 0.5 * angle[1] / std::max(over_p3(directions), 0.5 * angle[1]);
  Separation out;
  for (int i = 0; i < kDifferences; ++i) {
    out.cross[i] = phase * angle[0] * angle[1] * cross[i];
    out.spread2[i] = stripe * square(kRmsSkew * phase * angle[1] * square(angle[0]) / 2 * skew[i]);
    out.linear[i] = flatness * quartic[i];
  }
  for (int a = 0; a < 2; ++a) {
    const double fading2 = square(kRmsLinear * angle[a]);
    out.spread2[a] += fading2;
    out.spread2[1 - a] += fading2 * square(2 * sideways);
    out.spread2[kInTier] += fading2 * square(over_p2(usual[a]));
    out.spread2[kInLayer] += fading2 * square(2 * over_p2(usual[a]));
    out.fixed2 += square(kFloat * phase * square(angle[a])) + square(kRmsSquare * square(angle[a] * over_p2(steep[a])));
    if (fringe_[a] == 0) continue;
    const Axis& axis = space_.axis[a];
    const double overhang =
        (sight.tiling[a].overhang + 1) * axis.step * kEdgesPerReach / (swarm_.depth.low * axis.tangent);
    out.fixed2 +=
        square(rounding_ / rim_factor_) * exposure_[a] * (lit_length(fringe_[a] + overhang) - lit_length(fringe_[a]));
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
// The shared cross term and the cubic add some more. Together they must fit in the cycles that the nodes hold.
std::optional<Accuracy::Trial> Accuracy::first_guess(const Sight& sight, const Separation& separation,
                                                     double grain) const {
  const Design& design = kDesigns[design_];
  const double error2 = square(envelope_budget_ / rim_factor_) - separation.fixed2;
  if (error2 <= 0) return std::nullopt;
  const auto &angle = sight.angle, &tangent = sight.tangent;
  const double coupling = over_p(tangent[0]) * over_p3(tangent[1]);
  const double flattening = (1 - 1 / std::sqrt(1 + square(tangent[0]))) / 2;  // Of a row's curvature, along it.
  // Narrow cells cost less than low ones, since a row of them is one run.
  Trial trial{.scheme = {.method = Method::kEnvelope, .tiling = sight.tiling, .design = design_},
              .own = {grain / 2, grain}};
  std::array<Limit, 5> limits{};  // Each axis's tone, then each one's edges, then the separation.
  for (int a = 0; a < 2; ++a) {
    const double length = 2 * sight.half[a];
    trial.tones[a] = {length * coupling, length * coupling, length * angle[a], length * over_p3(tangent[a])};
    trial.tones[a][a] = length;
    trial.fixed[a] = length * (angle[1 - a] * over_p2(tangent[0]) * over_p3(tangent[1]) +
                               1.5 * square(angle[0] + angle[1]) * over_p3(std::max(tangent[0], tangent[1])) +
                               (a == 1 ? angle[a] * flattening : 0) + 8 * kFloat * over_p(tangent[a] + angle[a]));
    const double room = design.most_cycles - trial.fixed[a];
    const double by_edges = design.edge_cycles - sight.tiling[a].size * lost_[a] - trial.fixed[a] / 2;
    if (room < 1 || by_edges < 1) return std::nullopt;
    for (int i = 0; i < kDifferences; ++i) {
      limits[a].weights[i] = trial.tones[a][i] / room;
      limits[2 + a].weights[i] = trial.tones[a][i] * (i == a ? kUsualAcross : 1.5 * kUsualRest) / by_edges;
    }
  }
  limits[4] = separation.limit(kAim * error2);
  const auto heaviest = [&](int which) {
    return std::ranges::max(limits, {}, [&](const Limit& limit) { return limit.weights[which]; }).weights[which];
  };

  // A tier is at most a third deep, so that its terms stay of the first order. One that is nearly enough will do.
  const double log_ratio = std::log(swarm_.depth.high / swarm_.depth.low);
  const double tiers =
      std::max(1.0, std::ceil(log_ratio / std::log1p(2 * std::min(kDepthShare / heaviest(kInTier), 0.17)) - 0.3));
  if (tiers > kMostLayers) return std::nullopt;
  PerDifference& by = trial.by;
  by[kInTier] = slice_spread(log_ratio, tiers);
  const double left = 1 - by[kInTier] * heaviest(kInTier);
  const double layers = std::clamp(std::ceil(by[kInTier] * heaviest(kInLayer) / (grain * left) - 0.2), 1.0,
                                   std::min<double>(kMostTierLayers, std::floor(kMostLayers / tiers)));
  by[kInLayer] = slice_spread(log_ratio, tiers * layers);
  trial.scheme.tiers = static_cast<int>(tiers);
  trial.scheme.layers = static_cast<int>(tiers * layers);

  // Each direction takes what its own limits leave, and at least half of what the separation does.
  std::array<double, 5> spare{};
  for (int i = 0; i < 5; ++i) spare[i] = 1 - limits[i].used(by);
  if (std::ranges::min(spare) < 0.05) return std::nullopt;
  std::array<double, 2> wanted{};
  for (int a = 0; a < 2; ++a) {
    wanted[a] =
        std::min(spare[a] / limits[a].weights[a], spare[2 + a] / limits[2 + a].weights[a]) * limits[4].weights[a];
  }
  for (int a = 0; a < 2; ++a)
    by[a] = std::min(wanted[a], std::max(spare[4] / 2, spare[4] - wanted[1 - a])) / limits[4].weights[a];
  double fitting = 1;
  for (int a = 0; a < 2; ++a) fitting = std::min(fitting, spare[a] / limits[a].used({by[0], by[1]}));
  for (int a = 0; a < 2; ++a) by[a] *= fitting;
  return trial;
}

bool Accuracy::narrow(Trial& trial, const Sight& sight, const Separation& separation) const {
  Allowance& allowance = trial.scheme.allowance;
  allowance = shadows_;
  for (int round = 0; round < 8; ++round) {
    const double certain2 = square(rim_factor_) * (separation.fixed2 + square(Limit{separation.linear}.used(trial.by)));
    std::array<double, 2> at_edges{};
    double of_light = square(rim_factor_) * separation.mean2(trial.by);
    for (int a = 0; a < 2; ++a) {
      allowance.edge_cycles[a] = static_cast<float>(kDesigns[design_].edge_cycles - trial.fixed[a] / 2);
      const double tile = 2 * sight.angle[a] * kEdgesPerReach / space_.axis[a].tangent;
      const double shift = (trial.cycles(a) - trial.fixed[a] - trial.across(a)) / 2;
      const auto loss = [&](double widths) {
        return mean_edge_loss(widths, allowance.edge_cycles[a], trial.across(a), shift);
      };
      if (exposure_[a] > 0) at_edges[a] = loss(tile);
      if (allowance.shadows > 0) of_light += allowance.shadows * loss(tile * allowance.per_view[a]);
    }
    const double spent2 = of_light + exposure_[0] * at_edges[0] + exposure_[1] * at_edges[1];
    const double left2 = square(envelope_budget_) - certain2;
    if (spent2 <= kAim * left2) {
      // A band shares it out as the plan does. A whole hologram has all the light that its edges belong to.
      const double scale = left2 / (spent2 + 1e-30);
      const bool is_band = space_.axis[1].whole_length() > space_.axis[1].last() + space_.axis[1].step / 2;
      allowance.of_light = static_cast<float>(is_band ? scale * of_light : left2);
      for (int a = 0; a < 2 && is_band; ++a) allowance.of_edge[a] = static_cast<float>(scale * at_edges[a]);
      return true;
    }
    // The errors' power goes about as the fourth power of the width, or less.
    const double narrowing = 0.99 * std::sqrt(std::sqrt(square(envelope_budget_) / (certain2 + spent2 / kAim)));
    for (int a = 0; a < 2; ++a) trial.by[a] *= std::min(narrowing, 1 - 0.025 * round);
  }
  return false;
}

// Deeper tiers have wider edges and less curvature, which leave more cycles. That gain is concave, so a straight line
// from the front to the back stays under it. With a widening of at most 1, no term of the separation grows with depth.
double Accuracy::widening(const Trial& trial, const Sight& sight) const {
  if (trial.scheme.tiers == 1) return 0;
  const Design& design = kDesigns[design_];
  const double growth = std::pow(swarm_.depth.high / swarm_.depth.low, 1 - 1.0 / trial.scheme.tiers);
  const double relief = 1 - std::pow(growth, kReliefPower);
  double most = 1;
  for (int a = 0; a < 2; ++a) {
    const double flatter = trial.tones[a][kInTier] * trial.by[kInTier] * (1 - 1 / growth);
    const double lost = sight.tiling[a].size * lost_[a];
    const double unused = std::max(0.0, design.edge_cycles - trial.cycles(a) - 1.5 * lost);
    const double gained = std::min(design.most_cycles - trial.cycles(a) + flatter, 0.8 * lost * relief + unused);
    most = std::clamp(gained / ((growth - 1) * Limit{trial.tones[a]}.used({trial.by[0], trial.by[1]})), 0.0, most);
  }
  return most;
}

std::optional<Scheme> Accuracy::widest_pencils(const std::array<Tiling, 2>& tiling, double grain) const {
  if (tiling[0].size > largest_[0] || tiling[1].size > largest_[1]) return std::nullopt;
  const Sight sight = sight_of(tiling);
  const Separation separation = separation_of(sight);
  std::optional<Trial> trial = first_guess(sight, separation, grain);
  if (!trial || !narrow(*trial, sight, separation)) return std::nullopt;
  Scheme& scheme = trial->scheme;
  for (int a = 0; a < 2; ++a) {
    scheme.cell[a] = 2 * trial->own[a] * trial->by[a] * swarm_.depth.low;
    scheme.pencil[a] = 2 * (1 - trial->own[a]) * trial->by[a];
  }
  scheme.widening = widening(*trial, sight);
  return scheme;
}

}  // namespace holosum::engine
