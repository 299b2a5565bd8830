// A pencil is the sources of one tier that one tile sees in nearly the same direction. The sources are sorted once,
// into cells that are much smaller than a pencil, and each tile gathers its own pencils from them.
//
// A direction is the pair of tangents (u, v) from the tile's centre to a source. Columns of pencils are even in u. Rows
// are even in w = v / sqrt(1 + u^2), since that fixes the direction cosine along y, which a row has to share.
#pragma once

#include "core/device/atomics.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

/// A column or a row of one tile's pencils. Neighbours have the very same number for the edge between them.
struct PencilLine {
  float from;       ///< The tile's centre, from the cells' origin.
  float low, high;  ///< Of u or w.
  float stretch;    ///< Of a column: v / w.
  int fan;          ///< Which of the tier's fans along this axis it is in. A fan is one tile's lines.

  [[nodiscard]] HOLOSUM_HD float middle() const { return 0.5F * (low + high); }
};

/// Some layers of a slab. Its pencils, of all tiles, are a table of its rows by its columns.
struct Tier {
  int first_layer, layers;
  int first_line[2], lines[2];
  int first_pencil;
  int first_strip, fans_across;  ///< A row has a strip in each fan of columns.
  int first_unit;                ///< Of the census.
  uint32_t job_sources;
  float depth;
};

/// Consecutive sorted sources.
struct SourceRun {
  uint32_t first, count;
};

/// The cells of one layer whose centres lie in a pencil.
struct alignas(16) CellBox {
  uint32_t first;
  int stride, columns, rows;

  /// Uninitialised, for shared memory.
  CellBox() = default;
  HOLOSUM_HD CellBox(const Layer& layer, const PencilLine& x, const PencilLine& y) : stride(layer.cells[0]) {
    const int left = layer.lines_before(0, x.from, x.low), top = layer.lines_before(1, y.from, y.low * x.stretch);
    first = layer.cell(left, top);
    columns = layer.lines_before(0, x.from, x.high) - left;
    rows = columns > 0 ? layer.lines_before(1, y.from, y.high * x.stretch) - top : 0;
  }

  [[nodiscard]] HOLOSUM_HD SourceRun run(const uint32_t* cell_starts, int row) const {
    const uint32_t* const start = cell_starts + first + row * stride;
    return {start[0], start[columns] - start[0]};
  }
};

/// A strip's sums. They share a word, so that one atomic addition serves all three.
struct StripTally {
  static constexpr int kMostPencils = 1 << 16;
  uint64_t bits;

  HOLOSUM_HD void add(uint32_t sources, uint32_t chunks, bool pencil) {
    add_shared(bits, uint64_t{sources} << 38 | uint64_t{chunks} << 18 | (pencil ? 1 : 0));
  }
  [[nodiscard]] int sources() const { return static_cast<int>(bits >> 38); }
  [[nodiscard]] int chunks() const { return static_cast<int>(bits >> 18 & 0xFFFFF); }
  [[nodiscard]] int pencils() const { return static_cast<int>(bits & 0x3FFFF); }  ///< That have sources.
};

/// A plan's pencils, on the device.
struct PencilTables {
  const Layer* layers;
  const uint32_t* cell_starts;
  const Tier* tiers;
  const PencilLine* lines;
  uint32_t* counts;  ///< Of each pencil's sources.
};

/// Counts the sources of every pencil and strip. A lane takes one layer of one pencil.
struct CensusWork {
  static constexpr const char* kName = "census";
  PencilTables tables;
  int tier_count;
  StripTally* tallies;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    int index = 0;
    for (int end = tier_count; end - index > 1;) {
      const int middle = (index + end) / 2;
      (tables.tiers[middle].first_unit <= unit ? index : end) = middle;
    }
    const Tier& tier = tables.tiers[index];
    const int within = static_cast<int>(unit) - tier.first_unit;
    const int pencil = within / tier.layers * kLanes + lane, row = pencil / tier.lines[0];
    if (row >= tier.lines[1]) return;
    const PencilLine x = tables.lines[tier.first_line[0] + pencil - row * tier.lines[0]];
    const CellBox box(tables.layers[tier.first_layer + within % tier.layers], x,
                      tables.lines[tier.first_line[1] + row]);
    uint32_t sources = 0;
    for (int i = 0; i < box.rows; ++i) sources += box.run(tables.cell_starts, i).count;
    if (sources == 0) return;
    // In whatever order the layers come, the chunks that each one adds sum to the same.
    const uint32_t before = add_shared(tables.counts[tier.first_pencil + pencil], sources);
    tallies[tier.first_strip + row * tier.fans_across + x.fan].add(
        sources, ceil_div(before + sources, tier.job_sources) - ceil_div(before, tier.job_sources), before == 0);
  }
};

/// Sources of one pencil that are summed together: all of them, unless there are very many.
struct Chunk {
  int line;              ///< Its column.
  uint32_t skip, count;  ///< Its share of the pencil's sources.
  int siblings;          ///< The pencil's chunks, itself included.

  /// The nth of a pencil's even shares.
  HOLOSUM_HD static Chunk of(int line, uint32_t sources, uint32_t most, uint32_t n) {
    const uint32_t siblings = ceil_div(sources, most);
    const uint32_t each = kNodes * ceil_div<uint32_t>(ceil_div(sources, siblings), kNodes);
    return {line, n * each, std::min(each, sources - n * each), static_cast<int>(siblings)};
  }
};

}  // namespace holosum::engine
