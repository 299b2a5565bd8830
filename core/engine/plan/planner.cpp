#include <numeric>

#include "core/engine/maths/direct_wave.hpp"
#include "core/engine/maths/node_wave.hpp"
#include "core/engine/plan/accuracy.hpp"
#include "core/engine/plan/cost.hpp"
#include "core/engine/plan/partition.hpp"

namespace holosum::engine {
namespace {

constexpr double kSlabDepthRatio = 1.6;
constexpr double kCulledDepthRatio = 2.1;
constexpr double kThinSlabDepthRatio = 1.3;
constexpr double kWorthSplitting = 100;  // A slab's cost, in launches.
constexpr int64_t kFewSources = 2048;    // Cheaper to cull in every tile than to give a pass of their own.
constexpr int kSmallestTile = 16, kLargestTile = 2048;
constexpr int kTileGrain = 8;  // So that a tile's rows start on whole sectors of memory.

// Finer cells leave pencils wider, and cost more to find and to gather.
constexpr std::array kGrains = {0.03, 0.045, 0.07, 0.1, 0.15, 0.23, 0.33};

// Under this tolerance, rounding leaves so little of it that operands in two parts may be the faster.
constexpr double kWorthTwoParts = 5;  // Times the rounding.

/// A swarm, and the bins of the survey that it covers.
struct Gathered {
  Swarm swarm;
  int first_bin, last_bin;
  Scheme scheme;
};

Swarm swarm_of_bin(const Survey& survey, int bin) {
  const auto interval = [&](int coordinate) {
    const uint32_t* const bounds = &survey.bounds[6 * bin + 2 * coordinate];
    return Interval{-from_ordered(bounds[0]), from_ordered(bounds[1])};
  };
  const int group = bin / kDepthBins;
  return {survey.counts[bin], group >= kGrades, group % kGrades, {interval(0), interval(1)}, interval(2)};
}

void absorb(Gathered& into, const Gathered& other) {
  const auto widen = [](Interval& a, const Interval& b) { a = {std::min(a.low, b.low), std::max(a.high, b.high)}; };
  into.swarm.count += other.swarm.count;
  widen(into.swarm.across[0], other.swarm.across[0]);
  widen(into.swarm.across[1], other.swarm.across[1]);
  widen(into.swarm.depth, other.swarm.depth);
  into.last_bin = other.last_bin;
}

/// The swarms in bins [begin, end), each within `ratio` in depth.
std::vector<Gathered> gather_swarms(const Survey& survey, int begin, int end, double ratio) {
  std::vector<Gathered> swarms;
  for (int bin = begin; bin < end; ++bin) {
    if (survey.counts[bin] == 0) continue;
    const Gathered next{swarm_of_bin(survey, bin), bin, bin};
    if (!swarms.empty() && swarms.back().first_bin / kDepthBins == bin / kDepthBins &&
        next.swarm.depth.high <= ratio * swarms.back().swarm.depth.low) {
      absorb(swarms.back(), next);
    } else {
      swarms.push_back(next);
    }
  }
  return swarms;
}

/// For the direct and patch methods, cells serve only to spare a tile the sources that are far from it.
Scheme culling_scheme(Method method, const Swarm& swarm, const Space& space) {
  const int tile = method == Method::kDirect ? kDirectTile : kNodes;
  const double most_lines = std::clamp(std::sqrt(static_cast<double>(swarm.count)), 1.0, 256.0);
  Scheme scheme{method, {make_tiling(space.axis[0], tile), make_tiling(space.axis[1], tile)}};
  for (int a = 0; a < 2; ++a) {
    const Axis& axis = space.axis[a];
    scheme.cell[a] =
        std::max({swarm.depth.high * axis.tangent / 4, tile * axis.step / 2, swarm.across[a].length() / most_lines});
  }
  return scheme;
}

/// The smallest tile that cuts an axis into no more pieces than one of `most` texels would.
Tiling even_tiling(const Axis& axis, double most, int grain) {
  const int largest = grain * static_cast<int>(std::clamp<double>(most, kSmallestTile, kLargestTile) / grain);
  const int size = ceil_div(axis.texels, ceil_div(axis.texels, std::max(largest, kSmallestTile)));
  return make_tiling(axis, kTileGrain * ceil_div(size, kTileGrain));
}

class Chooser {
 public:
  Chooser(const Market& market, const EngineOptions& options) : market_(market), options_(options) {}

  [[nodiscard]] Scheme culling(Method method, bool split, const Swarm& swarm) const {
    Scheme scheme = culling_scheme(method, swarm, market_.space);
    scheme.split = split;
    return priced(scheme, swarm, market_);
  }

  [[nodiscard]] Scheme best(const Swarm& swarm) const {
    const Scheme direct = culling(Method::kDirect, false, swarm);
    if (options_.engine == Engine::kDirect) return direct;
    Scheme best = direct;
    if (options_.engine != Engine::kAuto) best.cost_ms = kUnaffordable;
    const Machine& machine = market_.machine;
    for (const bool split : {false, true}) {
      const double rounding = machine.products(split).rounding;
      if (split && (rounding == machine.plain.rounding || options_.tolerance > kWorthTwoParts * machine.plain.rounding))
        break;
      const Accuracy accuracy(swarm, market_.space, options_.tolerance, rounding, market_.use);
      if (accuracy.holds_patches()) keep_cheaper(best, culling(Method::kPatch, split, swarm));
      keep_cheaper(best, best_envelopes(swarm, accuracy, split, best.cost_ms));
    }
    return best.method == Method::kDirect ? direct : best;
  }

 private:
  static bool keep_cheaper(Scheme& best, const Scheme& other) {
    const bool cheaper = other.cost_ms < best.cost_ms;
    if (cheaper) best = other;
    return cheaper;
  }

  /// Goes from large tiles to small ones, until their sources alone cost too much. Then it tunes the grain.
  [[nodiscard]] Scheme best_envelopes(const Swarm& swarm, const Accuracy& accuracy, bool split, double to_beat) const {
    const Axis &x = market_.space.axis[0], &y = market_.space.axis[1];
    const double most[2] = {accuracy.largest_tile(0), accuracy.largest_tile(1)};
    const bool few = swarm.count <= kFewSources;  // Then a fine search costs more than it saves.
    Scheme best{.cost_ms = kUnaffordable};
    const int usual_grain = swarm.count > 50'000 ? 3 : 5;
    int best_grain = usual_grain;
    const auto with_grain = [&](const std::array<Tiling, 2>& tiling, int grain) {
      std::optional<Scheme> scheme = accuracy.widest_pencils(tiling, kGrains[grain]);
      if (!scheme) return kUnaffordable;
      scheme->split = split;
      const Scheme costed = priced(*scheme, swarm, market_);
      if (keep_cheaper(best, costed)) best_grain = grain;
      return costed.cost_ms;
    };
    // Large tiles have many cells, so the grain starts coarse, and grows finer for as long as that pays.
    int grain = std::ssize(kGrains) - 1;
    const auto consider = [&](const std::array<Tiling, 2>& tiling) {
      const double cost_ms = with_grain(tiling, grain);
      if (grain > usual_grain && cost_ms < 2 * best.cost_ms && with_grain(tiling, grain - 1) < cost_ms) --grain;
    };
    if (std::min(most[0], most[1]) < kSmallestTile) return best;
    std::array<Tiling, 2> previous{};
    double length = std::max(std::min<double>({most[0], kLargestTile, 1.0 * x.texels + kTileGrain}) * x.step,
                             std::min<double>({most[1], kLargestTile, 1.0 * y.texels + kTileGrain}) * y.step);
    while (length >= kSmallestTile * std::min(x.step, y.step)) {
      // A block that is partly empty costs as much as a full one, so only small tiles have one.
      const auto cut = [&](const Axis& axis, double largest) {
        const double size = std::min(length / axis.step, largest);
        return even_tiling(axis, size, size < 4 * kNodes || size >= axis.texels ? kTileGrain : kNodes);
      };
      const std::array tiling = {cut(x, most[0]), cut(y, most[1])};
      length /= few ? 1.7 : 1.12;
      const bool new_x = tiling[0].size != previous[0].size, new_y = tiling[1].size != previous[1].size;
      if (new_x && new_y && previous[0].size > 0) consider({previous[0], tiling[1]});  // The step between them.
      previous = tiling;
      if (!new_x && !new_y) continue;
      const double sources_ms =
          source_tiles(tiling, swarm, market_.space) * market_.machine.products(split).pencil_source;
      if (sources_ms > std::min(to_beat, best.cost_ms)) break;
      consider(tiling);
    }
    if (best.cost_ms == kUnaffordable || few) return best;
    const std::array tiling = best.tiling;
    for (const int step : {-1, 1}) {
      for (int next = best_grain + step; next >= 0 && next < std::ssize(kGrains) && next == best_grain + step;
           next += step)
        with_grain(tiling, next);
    }
    return best;
  }

  const Market& market_;
  const EngineOptions& options_;
};

/// A slab's tiles are sized for its front. Where the slab is costly, thinner ones may repay their own passes.
std::vector<Gathered> choose_slabs(const Survey& survey, const Chooser& chooser, const Machine& machine) {
  std::vector<Gathered> slabs;
  for (Gathered& whole : gather_swarms(survey, 0, kBins, kSlabDepthRatio)) {
    whole.scheme = chooser.best(whole.swarm);
    if (whole.scheme.method != Method::kDirect && whole.scheme.cost_ms > kWorthSplitting * machine.launch &&
        whole.swarm.depth.high > kThinSlabDepthRatio * whole.swarm.depth.low) {
      std::vector<Gathered> thin = gather_swarms(survey, whole.first_bin, whole.last_bin + 1, kThinSlabDepthRatio);
      double cost_ms = 0;
      for (Gathered& part : thin) {
        part.scheme = chooser.best(part.swarm);
        cost_ms += part.scheme.cost_ms;
      }
      if (cost_ms < whole.scheme.cost_ms) {
        slabs.insert(slabs.end(), thin.begin(), thin.end());
        continue;
      }
    }
    slabs.push_back(whole);
  }
  return slabs;
}

/// The direct and patch methods treat each source alike, so slabs of either can be joined. That saves a pass over the
/// field, and costs culling, since every source is then taken to reach as far as the deepest.
bool can_share_pass(const Gathered& a, const Gathered& b) {
  if (a.scheme.method == Method::kEnvelope || a.scheme.method != b.scheme.method || a.scheme.split != b.scheme.split ||
      a.swarm.in_front != b.swarm.in_front) {
    return false;
  }
  return a.swarm.count + b.swarm.count <= kFewSources ||
         (a.swarm.grade == b.swarm.grade && b.swarm.depth.high <= kCulledDepthRatio * a.swarm.depth.low);
}

void add_slab(Partition& partition, const Gathered& gathered) {
  const Swarm& swarm = gathered.swarm;
  const Scheme& scheme = gathered.scheme;
  const int first_layer = static_cast<int>(partition.layers.size());
  const double octaves = std::log2(swarm.depth.high / swarm.depth.low) / scheme.layers;
  for (int i = 0; i < scheme.layers; ++i) {
    const double growth = std::exp2(i * octaves);
    Layer layer{.first_cell = partition.cells, .front = swarm.depth.low * growth};
    layer.back = layer.front * std::exp2(octaves);
    layer.middle = static_cast<float>(middle_depth(layer.front, layer.back));
    for (int a = 0; a < 2; ++a) {
      const double length = std::max(swarm.across[a].length(), 1e-3);
      layer.cells[a] = static_cast<int>(std::ceil(length / (scheme.cell[a] * growth)));
      layer.origin[a] = static_cast<float>(swarm.across[a].low);
      layer.per_length[a] = static_cast<float>(layer.cells[a] / length);
    }
    partition.cells += layer.cells[0] * layer.cells[1];
    partition.layers.push_back(layer);
  }
  partition.slabs.push_back({swarm, scheme, first_layer});
  std::fill(partition.bins.begin() + gathered.first_bin, partition.bins.begin() + gathered.last_bin + 1,
            BinLayers{first_layer, scheme.layers, static_cast<float>(1 / swarm.depth.low),
                      scheme.layers > 1 ? static_cast<float>(1 / octaves) : 0});
}

}  // namespace

Partition partition_sources(const Survey& survey, const Space& space, const EngineOptions& options,
                            const Machine& machine, Use use) {
  const Market market{space, machine, options.workspace, use, std::reduce(survey.counts, survey.counts + kBins)};
  const Chooser chooser(market, options);
  std::vector<Gathered> chosen;
  for (const Gathered& next : choose_slabs(survey, chooser, machine)) {
    Gathered* const last = chosen.empty() ? nullptr : &chosen.back();
    if (last != nullptr && can_share_pass(*last, next)) {
      absorb(*last, next);
      last->scheme = chooser.culling(next.scheme.method, next.scheme.split, last->swarm);
    } else {
      chosen.push_back(next);
    }
  }
  Partition partition{.bins = std::vector<BinLayers>(kBins)};
  for (const Gathered& gathered : chosen) {
    if (gathered.scheme.method != Method::kEnvelope) add_slab(partition, gathered);
  }
  partition.listed_cells = partition.cells;
  const auto listed = std::ssize(partition.slabs);
  for (int tiers = 0; const Gathered& gathered : chosen) {
    if (gathered.scheme.method != Method::kEnvelope) continue;
    add_slab(partition, gathered);
    partition.slabs.back().first_tier = tiers;
    tiers += gathered.scheme.tiers;
  }
  std::ranges::rotate(partition.slabs, partition.slabs.begin() + listed);
  return partition;
}

}  // namespace holosum::engine
