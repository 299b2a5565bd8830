// The three hot loops of the sum behind a lens. Each back end has its own, with the members of CpuLoops.
#pragma once

#include "core/device/cpu_executor.hpp"
#include "core/solve/lens/plan.hpp"

namespace holosum::lens {

/// to[slice][row][column] = the sum over the slice's k of  left[k][row] right[k][column].
struct Product {
  static constexpr int kRowGrain = 8, kDeepestSlice = 256;

  const Complex *left, *right;
  Complex* to;
  int64_t rows, columns, depth;
  int64_t slice_depth = kDeepestSlice;
  bool add = false;
  bool rough = false;  ///< The operands may be rounded to half precision.

  /// The length of a row of `left`, which is filled up with anything finite.
  HOLOSUM_HD static int64_t padded(int64_t rows) { return ceil_div<int64_t>(rows, kRowGrain) * kRowGrain; }
  [[nodiscard]] HOLOSUM_HD int64_t slices() const { return ceil_div(depth, slice_depth); }
};

/// For an index that is less than `length` outside [0, length).
HOLOSUM_HD inline int wrapped(int index, int length) {
  return index < 0 ? index + length : index >= length ? index - length : index;
}

/// Along one axis, the transform of a chirp under the sheet's Gaussian. With B = fade - i bend, at u cells from the
/// chirp's frequency, it is  sqrt(pi / B) exp(-pi^2 u^2 / B).
struct PatchAxis {
  int centre, radius;  ///< In the sheet's cells.
  float offset;        ///< Of the frequency from the centre.
  float decay, turns;  ///< For each u^2.

  /// Multiplies `scale` by the factors that do not depend on u.
  HOLOSUM_HD static PatchAxis of(const Chirp& chirp, const SheetAxis& sheet, Complex& scale) {
    constexpr auto kHalfTurn = static_cast<float>(kPi);
    const double cell = (chirp.frequency - rint(chirp.frequency)) * sheet.period, nearest = rint(cell);
    const float bend = sheet.bend(chirp.curvature), norm = square(sheet.fade) + square(bend);
    scale = scale * phasor(fraction_of_turn(chirp.turns) + atan2f(bend, sheet.fade) / (4 * kHalfTurn)) *
            sqrtf(kHalfTurn / sqrtf(norm));
    const int radius = static_cast<int>(floorf(sheet.radius_for(bend) + 0.5F));
    return {(static_cast<int>(nearest) - sheet.first + 2 * sheet.period) % sheet.period,
            radius < sheet.radius ? radius : sheet.radius, static_cast<float>(cell - nearest),
            square(kHalfTurn) * sheet.fade / norm, -0.5F * kHalfTurn * bend / norm};
  }

  /// At this many cells from the centre.
  [[nodiscard]] HOLOSUM_HD Complex tap(int cells) const {
    const float u_squared = square(static_cast<float>(cells) - offset);
    return phasor(turns * u_squared) * expf(-decay * u_squared);
  }

  [[nodiscard]] HOLOSUM_HD int first_cell(const SheetAxis& sheet) const {
    return wrapped(centre - radius, sheet.cells);
  }
  /// How many tiles it lies in.
  [[nodiscard]] HOLOSUM_HD int tiles(const SheetAxis& sheet) const {
    return (first_cell(sheet) % kTile + 2 * radius) / kTile + 1;
  }
  /// Which of those a tile of the sheet is. For any other it is their number or more.
  [[nodiscard]] HOLOSUM_HD int part_in(int tile, const SheetAxis& sheet) const {
    return wrapped(tile - first_cell(sheet) / kTile, sheet.tiles());
  }
  /// From the centre to a tile's first cell. For a tile that it does not lie in, that is over the radius.
  [[nodiscard]] HOLOSUM_HD int cells_to(int tile, const SheetAxis& sheet) const {
    return part_in(tile, sheet) * kTile - first_cell(sheet) % kTile - radius;
  }
};

/// One source on the sheet.
struct alignas(8) Patch {
  Complex scale;
  PatchAxis across, down;
  uint32_t source;
};

/// One slab's sheet. It lies column by column, so that both of its transforms are along memory.
struct Sheet {
  /// Consecutive patches.
  struct Run {
    uint32_t first, end;
  };

  SheetAxis across, down;
  const Patch* patches;
  const uint32_t* starts;  ///< Of its tiles' patches.
  Complex* cells;

  [[nodiscard]] HOLOSUM_HD Complex* column(int x) const { return cells + int64_t{x} * down.cells; }

  /// The patches that may reach a tile are so many runs: each row of home tiles, before and after the sheet wraps.
  [[nodiscard]] HOLOSUM_HD int runs() const { return 2 * down.span(); }
  [[nodiscard]] HOLOSUM_HD Run run(int tile_column, int tile_row, int index) const {
    const uint32_t* const row = starts + int64_t{wrapped(tile_row - index / 2, down.tiles())} * across.tiles();
    const int left = tile_column + 1 - across.span();
    if (index % 2 == 0) return {row[left > 0 ? left : 0], row[tile_column + 1]};
    return {row[across.tiles() + (left < 0 ? left : 0)], row[across.tiles()]};
  }
};

struct CpuLoops {
  static constexpr Costs kCosts{.phasor = 120, .transform = 150, .texel = 20, .layer = 150, .cell = 10, .padding = 16};

  static void multiply(const CpuExecutor& executor, const Product& product);
  /// Makes the sheet the sum of its patches, each times its source's weight, in a fixed order.
  static void spread(const CpuExecutor& executor, const Sheet& sheet, const Complex* weights);
  /// The adjoint of spread(), for patches [first, end).
  static void gather(const CpuExecutor& executor, const Sheet& sheet, int64_t first, int64_t end, Complex* values);
};

}  // namespace holosum::lens
