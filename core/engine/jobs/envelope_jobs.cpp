#include "core/engine/jobs/envelope_jobs.hpp"

#include <algorithm>

#include "core/engine/plan/accuracy.hpp"
#include "core/engine/plan/cost.hpp"

namespace holosum::engine {

CellLines::CellLines(const SlabView& view, int axis) {
  for (const Layer& layer : view.layers) {
    const int start = first.emplace_back(static_cast<int>(all.size()));
    const double depth2 = chirp_depth2(view.slab.swarm, view.space, view.slab.scheme, layer, axis);
    for (int line = 0; line < layer.cells[axis]; ++line) {
      all.push_back({layer.origin[axis] + (line + 0.5) / layer.per_length[axis], depth2,
                     static_cast<float>(middle_depth(layer)), 0});
    }
    const auto& by_tile = seen.emplace_back(view.lines_seen(layer, axis));
    int reached = 0;  // Lines come into sight in order.
    for (int tile = 0; tile < view.tiling(axis).count; ++tile) {
      const auto [begin, end] = by_tile[tile];
      if (begin == end) continue;
      for (; reached < end; ++reached) all[start + reached].first_tile = tile;
      span = std::max(span, tile + 1 - all[start + begin].first_tile);
    }
  }
}

EnvelopeJobs::EnvelopeJobs(const SlabView& view) : lines{CellLines(view, 0), CellLines(view, 1)} {
  for (int a = 0; a < 2; ++a) {
    together[a] = group_blocks(view.tiling(a), view.machine).together;
    groups[a] = ceil_div(view.tiling(a).size / kNodes, together[a]);
  }
}

void EnvelopeJobs::list_chunks(const SlabView& view, std::span<const uint32_t> cell_starts) {
  const auto most = static_cast<uint32_t>(view.slab.scheme.job_sources);
  const size_t cells = view.layers.back().cell(0, view.layers.back().cells[1]) - view.layers.front().first_cell;
  chunks.reserve(cells + view.slab.swarm.count / most);
  chunk_starts_.reserve(cells + 1);
  for (size_t index = 0; index < view.layers.size(); ++index) {
    const Layer& layer = view.layers[index];
    const uint32_t* start = &cell_starts[layer.first_cell];
    for (int row = 0; row < layer.cells[1]; ++row) {
      for (int column = 0; column < layer.cells[0]; ++column, ++start) {
        chunk_starts_.push_back(static_cast<int>(chunks.size()));
        const int line = lines[0].first[index] + column;
        occupied_cells += start[1] > start[0];
        for (uint32_t first = start[0]; first < start[1];) {
          const uint32_t left = start[1] - first;
          const uint32_t count = left <= most ? left : kNodes * ceil_div<uint32_t>(left / ceil_div(left, most), kNodes);
          chunks.push_back(
              {first, count, line, lines[0].chirps_of(line), static_cast<int>(ceil_div(start[1] - start[0], most))});
          first += count;
        }
      }
    }
  }
  chunk_starts_.push_back(static_cast<int>(chunks.size()));
}

EnvelopeJobs::Load EnvelopeJobs::add_strips(const SlabView& view, std::span<const uint32_t> cell_starts, int column,
                                            int row, EnvelopeLists& step) const {
  const uint32_t first_cell = view.layers.front().first_cell;
  const auto owner = static_cast<int>(step.tiles.size());
  Load load;
  for (size_t index = 0; index < view.layers.size(); ++index) {
    const Layer& layer = view.layers[index];
    const auto [left, right] = lines[0].seen[index][column];
    const auto [top, bottom] = lines[1].seen[index][row];
    for (int y = top; y < bottom; ++y) {
      const int line = lines[1].first[index] + y;
      const int end = chunk_starts_[layer.cell(right, y) - first_cell];
      for (int chunk = chunk_starts_[layer.cell(left, y) - first_cell]; chunk < end; chunk += kMostStripEnvelopes) {
        const int count = std::min(end - chunk, int{kMostStripEnvelopes});
        step.strips.push_back(
            {{column, row}, line, lines[1].chirps_of(line), chunk, count, step.envelopes + load.envelopes, owner});
        load.envelopes += count;
      }
      load.sources += cell_starts[layer.cell(right, y)] - cell_starts[layer.cell(left, y)];
    }
  }
  return load;
}

void EnvelopeJobs::add_tile(const SlabView& view, const TileStrips& tile, const Load& load, EnvelopeLists& step) const {
  const Machine& machine = view.machine;
  const int across = view.tiling(0).size / kNodes;
  const int down = view.tiling(1).size / kNodes;
  const Region region = view.region(tile.tile[0], tile.tile[1]);
  const double column_ms = across * machine.block_product;
  const double texel_ms = down * (tile.count * column_ms + across * square(kNodes) * machine.field_texel);
  step.tiles.push_back(tile);
  step.envelopes += load.envelopes;
  step.envelope_costs.push_back(
      {load.envelopes, load.envelopes * machine.envelope + load.sources * machine.cell_source, region});
  step.column_costs.push_back({int64_t{tile.count} * groups[0], (load.envelopes + tile.count) * column_ms, region});
  step.texel_costs.push_back({groups[1] * across, texel_ms, region});
}

void EnvelopeJobs::list_steps(const SlabView& view, std::span<const uint32_t> cell_starts,
                              const std::function<void(EnvelopeLists&)>& take) const {
  const int across = view.tiling(0).size / kNodes;
  // The adjoint stores no envelopes, but stages the tiles' texels.
  const int64_t staged_bytes =
      view.use == Use::kOnce ? 0 : int64_t{view.tiling(0).size} * view.tiling(1).size * int64_t{sizeof(Complex)};
  EnvelopeLists step;
  const auto end_step = [&](double done) {
    step.share.to = done;
    take(step);
    step = {.share = {done}};
  };
  for (int row = 0; row < view.tiling(1).count; ++row) {
    for (int column = 0; column < view.tiling(0).count; ++column) {
      auto first = static_cast<int>(step.strips.size());
      Load load = add_strips(view, cell_starts, column, row, step);
      if (load.envelopes == 0) continue;
      const int64_t bytes = std::ssize(step.strips) * across * view.machine.block_bytes +
                            std::max(int64_t{step.envelopes + load.envelopes} * view.machine.block_bytes,
                                     (std::ssize(step.tiles) + 1) * staged_bytes);
      if (!step.tiles.empty() && bytes > view.step_bytes) {
        step.strips.resize(first);
        end_step(view.tiles_before(column, row));
        first = 0;
        load = add_strips(view, cell_starts, column, row, step);
      }
      add_tile(view, {{column, row}, first, static_cast<int>(step.strips.size()) - first}, load, step);
    }
  }
  if (!step.tiles.empty()) end_step(1);
}

}  // namespace holosum::engine
