#include <array>
#include <vector>

#include "core/optics/cpu_transform.hpp"
#include "core/solve/lens/lens_sum_on.hpp"

namespace holosum {
namespace lens {
namespace {

/// The part of a patch's axis that lies in a tile.
struct Overlap {
  Overlap(const PatchAxis& axis, int tile, const SheetAxis& sheet)
      : start(axis.cells_to(tile, sheet)),
        first(std::max(0, -axis.radius - start)),
        end(std::min(kTile, axis.radius + 1 - start)) {}

  int start;       ///< From the patch's centre to the tile's first cell.
  int first, end;  ///< Within the tile.
};

void spread_tile(const Sheet& sheet, const Complex* weights, int column, int row) {
  std::array<std::array<float, kTile>, kTile> re{}, im{};
  for (int run = 0; run < sheet.runs(); ++run) {
    const auto [first, end] = sheet.run(column, row, run);
    for (const Patch& patch : std::span(sheet.patches + first, end - first)) {
      const Overlap x(patch.across, column, sheet.across), y(patch.down, row, sheet.down);
      if (x.first >= x.end || y.first >= y.end) continue;
      std::array<float, kTile> tap_re, tap_im;
      for (int j = y.first; j < y.end; ++j) {
        const Complex tap = patch.down.tap(y.start + j);
        tap_re[j] = tap.re;
        tap_im[j] = tap.im;
      }
      for (int i = x.first; i < x.end; ++i) {
        const Complex factor = patch.across.tap(x.start + i) * (patch.scale * weights[patch.source]);
        for (int j = y.first; j < y.end; ++j) {
          re[i][j] += factor.re * tap_re[j] - factor.im * tap_im[j];
          im[i][j] += factor.re * tap_im[j] + factor.im * tap_re[j];
        }
      }
    }
  }
  for (int i = 0; i < kTile; ++i) {
    Complex* const cells = sheet.column(column * kTile + i) + int64_t{row} * kTile;
    for (int j = 0; j < kTile; ++j) cells[j] = {re[i][j], im[i][j]};
  }
}

/// `sums` is room for a value for each of the patch's rows.
Complex gather_patch(const Sheet& sheet, const Patch& patch, std::vector<Complex>& sums) {
  const int height = 2 * patch.down.radius + 1, top = patch.down.first_cell(sheet.down);
  const int unwrapped = std::min(height, sheet.down.cells - top);
  sums.assign(height, {});
  for (int i = -patch.across.radius; i <= patch.across.radius; ++i) {
    const Complex* const column = sheet.column(wrapped(patch.across.centre + i, sheet.across.cells));
    const Complex factor = conjugate(patch.across.tap(i));
    for (int j = 0; j < unwrapped; ++j) sums[j] = sums[j] + column[top + j] * factor;
    for (int j = unwrapped; j < height; ++j) sums[j] = sums[j] + column[j - unwrapped] * factor;
  }
  Complex total{};
  for (int j = 0; j < height; ++j) total = total + sums[j] * conjugate(patch.down.tap(j - patch.down.radius));
  return total * conjugate(patch.scale);
}

}  // namespace

void CpuLoops::spread(const CpuExecutor& executor, const Sheet& sheet, const Complex* weights) {
  const int columns = sheet.across.tiles();
  executor.pool().run(int64_t{columns} * sheet.down.tiles(), [&](int64_t tile) {
    spread_tile(sheet, weights, static_cast<int>(tile % columns), static_cast<int>(tile / columns));
  });
}

void CpuLoops::gather(const CpuExecutor& executor, const Sheet& sheet, int64_t first, int64_t end, Complex* values) {
  constexpr int64_t kPatchesPerJob = 256;
  executor.pool().run(ceil_div(end - first, kPatchesPerJob), [&](int64_t job) {
    std::vector<Complex> sums;
    for (int64_t i = first + job * kPatchesPerJob; i < std::min(end, first + (job + 1) * kPatchesPerJob); ++i) {
      values[sheet.patches[i].source] = gather_patch(sheet, sheet.patches[i], sums);
    }
  });
}

}  // namespace lens

std::unique_ptr<WaveSum> make_cpu_lens_sum(const CpuExecutor& executor) {
  return std::make_unique<lens::LensSumOn<CpuExecutor, CpuTransform, lens::CpuLoops>>(executor);
}

}  // namespace holosum
