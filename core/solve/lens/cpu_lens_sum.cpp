#include <array>
#include <vector>

#include "core/optics/cpu_transform.hpp"
#include "core/solve/lens/lens_sum_on.hpp"

namespace holosum {
namespace lens {
namespace {

/// The part of a patch's axis that lies in a tile.
struct Overlap {
  Overlap(const PatchAxis& axis, int tile, int length)
      : start(axis.cells_to(tile * kTile + kTile / 2, length) - kTile / 2),
        first(std::max(0, -axis.radius - start)),
        end(std::min(kTile, axis.radius + 1 - start)) {}

  int start;       ///< From the patch's centre to the tile's first cell.
  int first, end;  ///< Within the tile.
};

void spread_tile(const Sheet& sheet, const Complex* weights, int column, int row) {
  std::array<std::array<float, kTile>, kTile> re{}, im{};
  sheet.for_each_home(column, row, [&](uint32_t first, uint32_t end) {
    for (const Patch& patch : std::span(sheet.patches + first, end - first)) {
      const Overlap x(patch.across, column, sheet.across.cells), y(patch.down, row, sheet.down.cells);
      if (x.first >= x.end || y.first >= y.end) continue;
      std::array<float, kTile> tap_re, tap_im;
      for (int i = x.first; i < x.end; ++i) {
        const Complex tap = patch.across.tap(x.start + i);
        tap_re[i] = tap.re;
        tap_im[i] = tap.im;
      }
      for (int j = y.first; j < y.end; ++j) {
        const Complex factor = patch.down.tap(y.start + j) * (patch.scale * weights[patch.source]);
        for (int i = x.first; i < x.end; ++i) {
          re[j][i] += factor.re * tap_re[i] - factor.im * tap_im[i];
          im[j][i] += factor.re * tap_im[i] + factor.im * tap_re[i];
        }
      }
    }
  });
  for (int j = 0; j < kTile; ++j) {
    Complex* const cells = sheet.cells + (int64_t{row} * kTile + j) * sheet.across.cells + int64_t{column} * kTile;
    for (int i = 0; i < kTile; ++i) cells[i] = {re[j][i], im[j][i]};
  }
}

/// `sums` is room for a value for each of the patch's columns.
Complex gather_patch(const Sheet& sheet, const Patch& patch, std::vector<Complex>& sums) {
  const int width = 2 * patch.across.radius + 1, length = sheet.across.cells;
  const int left = wrapped(patch.across.centre - patch.across.radius, length),
            unwrapped = std::min(width, length - left);
  sums.assign(width, {});
  for (int j = -patch.down.radius; j <= patch.down.radius; ++j) {
    const Complex* const row = sheet.cells + int64_t{wrapped(patch.down.centre + j, sheet.down.cells)} * length;
    const Complex factor = conjugate(patch.down.tap(j));
    for (int i = 0; i < unwrapped; ++i) sums[i] = sums[i] + row[left + i] * factor;
    for (int i = unwrapped; i < width; ++i) sums[i] = sums[i] + row[i - unwrapped] * factor;
  }
  Complex total{};
  for (int i = 0; i < width; ++i) total = total + sums[i] * conjugate(patch.across.tap(i - patch.across.radius));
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
