// The hot loops of the sum behind a lens. All are in single precision, and need no tensor cores.
#include "core/solve/lens/lens_sum_on.hpp"
#include "cuda/engine/residency.cuh"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/warp_clock.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {
namespace {

using lens::kTile;
using lens::Patch;
using lens::Product;
using lens::Sheet;
using lens::wrapped;

constexpr int kProductWarps = 4, kSheetWarps = 8, kManyLines = 32;
static_assert(kTile == kWarp);

/// sum += a b, in four fused operations.
__device__ void multiply_add(Complex& sum, Complex a, Complex b) {
  sum = {fmaf(-a.im, b.im, fmaf(a.re, b.re, sum.re)), fmaf(a.im, b.re, fmaf(a.re, b.im, sum.im))};
}

/// A thread takes kRowGrain rows of kColumns columns. A warp reads the same values of `left`, and a block those of
/// `right`. Four columns make the most of each value that is read, and two give a small product more threads.
template <int kColumns>
__global__ void __launch_bounds__(kWarp* kProductWarps, kColumns == 4 ? 5 : 4)
    multiply_lines(Product product, WarpRecord* records) {
  const WarpClock clock(records);
  constexpr int kRows = Product::kRowGrain;
  const int64_t strips = ceil_div<int64_t>(product.columns, kColumns * kWarp);
  const int64_t groups = ceil_div<int64_t>(product.rows, kRows);
  const int64_t unit = blockIdx.x / strips * blockDim.y + threadIdx.y, slice = unit / groups;
  const int64_t column = blockIdx.x % strips * kColumns * kWarp + threadIdx.x, row = unit % groups * kRows;
  if (slice >= product.slices() || column >= product.columns) return;
  const int64_t first = slice * product.slice_depth, stride = Product::padded(product.rows);
  const auto depth = static_cast<int>(std::min(product.slice_depth, product.depth - first));
  int beside[kColumns];  // Those past the edge repeat the first.
#pragma unroll
  for (int c = 0; c < kColumns; ++c) beside[c] = column + c * kWarp < product.columns ? c * kWarp : 0;

  const auto* left = reinterpret_cast<const float4*>(product.left + first * stride + row);
  const auto* right = reinterpret_cast<const float2*>(product.right + first * product.columns + column);
  Complex sums[kRows][kColumns] = {};
#pragma unroll(kColumns == 4 ? 1 : 4)
  for (int k = 0; k < depth; ++k, left += stride / 2, right += product.columns) {
    float2 own[kColumns];
#pragma unroll
    for (int c = 0; c < kColumns; ++c) own[c] = __ldg(right + beside[c]);
#pragma unroll
    for (int r = 0; r < kRows; r += 2) {
      const float4 pair = __ldg(left + r / 2);
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        multiply_add(sums[r][c], {pair.x, pair.y}, {own[c].x, own[c].y});
        multiply_add(sums[r + 1][c], {pair.z, pair.w}, {own[c].x, own[c].y});
      }
    }
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (row + r >= product.rows) break;
    Complex* const to = product.to + (slice * product.rows + row + r) * product.columns + column;
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      if (c == 0 || beside[c] != 0) to[c * kWarp] = product.add ? to[c * kWarp] + sums[r][c] : sums[r][c];
    }
  }
}

/// A block takes a tile, and its patches kWarp at a time: first their taps, and then each thread's cells of them.
__global__ void __launch_bounds__(kWarp* kSheetWarps)
    spread_patches(Sheet sheet, const Complex* weights, WarpRecord* records) {
  const WarpClock clock(records);
  constexpr int kRows = kTile / kSheetWarps;
  __shared__ Complex across[kWarp][kTile];
  __shared__ __align__(16) Complex down[kWarp][kTile];
  const auto tile_column = static_cast<int>(blockIdx.x % sheet.across.tiles());
  const auto tile_row = static_cast<int>(blockIdx.x / sheet.across.tiles());
  const auto lane = static_cast<int>(threadIdx.x), warp = static_cast<int>(threadIdx.y);
  Complex sums[kRows] = {};
  sheet.for_each_home(tile_column, tile_row, [&](uint32_t first, uint32_t end) {
    for (; first < end; first += kWarp) {
      const auto count = static_cast<int>(std::min<uint32_t>(end - first, +kWarp));
      for (int i = warp; i < count; i += kSheetWarps) {
        const Patch patch = sheet.patches[first + i];
        const int x = patch.across.cells_to(tile_column * kTile + lane, sheet.across.cells);
        const int y = patch.down.cells_to(tile_row * kTile + lane, sheet.down.cells);
        const Complex weight = patch.scale * weights[patch.source];
        across[i][lane] = abs(x) <= patch.across.radius ? patch.across.tap(x) * weight : Complex{};
        down[i][lane] = abs(y) <= patch.down.radius ? patch.down.tap(y) : Complex{};
      }
      __syncthreads();
      for (int i = 0; i < count; ++i) {
#pragma unroll
        for (int r = 0; r < kRows; ++r) multiply_add(sums[r], across[i][lane], down[i][warp * kRows + r]);
      }
      __syncthreads();
    }
  });
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    sheet.cells[int64_t{tile_row * kTile + warp * kRows + r} * sheet.across.cells + (tile_column * kTile + lane)] =
        sums[r];
  }
}

/// A warp takes a patch, in squares of kWarp cells. Each lane has a column of the square, and the tap of one row.
__global__ void __launch_bounds__(kWarp* kSheetWarps)
    gather_patches(Sheet sheet, int64_t first, int64_t end, Complex* values, WarpRecord* records) {
  const WarpClock clock(records);
  const int64_t own = first + int64_t{blockIdx.x} * kSheetWarps + threadIdx.y;
  if (own >= end) return;
  const Patch patch = sheet.patches[own];
  const auto lane = static_cast<int>(threadIdx.x);
  Complex total{};
  for (int top = -patch.down.radius; top <= patch.down.radius; top += kWarp) {
    const Complex tap = conjugate(patch.down.tap(top + lane));
    const int rows = std::min(+kWarp, patch.down.radius + 1 - top);
    for (int left = -patch.across.radius; left <= patch.across.radius; left += kWarp) {
      const int x = std::min(left + lane, patch.across.radius);
      const Complex* const column = sheet.cells + wrapped(patch.across.centre + x, sheet.across.cells);
      Complex sum{};
#pragma unroll 4
      for (int r = 0; r < rows; ++r) {
        const int64_t row = wrapped(patch.down.centre + top + r, sheet.down.cells);
        multiply_add(sum, column[row * sheet.across.cells],
                     {__shfl_sync(kWholeWarp, tap.re, r), __shfl_sync(kWholeWarp, tap.im, r)});
      }
      if (x == left + lane) multiply_add(total, sum, conjugate(patch.across.tap(x)));
    }
  }
  for (int apart = kWarp / 2; apart > 0; apart /= 2) {
    total = total + Complex{__shfl_xor_sync(kWholeWarp, total.re, apart), __shfl_xor_sync(kWholeWarp, total.im, apart)};
  }
  if (lane == 0) values[patch.source] = total * conjugate(patch.scale);
}

}  // namespace

/// lens::CpuLoops's twin: see there.
struct LensLoops {
  static constexpr lens::Costs kCosts{
      .phasor = 5, .transform = 160, .texel = 4, .layer = 60, .cell = 1.5, .padding = 48};

  static void multiply(const Executor& executor, const Product& product) {
    const int64_t units = product.slices() * ceil_div<int64_t>(product.rows, Product::kRowGrain);
    const int64_t columns = std::min(product.rows, product.depth) >= kManyLines ? 4 : 2;
    const int64_t blocks = ceil_div(product.columns, columns * kWarp) * ceil_div<int64_t>(units, kProductWarps);
    const auto kernel = columns == 4 ? multiply_lines<4> : multiply_lines<2>;
    executor.launch("multiplying lines", kernel, blocks, dim3(kWarp, kProductWarps), product);
  }

  static void spread(const Executor& executor, const Sheet& sheet, const Complex* weights) {
    const int tiles = sheet.across.tiles() * sheet.down.tiles();
    executor.launch("spreading patches", spread_patches, tiles, dim3(kWarp, kSheetWarps), sheet, weights);
  }

  static void gather(const Executor& executor, const Sheet& sheet, int64_t first, int64_t end, Complex* values) {
    if (first == end) return;
    const auto blocks = ceil_div<int64_t>(end - first, kSheetWarps);
    executor.launch("gathering patches", gather_patches, blocks, dim3(kWarp, kSheetWarps), sheet, first, end, values);
  }
};

std::unique_ptr<WaveSum> make_lens_sum(Context& context) {
  return std::make_unique<lens::LensSumOn<Executor, CufftTransform, LensLoops>>(Executor(context));
}

}  // namespace holosum::cuda
