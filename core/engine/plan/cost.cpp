#include "core/engine/plan/cost.hpp"

#include "core/engine/maths/node_wave.hpp"

namespace holosum::engine {
namespace {

constexpr double kMostCells = 1 << 18;

// Tensor cores truncate as they accumulate, and float sums of equal terms drift, so no job adds more than this.
constexpr int kMostJobSources = 2048;
constexpr int kMostDirectJobSources = 512;

/// A swarm and a scheme along one axis.
struct AxisLoad {
  double lines;         // Of cells, in a typical layer.
  double lit_tiles;     // That one source lights.
  double seen_tiles;    // That one source's cell lights.
  double swarm_tiles;   // That any source lights.
  double window_lines;  // That one tile sees, at most.
};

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

AxisLoad axis_load(const Scheme& scheme, const Swarm& swarm, const Axis& axis, int a) {
  const Interval& across = swarm.across[a];
  const Tiling& tiling = scheme.tiling[a];
  const double depth = std::sqrt(swarm.depth.low * swarm.depth.high);
  const double growth = std::pow(depth / swarm.depth.low, 1 - 1.0 / scheme.layers);
  const double lines = std::max(1.0, across.length() / scheme.cell_side(a, growth) + 0.5);
  const double reach = depth * axis.tangent;
  const double cell_reach = (scheme.layers > 1 ? reach : swarm.depth.high * axis.tangent) + across.length() / lines / 2;
  const double middle = (across.low + across.high) / 2;
  const double window = 2 * swarm.depth.high * axis.tangent + tiling.size * axis.step;
  return {lines, tiles_met(across, reach, tiling, axis.step), tiles_met(across, cell_reach, tiling, axis.step),
          tiles_met({middle, middle}, reach + across.length() / 2, tiling, axis.step),
          std::min(across.length(), window) / scheme.cell[a] + 2};
}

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

}  // namespace

// A place left idle in a group costs nearly as much as a busy one, and a larger group than the usual fills a GPU
// unevenly.
Grouping group_blocks(const Tiling& tiling, const Machine& machine) {
  const int blocks = tiling.size / kNodes;
  Grouping best{machine.together, kUnaffordable};
  for (int together = machine.together; 2 * together <= 3 * machine.together; ++together) {
    const int idle = ceil_div(blocks, together) * together - blocks;
    const double ms = machine.block_product * (1 + 0.8 * idle / blocks) * (together > machine.together ? 1.2 : 1);
    if (ms < best.product_ms) best = {together, ms};
  }
  return best;
}

Scheme priced(Scheme scheme, const Swarm& swarm, const Space& space, const Machine& machine, int64_t workspace,
              Use use) {
  const AxisLoad x = axis_load(scheme, swarm, space.axis[0], 0);
  const AxisLoad y = axis_load(scheme, swarm, space.axis[1], 1);
  const auto sources = static_cast<double>(swarm.count);
  const double cells = scheme.layers * x.lines * y.lines;
  const double seen = x.seen_tiles * y.seen_tiles;
  const double tiles = occupied(x.swarm_tiles * y.swarm_tiles, 2 * sources * seen);
  const double tile_texels = static_cast<double>(scheme.tiling[0].size) * scheme.tiling[1].size;
  const double tile_blocks = tile_texels / square(kNodes);
  scheme.cost_ms = tiles * tile_texels * machine.field_texel + (cells + 5 * tiles) * machine.list_entry;

  if (scheme.method != Method::kEnvelope) {
    const bool direct = scheme.method == Method::kDirect;
    scheme.job_sources = direct ? job_sources(10 * sources * seen, machine, 32, kMostDirectJobSources)
                                : job_sources(3 * sources * seen, machine, 128, kMostJobSources);
    const double each = direct ? tile_texels * machine.direct_term : machine.patch_source;
    const double jobs = std::max(tiles, sources * seen / scheme.job_sources);
    const double busy = sources * (seen * machine.candidate + x.lit_tiles * y.lit_tiles * each);
    scheme.cost_ms += kernel_ms(busy, direct ? 8 * jobs : jobs, machine);
    if (jobs > tiles)
      scheme.cost_ms += machine.launch + jobs * (tile_texels * machine.field_texel + machine.list_entry);
    return scheme;
  }

  scheme.job_sources = job_sources(sources * seen, machine, 128, kMostJobSources);
  const double chunks = std::max(occupied(cells, sources), sources / scheme.job_sources);
  const double envelopes = chunks * seen;
  const double strips = occupied(scheme.layers * y.lines * y.seen_tiles * x.swarm_tiles, envelopes);
  const double column_blocks = static_cast<double>(scheme.tiling[0].size) / kNodes;
  const double chirps = scheme.layers * (x.lines * (x.seen_tiles + 1) * scheme.tiling[0].size +
                                         y.lines * (y.seen_tiles + 1) * scheme.tiling[1].size);
  scheme.cost_ms += machine.launch + chirps * machine.chirp + (chunks + strips + 8 * tiles) * machine.list_entry +
                    kernel_ms(sources * seen * machine.cell_source + envelopes * machine.envelope, envelopes, machine) +
                    kernel_ms((envelopes + strips) * column_blocks * group_blocks(scheme.tiling[0], machine).product_ms,
                              strips * column_blocks, machine) +
                    kernel_ms(strips * tile_blocks * group_blocks(scheme.tiling[1], machine).product_ms,
                              tiles * tile_blocks, machine);

  const double most_envelopes =
      std::min(sources, scheme.layers * x.window_lines * y.window_lines) + sources / scheme.job_sources;
  const double most_strips = std::min(sources, scheme.layers * y.window_lines) + most_envelopes / kMostStripEnvelopes;
  const double staged_bytes = use == Use::kOnce ? 0 : tile_texels * sizeof(Complex);
  const double tile_bytes =
      std::max(most_envelopes * machine.block_bytes, staged_bytes) + most_strips * column_blocks * machine.block_bytes;
  const auto budget = static_cast<double>(workspace);
  if (cells > kMostCells || tile_bytes > budget / 3 || 2 * chirps * sizeof(Complex) > budget / 8) {
    scheme.cost_ms = kUnaffordable;
  }
  return scheme;
}

}  // namespace holosum::engine
