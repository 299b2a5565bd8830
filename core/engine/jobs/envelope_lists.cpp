#include "core/engine/jobs/envelope_lists.hpp"

#include <algorithm>

#include "core/engine/plan/cost.hpp"

namespace holosum::engine {
namespace {

struct Load {
  int envelopes = 0, pencils = 0;
  double sources = 0;
};

Load add_strips(const SlabView& view, const Census& census, int column, int row, EnvelopeLists& step) {
  const auto owner = static_cast<int>(step.tiles.size());
  Load load;
  for (int index = view.slab.first_tier; index < view.slab.first_tier + view.slab.scheme.tiers; ++index) {
    const Tier& tier = census.tier(index);
    const Census::Fans& fans = census.fans(index);
    const int across = column - fans.first_tile[0], down = row - fans.first_tile[1];
    if (across < 0 || across >= std::ssize(fans.along[0]) || down < 0 || down >= std::ssize(fans.along[1])) continue;
    const Census::Fan columns = fans.along[0][across], rows = fans.along[1][down];
    for (int line = rows.first; line < rows.first + rows.count; ++line) {
      const StripTally tally = census.tally(tier, line, across);
      for (int skip = 0; skip < tally.chunks(); skip += kMostStripEnvelopes) {
        const auto& [shape, chirp] = fans.row_chirps[line];
        const int count = std::min(tally.chunks() - skip, int{kMostStripEnvelopes});
        step.strips.push_back({.tile = {column, row},
                               .shape = shape,
                               .chirp = chirp,
                               .tier = index,
                               .row = tier.first_line[1] + line,
                               .first_column = tier.first_line[0] + columns.first,
                               .first_pencil = tier.first_pencil + line * tier.lines[0] + columns.first,
                               .pencils = columns.count,
                               .skip = skip,
                               .count = count,
                               .first_envelope = step.envelopes + load.envelopes,
                               .owner = owner});
        load.envelopes += count;
      }
      load.sources += tally.sources();
      load.pencils += tally.pencils();
    }
  }
  return load;
}

void add_tile(const SlabView& view, const std::array<int, 2>& groups, const TileStrips& tile, const Load& load,
              EnvelopeLists& step) {
  const Machine& machine = view.machine;
  const Products& products = view.products();
  const int across = view.tiling(0).blocks(), down = view.tiling(1).blocks();
  const Region region = view.region(tile.tile[0], tile.tile[1]);
  const double envelope_ms = products.envelope + view.slab.scheme.runs * machine.cell_run;
  const double column_ms = across * products.block_product;
  const double texel_ms = down * (tile.count * column_ms + across * square(kNodes) * machine.field_texel);
  step.tiles.push_back(tile);
  step.envelopes += load.envelopes;
  step.most_pencils = std::max(step.most_pencils, load.pencils);
  step.envelope_costs.push_back(
      {load.envelopes, load.envelopes * envelope_ms + load.sources * products.pencil_source, region});
  step.column_costs.push_back({int64_t{tile.count} * groups[0], (load.envelopes + tile.count) * column_ms, region});
  step.texel_costs.push_back({groups[1] * across, texel_ms, region});
}

}  // namespace

void list_envelope_jobs(const SlabView& view, const Census& census, EnvelopeLists& step,
                        const std::function<void(EnvelopeLists&)>& take) {
  const int across = view.tiling(0).blocks(), block_bytes = view.products().block_bytes;
  const std::array groups = {view.grouping(0).groups, view.grouping(1).groups};
  // The adjoint stores no envelopes, but stages the tiles' texels.
  const int64_t staged_bytes =
      view.use == Use::kOnce ? 0 : int64_t{across} * view.tiling(1).blocks() * EnvelopeAdjointStep::kStagedBytes;
  const auto begin_step = [&](double done) {
    step.strips.clear();
    step = {.strips = std::move(step.strips), .share = {done}};
  };
  begin_step(0);
  const auto end_step = [&](double done) {
    step.share.to = done;
    take(step);
    begin_step(done);
  };
  for (int row = 0; row < view.tiling(1).count; ++row) {
    for (int column = 0; column < view.tiling(0).count; ++column) {
      auto first = static_cast<int>(step.strips.size());
      Load load = add_strips(view, census, column, row, step);
      if (load.envelopes == 0) continue;
      const int64_t bytes = std::ssize(step.strips) * across * block_bytes +
                            std::max(int64_t{step.envelopes + load.envelopes} * (block_bytes + int{sizeof(Chirp)}),
                                     (std::ssize(step.tiles) + 1) * staged_bytes);
      if (!step.tiles.empty() && bytes > view.step_bytes) {
        step.strips.resize(first);
        end_step(view.tiles_before(column, row));
        first = 0;
        load = add_strips(view, census, column, row, step);
      }
      add_tile(view, groups, {{column, row}, first, static_cast<int>(step.strips.size()) - first}, load, step);
    }
  }
  if (!step.tiles.empty()) end_step(1);
}

}  // namespace holosum::engine
