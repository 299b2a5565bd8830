// Light from a slab to its planes, tile by tile, and the adjoint of that.
//
// Over so short a way the transfer function is a product of one for each axis, and its kernel is short. So a tile of
// results is a sum of products  Y P X',  where P is a patch of samples and the matrices X and Y hold the kernel's taps.
// Those also resample: a slab has few more samples than its band needs, and a tile as many as the intensity does.
// This file says which patches make up which tile. Each back end's loops multiply them.
#pragma once

#include <algorithm>

#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/layout.hpp"

namespace holosum::picture {

/// The kernels of each plane along each axis, at each whole number of quarters from 0 to `longest`. They are even.
struct Taps {
  /// A patch and a tile that meet have no two samples further apart than the reach and this.
  static constexpr int kBeyond = 2 * kTile * kQuarters + 8;

  const Complex* values;
  int planes, longest;

  [[nodiscard]] HOLOSUM_HD Complex at(int line, int offset, bool returning) const {
    const int distance = offset < 0 ? -offset : offset;
    const Complex tap = distance <= longest ? values[line * (longest + 1) + distance] : Complex{};
    return returning ? conjugate(tap) : tap;
  }
  /// A back end's table has the offsets from -middle() to middle(), for each line.
  [[nodiscard]] HOLOSUM_HD int middle() const { return longest + kBeyond; }
  /// Those of a plane are 2 plane + axis.
  [[nodiscard]] HOLOSUM_HD int lines() const { return 2 * planes; }
};

/// At most a tile of samples. Its width and its stride are even, and it starts on an even sample.
struct Square {
  BriefComplex* first;
  int stride, columns, rows;
};

struct Patch {
  Square samples;
  int x, y;  ///< From its first sample to the first result, in quarters.
  int plane, reach;
};

/// Of samples that lie `step` apart, and of which the first is `offset` before the first of a tile that is `span` long:
/// those within reach of the tile.
HOLOSUM_HD inline Range within_reach(int offset, int span, int reach, int step, int count) {
  const int low = offset - reach, high = offset + span + reach;
  return {low > 0 ? ceil_div(low, step) : 0, high < 0 ? 0 : std::min(count, high / step + 1)};
}

/// A batch's jobs and their light. Each has a tile for every frame, and each frame a slab.
struct Spread {
  Cells cells;
  SlabWindow window;
  int frames;
  bool only_focused;  ///< The other jobs are left out.
  const Job* jobs;    ///< Of all batches.
  int first_job, end_job;
  BriefComplex *slab, *tiles;

  [[nodiscard]] HOLOSUM_HD BriefComplex* tile(int job, int frame) const {
    return tiles + (int64_t{job - first_job} * frames + frame) * kTileSamples;
  }
  /// From the slab's first sample to that of a cell's tile, in quarters.
  [[nodiscard]] HOLOSUM_HD int place(int cell) const {
    return window.margin * kQuarters + cells.first_sample(cell) * cells.step();
  }
  [[nodiscard]] HOLOSUM_HD Square of_slab(int frame, int column, int row, int end_column, int end_row) const {
    return {slab + frame * window.samples() + int64_t{row} * window.width + column, window.width,
            std::min(+kTile, end_column - column), std::min(+kTile, end_row - row)};
  }
};

/// Each unit writes one tile.
struct ToPlanes : Spread {
  static constexpr bool kReturning = false;

  [[nodiscard]] HOLOSUM_HD int from_step() const { return window.step; }
  [[nodiscard]] HOLOSUM_HD int to_step() const { return cells.step(); }
  [[nodiscard]] HOLOSUM_HD int units() const { return (end_job - first_job) * frames; }
  [[nodiscard]] HOLOSUM_HD bool adds() const { return false; }
  [[nodiscard]] HOLOSUM_HD bool skips(int unit) const {
    return only_focused && !jobs[first_job + unit / frames].focused;
  }
  [[nodiscard]] HOLOSUM_HD Square result(int unit) const {
    return {tiles + int64_t{unit} * kTileSamples, kTile, kTile, kTile};
  }

  template <class Visit>
  HOLOSUM_HD void for_each_patch(int unit, Visit visit) const {
    const Job job = jobs[first_job + unit / frames];
    const int x = place(job.column), y = place(job.row), span = (kTile - 1) * to_step();
    const Range across = within_reach(x, span, job.reach, window.step, window.width),
                down = within_reach(y, span, job.reach, window.step, window.height);
    for (int row = down.first; row < down.end; row += kTile) {
      for (int column = across.first & ~1; column < across.end; column += kTile) {
        visit(Patch{of_slab(unit % frames, column, row, (across.end + 1) & ~1, down.end), x - column * window.step,
                    y - row * window.step, job.plane, job.reach});
      }
    }
  }
};

/// Each unit writes a square of a slab, or adds to it.
struct FromPlanes : Spread {
  static constexpr bool kReturning = true;

  const int* starts;  ///< Of this slab's cells.
  int longest;        ///< Of its jobs' reaches.
  Range rows;         ///< Of the squares.
  bool keeps;         ///< What the slab has is added to.

  [[nodiscard]] HOLOSUM_HD int from_step() const { return cells.step(); }
  [[nodiscard]] HOLOSUM_HD int to_step() const { return window.step; }
  [[nodiscard]] HOLOSUM_HD int columns() const { return ceil_div(window.width, +kTile); }
  [[nodiscard]] HOLOSUM_HD int units() const { return rows.length() * columns() * frames; }
  [[nodiscard]] HOLOSUM_HD bool adds() const { return keeps; }
  [[nodiscard]] HOLOSUM_HD bool skips(int /*unit*/) const { return false; }
  [[nodiscard]] HOLOSUM_HD Square result(int unit) const {
    const int square = unit / frames;
    return of_slab(unit % frames, square % columns() * kTile, (rows.first + square / columns()) * kTile, window.width,
                   window.height);
  }

  template <class Visit>
  HOLOSUM_HD void for_each_patch(int unit, Visit visit) const {
    const int square = unit / frames, frame = unit % frames, step = cells.step(), span = (kTile - 1) * window.step;
    const int x = square % columns() * kTile * window.step, y = (rows.first + square / columns()) * kTile * window.step;
    const auto cells_about = [&](int at, int count) {
      const int own = (kTile - 1) * step;
      return within_reach(at - place(0) - own, span + own, longest, cells.samples() * step, count);
    };
    const int count = cells.columns();
    const Range wide = cells_about(x, count), high = cells_about(y, cells.rows());
    for (int row = high.first; row < high.end && wide.length() > 0; ++row) {
      const int end = std::min(starts[row * count + wide.end], end_job);
      for (int number = std::max(starts[row * count + wide.first], first_job); number < end; ++number) {
        const Job job = jobs[number];
        const int right = x - place(job.column), below = y - place(row);
        const Range across = within_reach(right, span, job.reach, step, kTile),
                    down = within_reach(below, span, job.reach, step, kTile);
        if (across.length() == 0 || down.length() == 0 || (only_focused && !job.focused)) continue;
        const int left = across.first & ~1;
        visit(Patch{
            {tile(number, frame) + down.first * kTile + left, kTile, ((across.end + 1) & ~1) - left, down.length()},
            right - left * step,
            below - down.first * step,
            job.plane,
            job.reach});
      }
    }
  }
};

}  // namespace holosum::picture
