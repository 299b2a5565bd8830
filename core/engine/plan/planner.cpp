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
constexpr int kLargestTile = 2048;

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

/// The smallest tile, in whole blocks, that cuts an axis into no more pieces than one of `most` texels would.
Tiling even_tiling(const Axis& axis, double most) {
  const int blocks = ceil_div(axis.texels, kNodes);
  const int most_blocks = static_cast<int>(std::clamp<double>(most, kNodes, kLargestTile) / kNodes);
  return make_tiling(axis, kNodes * ceil_div(blocks, ceil_div(blocks, most_blocks)));
}

class Chooser {
 public:
  Chooser(const Space& space, const EngineOptions& options, const Machine& machine, Use use)
      : space_(space), options_(options), machine_(machine), use_(use) {}

  [[nodiscard]] Scheme culling(Method method, const Swarm& swarm) const {
    return priced(culling_scheme(method, swarm, space_), swarm, space_, machine_, options_.workspace, use_);
  }

  [[nodiscard]] Scheme best(const Swarm& swarm) const {
    Scheme best = culling(Method::kDirect, swarm);
    if (options_.engine == Engine::kDirect) return best;
    double to_beat = options_.engine == Engine::kAuto ? best.cost_ms : kUnaffordable;
    const auto consider = [&](const Scheme& candidate) {
      const Scheme scheme = priced(candidate, swarm, space_, machine_, options_.workspace, use_);
      if (scheme.cost_ms >= to_beat) return;
      best = scheme;
      to_beat = scheme.cost_ms;
    };
    const Accuracy accuracy(swarm, space_, options_.tolerance, machine_.rounding, use_);
    if (accuracy.holds_patches()) consider(culling_scheme(Method::kPatch, swarm, space_));

    const Axis& x = space_.axis[0];
    const Axis& y = space_.axis[1];
    const double most[2] = {accuracy.largest_tile(0), accuracy.largest_tile(1)};
    const auto try_tiles = [&](const std::array<Tiling, 2>& tiling) {
      if (const auto scheme = accuracy.coarsest_cells(tiling)) consider(*scheme);
    };
    std::array<Tiling, 2> previous{};
    double length = kLargestTile * std::max(x.step, y.step);
    while (length >= 1.5 * kNodes * std::min(x.step, y.step)) {
      const std::array tiling = {even_tiling(x, std::min(length / x.step, most[0])),
                                 even_tiling(y, std::min(length / y.step, most[1]))};
      length /= swarm.count > kFewSources ? 1.12 : 1.7;  // For a few sources, a fine search costs more than it saves.
      const bool new_x = tiling[0].size != previous[0].size;
      const bool new_y = tiling[1].size != previous[1].size;
      if (new_x || new_y) try_tiles(tiling);
      if (new_x && new_y && previous[0].size > 0) try_tiles({previous[0], tiling[1]});  // The step between them.
      previous = tiling;
    }
    return best;
  }

 private:
  const Space& space_;
  const EngineOptions& options_;
  const Machine& machine_;
  Use use_;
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
  if (a.scheme.method == Method::kEnvelope || a.scheme.method != b.scheme.method ||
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
    for (int a = 0; a < 2; ++a) {
      const double length = std::max(swarm.across[a].length(), 1e-3);
      layer.cells[a] = static_cast<int>(std::ceil(length / scheme.cell_side(a, growth)));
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
  const Chooser chooser(space, options, machine, use);
  std::vector<Gathered> chosen;
  for (const Gathered& next : choose_slabs(survey, chooser, machine)) {
    Gathered* const last = chosen.empty() ? nullptr : &chosen.back();
    if (last != nullptr && can_share_pass(*last, next)) {
      absorb(*last, next);
      last->scheme = chooser.culling(next.scheme.method, last->swarm);
    } else {
      chosen.push_back(next);
    }
  }
  Partition partition{.bins = std::vector<BinLayers>(kBins)};
  for (const Gathered& gathered : chosen) add_slab(partition, gathered);
  return partition;
}

}  // namespace holosum::engine
