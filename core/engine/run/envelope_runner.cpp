#include "core/engine/run/envelope_runner.hpp"

#include "core/engine/plan/accuracy.hpp"
#include "core/engine/plan/cost.hpp"

namespace holosum::engine {

EnvelopeRunner::EnvelopeRunner(Memory& memory)
    : lines_{Lines(memory), Lines(memory)},
      interpolator_(memory),
      device_chunks_(memory),
      device_strips_(memory),
      device_tiles_(memory) {
  interpolator_.assign({&interpolator(), 1});
}

void EnvelopeRunner::run(const SlabRun& run) {
  const TableWork tables{run.pass, {list_lines(run, 0), list_lines(run, 1)}, interpolator_.data()};
  const int entries = tables.entries(0) + tables.entries(1);
  const UnitRun table_cost{ceil_div(entries, kLanes), entries * run.machine.chirp};
  run.scheduler.run(tables, {&table_cost, 1}, run.share.part(0, 0));

  cell_starts_ = run.kernels.cell_starts();  // All of the above ran beside the sort.
  list_chunks(run);
  step_ = {run.pass, {tables.tables[0], tables.tables[1]}, interpolator_.data(), device_chunks_.data()};
  for (int a = 0; a < 2; ++a) {
    step_.together[a] = group_blocks(run.pass.tiling[a], run.machine).together;
    step_.groups[a] = ceil_div(step_.blocks(a), step_.together[a]);
  }
  clear_step();
  done_ = 0;
  for (int row = 0; row < run.pass.tiling[1].count; ++row) {
    for (int column = 0; column < run.pass.tiling[0].count; ++column) add_tile(run, column, row);
  }
  launch_step(run, 1);
}

AxisTables EnvelopeRunner::list_lines(const SlabRun& run, int axis) {
  Lines& lines = lines_[axis];
  lines.all.clear();
  lines.first.clear();
  lines.seen.clear();
  lines.span = 1;
  for (const Layer& layer : run.layers) {
    const int first = static_cast<int>(lines.all.size());
    const double depth2 = chirp_depth2(run.slab.swarm, run.pass.space, run.slab.layout, layer, axis);
    for (int line = 0; line < layer.cells[axis]; ++line) {
      lines.all.push_back({layer.origin[axis] + (line + 0.5) / layer.per_length[axis], depth2,
                           static_cast<float>(middle_depth(layer)), 0});
    }
    lines.first.push_back(first);
    const auto& seen = lines.seen.emplace_back(run.lines_seen(layer, axis));
    int reached = 0;  // Lines come into sight in order.
    for (int tile = 0; tile < run.pass.tiling[axis].count; ++tile) {
      const auto [begin, end] = seen[tile];
      if (begin == end) continue;
      for (; reached < end; ++reached) lines.all[first + reached].first_tile = tile;
      lines.span = std::max(lines.span, tile + 1 - lines.all[first + begin].first_tile);
    }
  }
  const int size = run.pass.tiling[axis].size;
  lines.device.assign(lines.all);
  lines.chirps.resize(lines.all.size() * lines.span * size);
  lines.weights.resize(static_cast<size_t>(size) * kNodes);
  return {lines.device.data(), static_cast<int>(lines.all.size()), lines.span, lines.chirps.data(),
          lines.weights.data()};
}

void EnvelopeRunner::list_chunks(const SlabRun& run) {
  const auto most = static_cast<uint32_t>(run.slab.layout.job_sources);
  chunks_.clear();
  chunk_starts_.clear();
  for (size_t index = 0; index < run.layers.size(); ++index) {
    const Layer& layer = run.layers[index];
    const uint32_t* start = &cell_starts_[layer.first_cell];
    for (int row = 0; row < layer.cells[1]; ++row) {
      for (int column = 0; column < layer.cells[0]; ++column, ++start) {
        chunk_starts_.push_back(static_cast<int>(chunks_.size()));
        const int line = lines_[0].first[index] + column;
        for (uint32_t first = start[0]; first < start[1];) {
          const uint32_t left = start[1] - first;
          const uint32_t count = left <= most ? left : kNodes * ceil_div<uint32_t>(left / ceil_div(left, most), kNodes);
          chunks_.push_back({first, count, line, lines_[0].chirps_of(line)});
          first += count;
        }
      }
    }
  }
  chunk_starts_.push_back(static_cast<int>(chunks_.size()));
  device_chunks_.assign(chunks_);
}

void EnvelopeRunner::add_tile(const SlabRun& run, int column, int row) {
  const uint32_t first_cell = run.layers.front().first_cell;
  const size_t first_strip = strips_.size();
  int envelopes = 0;
  double sources = 0;
  for (size_t index = 0; index < run.layers.size(); ++index) {
    const Layer& layer = run.layers[index];
    const auto [left, right] = lines_[0].seen[index][column];
    const auto [top, bottom] = lines_[1].seen[index][row];
    for (int y = top; y < bottom; ++y) {
      const int line = lines_[1].first[index] + y;
      const int end = chunk_starts_[layer.cell(right, y) - first_cell];
      for (int chunk = chunk_starts_[layer.cell(left, y) - first_cell]; chunk < end; chunk += kMostStripEnvelopes) {
        const int count = std::min(end - chunk, int{kMostStripEnvelopes});
        strips_.push_back({{column, row}, line, lines_[1].chirps_of(line), chunk, count, envelopes_ + envelopes});
        envelopes += count;
      }
      sources += cell_starts_[layer.cell(right, y)] - cell_starts_[layer.cell(left, y)];
    }
  }
  if (envelopes == 0) return;

  const Machine& machine = run.machine;
  const auto strips = static_cast<int64_t>(strips_.size() - first_strip);
  const int64_t blocks = envelopes_ + envelopes + std::ssize(strips_) * step_.blocks(0);
  if (!tiles_.empty() && blocks * machine.block_bytes > step_bytes(run.options.workspace, machine)) {
    strips_.resize(first_strip);
    launch_step(run, run.tiles_before(column, row));
    return add_tile(run, column, row);
  }
  tiles_.push_back({{column, row}, static_cast<int>(first_strip), static_cast<int>(strips)});
  envelopes_ += envelopes;

  const Region region = run.region(column, row);
  const double column_ms = step_.blocks(0) * machine.block_product;
  const double texel_ms = step_.blocks(1) * (static_cast<double>(strips) * column_ms +
                                             step_.blocks(0) * square(kNodes) * machine.field_texel);
  envelope_costs_.push_back({envelopes, envelopes * machine.envelope + sources * machine.cell_source, region});
  column_costs_.push_back({strips * step_.groups[0], static_cast<double>(envelopes + strips) * column_ms, region});
  texel_costs_.push_back({step_.groups[1] * step_.blocks(0), texel_ms, region});
}

void EnvelopeRunner::launch_step(const SlabRun& run, double done) {
  if (tiles_.empty()) return;
  const size_t block_bytes = run.machine.block_bytes;
  device_strips_.assign(strips_);
  device_tiles_.assign(tiles_);
  step_.strips = device_strips_.data();
  step_.strip_count = static_cast<int>(strips_.size());
  step_.tiles = device_tiles_.data();
  step_.envelopes = run.reserve((envelopes_ + strips_.size() * step_.blocks(0)) * block_bytes);
  step_.columns = step_.envelopes + envelopes_ * block_bytes;

  const Share share = run.share.part(done_, done);
  const double summed = total_ms(envelope_costs_);
  const double in_columns = summed + total_ms(column_costs_);
  const double whole = in_columns + total_ms(texel_costs_);
  run.scheduler.run(EnvelopeWork{step_}, envelope_costs_, share.part(0, summed / whole));
  run.scheduler.run(ColumnWork{step_}, column_costs_, share.part(summed / whole, in_columns / whole));
  run.scheduler.run(TexelWork{step_}, texel_costs_, share.part(in_columns / whole, 1));
  clear_step();
  done_ = done;
}

void EnvelopeRunner::clear_step() {
  strips_.clear();
  tiles_.clear();
  envelope_costs_.clear();
  column_costs_.clear();
  texel_costs_.clear();
  envelopes_ = 0;
}

}  // namespace holosum::engine
