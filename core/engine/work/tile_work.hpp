// The direct and patch methods: each unit gives one tile some of the sources in the cells that it sees.
#pragma once

#include "core/engine/maths/direct_wave.hpp"
#include "core/engine/work/pass.hpp"

namespace holosum::engine {

struct TileJob {
  int tile[2];
  uint32_t first_cell, columns;  ///< The top left of the cells that it sees, and their number along a row.
  uint32_t skip, count;          ///< Its share of their sources.
  int slot;                      ///< Where its sum goes if the tile has several jobs; -1 for the field.
};

struct TileWork {
  Pass pass;
  const TileJob* jobs;
  const uint32_t* cell_starts;
  uint32_t row_cells;
  Complex* slots;

  /// A direct tile, about its middle texel.
  [[nodiscard]] HOLOSUM_HD TileExtent about_middle(const TileJob& job) const {
    TileExtent tile = pass.extent(job.tile);
    for (int a = 0; a < 2; ++a) {
      tile.centre[a] = (pass.tiling[a].first_texel(job.tile[a]) + 0.5 * kDirectTile) * pass.space.axis[a].step;
    }
    return tile;
  }

  /// Where a job's sum for texel (i, j) goes.
  HOLOSUM_HD void deliver(const TileJob& job, int i, int j, Complex value, float gain) const {
    const int size = pass.tiling[0].size;
    if (job.slot < 0) return pass.add(job.tile, i, j, value, gain);
    slots[(int64_t{job.slot} * size + j) * size + i] = value;
  }
};

/// Walks a job's sources: each row of cells is one run of the sorted waves.
class JobSources {
 public:
  HOLOSUM_HD JobSources(const TileWork& work, const TileJob& job)
      : starts_(work.cell_starts + job.first_cell), stride_(work.row_cells), columns_(job.columns), shift_(job.skip) {}

  /// The index of the job's nth wave. `n` must be under the job's count, and must not fall from call to call.
  HOLOSUM_HD uint32_t operator[](uint32_t n) {
    while (shift_ + n >= starts_[columns_] - starts_[0]) {
      shift_ -= starts_[columns_] - starts_[0];  // Wraps below zero, and back when n is added.
      starts_ += stride_;
    }
    return starts_[0] + shift_ + n;
  }

 private:
  const uint32_t* starts_;
  uint32_t stride_, columns_, shift_;
};

struct DirectWork : TileWork {
  static constexpr const char* kName = "direct";
  int block_size;
};

struct PatchWork : TileWork {
  static constexpr const char* kName = "patches";
};

struct SlotRun {
  int tile[2];
  int first, count;
};

/// Adds each tile's slots to the field, in order.
struct CollectWork {
  static constexpr const char* kName = "collect";
  Pass pass;
  const SlotRun* runs;
  const Complex* slots;

  HOLOSUM_HD void operator()(int64_t unit, int lane) const {
    // Summing in two levels keeps thousands of equal terms from drifting, and lets a group's loads overlap.
    constexpr int kGroup = 32;
    const int size = pass.tiling[0].size;
    const int texels = size * size;
    const int index = static_cast<int>(unit) * kLanes + lane;
    const SlotRun& run = runs[index / texels];
    const Complex* const first = slots + int64_t{run.first} * texels + index % texels;
    Complex total{};
    int slot = 0;
    for (; slot + kGroup <= run.count; slot += kGroup) {
      Complex group[kGroup];
      for (int i = 0; i < kGroup; ++i) group[i] = first[int64_t{slot + i} * texels];
      for (int i = 1; i < kGroup; ++i) group[0] = group[0] + group[i];
      total = total + group[0];
    }
    for (; slot < run.count; ++slot) total = total + first[int64_t{slot} * texels];
    pass.add(run.tile, index % size, index % texels / size, total, pass.gauge->gain);
  }
};

}  // namespace holosum::engine
