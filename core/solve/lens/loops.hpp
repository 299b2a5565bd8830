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

  /// The length of a row of `left`, which is filled up with anything finite.
  HOLOSUM_HD static int64_t padded(int64_t rows) { return ceil_div<int64_t>(rows, kRowGrain) * kRowGrain; }
  [[nodiscard]] HOLOSUM_HD int64_t slices() const { return ceil_div(depth, slice_depth); }
};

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
  /// From the centre to a cell, the short way round a sheet of `length`.
  [[nodiscard]] HOLOSUM_HD int cells_to(int cell, int length) const {
    const int ahead = cell - centre;
    return 2 * ahead > length ? ahead - length : 2 * ahead < -length ? ahead + length : ahead;
  }
};

/// For an index that is less than `length` outside [0, length).
HOLOSUM_HD inline int wrapped(int index, int length) {
  return index < 0 ? index + length : index >= length ? index - length : index;
}

/// One source on the sheet.
struct alignas(8) Patch {
  Complex scale;
  PatchAxis across, down;
  uint32_t source;
};

/// One slab's sheet, row by row.
struct Sheet {
  SheetAxis across, down;
  const Patch* patches;
  const uint32_t* starts;  ///< Of its tiles' patches.
  Complex* cells;

  /// body(first, end) for the patches of each tile from which some may reach this one.
  template <class Body>
  HOLOSUM_HD void for_each_home(int column, int row, Body body) const {
    for (int up = 0; up < down.span(); ++up) {
      for (int left = 0; left < across.span(); ++left) {
        const int tile = wrapped(row - up, down.tiles()) * across.tiles() + wrapped(column - left, across.tiles());
        body(starts[tile], starts[tile + 1]);
      }
    }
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
