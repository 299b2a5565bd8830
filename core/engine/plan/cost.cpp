#include "core/engine/plan/cost.hpp"

#include "core/engine/work/pencils.hpp"

namespace holosum::engine {
namespace {

constexpr double kMostCells = 1 << 23, kMostPencils = 1 << 26;
constexpr int kMostDirectJobSources = 512;

/// How many tiles a stretch of `reach` to either side meets, averaged over its place in `across`.
double tiles_met(const Interval& across, double reach, const Tiling& tiling, double step) {
  constexpr int kPlaces = 4;
  const double tile = tiling.size * step;
  double total = 0;
  for (int i = 0; i < kPlaces; ++i) {
    const double x = across.low + across.length() * (i + 0.5) / kPlaces + tiling.overhang * step;
    total += std::max(tile, std::min(x + reach + tile / 2, tiling.count * tile) - std::max(x - reach - tile / 2, 0.0));
  }
  return total / (kPlaces * tile);
}

double usual_depth(const Swarm& swarm) { return std::sqrt(swarm.depth.low * swarm.depth.high); }

/// A swarm and a scheme along one axis.
struct AxisLoad {
  AxisLoad(const Scheme& scheme, const Swarm& swarm, const Axis& axis, int a) {
    const Interval& across = swarm.across[a];
    const double reach = usual_depth(swarm) * axis.tangent, middle = (across.low + across.high) / 2;
    const double growth = scheme.layers > 1 ? usual_depth(swarm) / swarm.depth.low : 1;
    cells = std::max(1.0, across.length() / (scheme.cell[a] * growth) + 0.5);
    const double cell_reach =
        (scheme.layers > 1 ? reach : swarm.depth.high * axis.tangent) + across.length() / cells / 2;
    lit_tiles = tiles_met(across, reach, scheme.tiling[a], axis.step);
    seen_tiles = tiles_met(across, cell_reach, scheme.tiling[a], axis.step);
    swarm_tiles = tiles_met({middle, middle}, reach + across.length() / 2, scheme.tiling[a], axis.step);
  }

  double cells;        // In a typical layer.
  double lit_tiles;    // That one source lights.
  double seen_tiles;   // That one source's cell lights.
  double swarm_tiles;  // That any source lights.
};

/// The lines of pencils along one axis.
struct FanLoad {
  FanLoad(const Scheme& scheme, const Swarm& swarm, const Axis& axis, const AxisLoad& load, int a) {
    const Interval& across = swarm.across[a];
    const double thickness = std::log(swarm.depth.high / swarm.depth.low) / scheme.tiers;
    const double depth = usual_depth(swarm) / (1 + thickness / 2), cone = 2 * axis.tangent;
    const double farthest = std::max(across.high, axis.last() - across.low);
    // Through a tier's depth, a source's direction slides by a share of itself.
    const double slide = farthest * thickness, width = scheme.pencil_width(a, depth / swarm.depth.low);
    const double tile = scheme.tiling[a].size * axis.step;
    const double seen = load.seen_tiles * (across.length() + std::min(slide, depth * cone * thickness) / 2) / depth;
    lines = std::max(load.swarm_tiles, seen / width + load.swarm_tiles / 2);
    most = std::min((across.length() + slide) / swarm.depth.low, cone * (1 + thickness) + tile / swarm.depth.low) /
               scheme.pencil[a] +
           2;
  }

  double lines;  // Of all tiles, in a typical tier.
  double most;   // Of one tile.
};

/// How many of `places` get at least one of `things` that are dropped at random.
double occupied(double places, double things) { return -places * std::expm1(-things / places); }

/// Jobs small enough that each worker gets several, and the last to finish keeps no one waiting long.
int job_sources(double source_tiles, const Machine& machine, int fewest, int most) {
  return kNodes * static_cast<int>(std::clamp<double>(source_tiles / (6 * machine.workers), fewest, most) / kNodes);
}

/// A kernel's time, where too few jobs leave part of the device idle.
double kernel_ms(double busy_ms, double jobs, const Machine& machine) {
  return machine.launch + busy_ms * std::max(1.0, machine.workers / 4.0 / std::max(jobs, 1.0));
}

/// What both kinds of method pay for.
struct Load {
  AxisLoad x, y;
  double sources, seen, tiles, tile_texels, cells;
};

void price_tiles(Scheme& scheme, const Load& load, const Machine& machine) {
  const bool direct = scheme.method == Method::kDirect;
  const Products& products = machine.products(scheme.split);
  const double pairs = load.sources * load.seen;
  scheme.job_sources = direct ? job_sources(10 * pairs, machine, 32, kMostDirectJobSources)
                              : job_sources(3 * pairs, machine, 128, products.most_sources);
  const double each = direct ? load.tile_texels * machine.direct_term : products.patch_source;
  const double jobs = std::max(load.tiles, pairs / scheme.job_sources);
  const double busy = pairs * machine.candidate + load.sources * load.x.lit_tiles * load.y.lit_tiles * each;
  scheme.cost_ms += load.cells * machine.list_entry + kernel_ms(busy, direct ? 8 * jobs : jobs, machine);
  if (jobs > load.tiles)
    scheme.cost_ms += machine.launch + jobs * (load.tile_texels * machine.field_texel + machine.list_entry);
}

void price_envelopes(Scheme& scheme, const Load& load, const Swarm& swarm, const Market& market) {
  const Machine& machine = market.machine;
  const Products& products = machine.products(scheme.split);
  const FanLoad x(scheme, swarm, market.space.axis[0], load.x, 0), y(scheme, swarm, market.space.axis[1], load.y, 1);
  const double pairs = load.sources * load.seen, pencils = scheme.tiers * x.lines * y.lines;
  scheme.job_sources = job_sources(2 * pairs, machine, 128, products.most_sources);
  // Pencils hold from none to about twice the mean, so their chunks are not all full.
  const double envelopes =
      std::max(occupied(pencils, pairs), pairs / scheme.job_sources + 0.55 * occupied(pencils, pairs));
  const double rows = scheme.tiers * y.lines * load.x.swarm_tiles;
  const double strips = std::max(occupied(rows, envelopes), envelopes / kMostStripEnvelopes);
  const double across = scheme.tiling[0].blocks(), tile_blocks = across * scheme.tiling[1].blocks();
  scheme.runs = static_cast<double>(scheme.layers) / scheme.tiers *
                (1 + std::min(load.y.cells, scheme.pencil[1] * swarm.depth.low / scheme.cell[1]));
  const double runs_ms = scheme.runs * machine.cell_run;
  const auto product_ms = [&](int a) { return products.block_product * group_blocks(scheme.tiling[a], machine).waste; };
  scheme.cost_ms +=
      machine.launch + load.cells * machine.table_entry + pencils * runs_ms +
      (scheme.tiers * (x.lines + y.lines) + rows / 4 + 2 * strips + 8 * load.tiles) * machine.list_entry +
      kernel_ms(pairs * products.pencil_source + envelopes * (products.envelope + runs_ms), envelopes, machine) +
      kernel_ms((envelopes + strips) * across * product_ms(0), strips * across, machine) +
      kernel_ms(strips * tile_blocks * product_ms(1), load.tiles * tile_blocks, machine);

  const double most_envelopes =
      std::min(load.sources, scheme.tiers * x.most * y.most) + load.sources / scheme.job_sources;
  const double most_strips = std::min(load.sources, scheme.tiers * y.most) + most_envelopes / kMostStripEnvelopes;
  const double staged_bytes = market.use == Use::kOnce ? 0 : tile_blocks * square(kNodes) * sizeof(Complex);
  const double tile_bytes =
      std::max(most_envelopes * products.block_bytes, staged_bytes) + most_strips * across * products.block_bytes;
  // The slabs share the tables' room by their sources, and the counts above may be a third too low.
  const auto budget = static_cast<double>(market.workspace);
  const double share = 0.02 + 0.7 * load.sources / static_cast<double>(market.sources);
  const double table_bytes = (load.cells + pencils) * sizeof(uint32_t) + rows * sizeof(StripTally);
  if (load.cells > kMostCells || pencils > share * kMostPencils || x.most > StripTally::kMostPencils ||
      tile_bytes > budget / 3 || table_bytes > share * budget / 8) {
    scheme.cost_ms = kUnaffordable;
  }
}

}  // namespace

// A place left idle in a group costs nearly as much as a busy one, and a larger group than the usual fills a GPU
// unevenly.
Grouping group_blocks(const Tiling& tiling, const Machine& machine) {
  const int blocks = tiling.blocks();
  Grouping best{.waste = kUnaffordable};
  for (int together = machine.together; 2 * together <= 3 * machine.together; ++together) {
    const int groups = ceil_div(blocks, together);
    const double waste = (1 + 0.8 * (groups * together - blocks) / blocks) * (together > machine.together ? 1.2 : 1);
    if (waste < best.waste) best = {together, groups, waste};
  }
  return best;
}

double source_tiles(const std::array<Tiling, 2>& tiling, const Swarm& swarm, const Space& space) {
  auto total = static_cast<double>(swarm.count);
  for (int a = 0; a < 2; ++a)
    total *= tiles_met(swarm.across[a], usual_depth(swarm) * space.axis[a].tangent, tiling[a], space.axis[a].step);
  return total;
}

Scheme priced(Scheme scheme, const Swarm& swarm, const Market& market) {
  const Machine& machine = market.machine;
  Load load{{scheme, swarm, market.space.axis[0], 0}, {scheme, swarm, market.space.axis[1], 1}};
  load.sources = static_cast<double>(swarm.count);
  load.seen = load.x.seen_tiles * load.y.seen_tiles;
  load.tiles = occupied(load.x.swarm_tiles * load.y.swarm_tiles, 2 * load.sources * load.seen);
  load.tile_texels = static_cast<double>(scheme.tiling[0].size) * scheme.tiling[1].size;
  load.cells = scheme.layers * load.x.cells * load.y.cells;
  scheme.cost_ms = load.tiles * (load.tile_texels * machine.field_texel + 5 * machine.list_entry);
  scheme.method == Method::kEnvelope ? price_envelopes(scheme, load, swarm, market)
                                     : price_tiles(scheme, load, machine);
  return scheme;
}

}  // namespace holosum::engine
