// The hot loops of the sum behind a lens. Only a rough product uses tensor cores, and it can do without.
#include "core/solve/lens/lens_sum_on.hpp"
#include "cuda/engine/async_copy.cuh"
#include "cuda/engine/fragments.cuh"
#include "cuda/optics/cufft_transform.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/warp_clock.cuh"
#include "cuda/stages.hpp"

namespace holosum::cuda {
namespace {

using lens::kTile;
using lens::Patch;
using lens::PatchAxis;
using lens::Product;
using lens::Sheet;

constexpr int kProductWarps = 4, kSheetWarps = 4, kSheetThreads = kSheetWarps * kWarp, kManyLines = 32;
constexpr int kSquare = 2 * kWarp;
static_assert(kTile == kWarp);

/// sum += a b, in four fused operations.
__device__ void add_product(Complex& sum, Complex a, Complex b) {
  sum = {fmaf(-a.im, b.im, fmaf(a.re, b.re, sum.re)), fmaf(a.im, b.re, fmaf(a.re, b.im, sum.im))};
}

/// Neighbours that are loaded or stored at once.
struct alignas(16) Two {
  Complex values[2];
};
__device__ Two& two_at(Complex& first) { return reinterpret_cast<Two&>(first); }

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
        add_product(sums[r][c], {pair.x, pair.y}, {own[c].x, own[c].y});
        add_product(sums[r + 1][c], {pair.z, pair.w}, {own[c].x, own[c].y});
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

/// The same on tensor cores, where a complex value is two of an instruction's depth of 16. A block takes a square, and
/// each warp a quarter of it. Its columns are in such an order that four lanes store neighbours.
__global__ void __launch_bounds__(kWarp* kProductWarps, 5) multiply_roughly(Product product, WarpRecord* records) {
  const WarpClock clock(records);
  constexpr int kDepth = 8, kStages = 3;
  constexpr float kLargestHalf = 65504;
  __shared__ Complex left[kStages][kDepth][kSquare + 4], right[kStages][kDepth][kSquare + 4];
  const auto rows = static_cast<int>(product.rows), columns = static_cast<int>(product.columns);
  const auto block = static_cast<int>(blockIdx.x), lane = static_cast<int>(threadIdx.x),
             warp = static_cast<int>(threadIdx.y);
  const int strips = ceil_div(columns, kSquare), bands = ceil_div(rows, kSquare), slice = block / bands / strips;
  const int top = block % bands * kSquare, side = block / bands % strips * kSquare;
  const int row = warp / 2 * kWarp, column = warp % 2 * kWarp, g = lane / 4, t = lane % 4;
  const int64_t first = slice * product.slice_depth, stride = Product::padded(rows);
  const auto depth = static_cast<int>(std::min(product.slice_depth, product.depth - first));
  // A warp fetches half of every other line.
  int line = warp / 2;
  const Complex* next_left = product.left + (first + line) * stride + min(top + column + lane, rows - 1);
  const Complex* next_right = product.right + (first + line) * columns + min(side + column + lane, columns - 1);
  const auto fetch = [&](int stage) {
#pragma unroll
    for (int i = 0; i < kDepth; i += 2, line += 2, next_left += 2 * stride, next_right += 2 * product.columns) {
      Complex &to_left = left[stage][i + warp / 2][column + lane],
              &to_right = right[stage][i + warp / 2][column + lane];
      if (line < depth) {
        start_copy(to_left, *next_left);
        start_copy(to_right, *next_right);
      } else {
        to_left = to_right = {};
      }
    }
    end_copy_group();
  };

  for (int stage = 0; stage < kStages - 1; ++stage) fetch(stage);
  WarpMatrix sum{};
  for (int done = 0, stage = kStages - 1; done < depth; done += kDepth) {
    await_copies<kStages - 2>();
    __syncthreads();
    fetch(stage);
    stage = stage + 1 < kStages ? stage + 1 : 0;
    if (top + row >= rows) continue;
    unsigned a[2][4];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const Complex value = left[stage][t + i / 4 * 4][row + 8 * (i % 4) + g];
      a[i % 4 / 2][i / 4 * 2 + i % 2] = pack(value.re, value.im);
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      unsigned to_re[2], to_im[2];
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const Complex value = right[stage][t + 4 * i][column + 8 * n + g / 2 + g % 2 * 4];
        const __half2 most = __float2half2_rn(kLargestHalf);
        const __half2 held = __hmax2(__hmin2(__floats2half2_rn(value.re, value.im), most), __hneg2(most));
        to_re[i] = bits(held) ^ 0x80000000U;
        to_im[i] = bits(__lowhigh2highlow(held));
      }
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        multiply_add(sum.re[m][n], a[m], to_re[0], to_re[1]);
        multiply_add(sum.im[m][n], a[m], to_im[0], to_im[1]);
      }
    }
  }
  const int y = top + row + g, x = side + column + t;
  Complex* const corner = product.to + (int64_t{slice} * rows + y) * columns + x;
  WarpMatrix::for_each([&](int m, int n, int e) {
    if (y + 8 * m >= rows || x + 8 * n + 4 * e >= columns) return;
    Complex& to = (corner + 8 * m * product.columns)[8 * n + 4 * e];
    to = product.add ? to + sum.get(m, n, e) : sum.get(m, n, e);
  });
}

/// A block's tile of the sheet, and the taps there of kWarp of its patches at a time. It belongs in shared memory.
struct TileTaps {
  static constexpr int kStride = kTile + 2;  // So that lanes that each take a patch meet different banks.
  static constexpr int kMostRuns = 2 * lens::SheetAxis{.radius = lens::kWidestRadius}.span();

  /// A patch whose `centre`s are counted from the tile's first cell.
  struct alignas(16) Met {
    PatchAxis across, down;
    Complex factor;  ///< Of its taps across.
    uint32_t index, part;
  };

  alignas(16) Complex across[kWarp][kStride], down[kWarp][kStride];
  Met met[kWarp + kSheetThreads];  ///< A ring.
  Sheet::Run runs[kMostRuns];
  int found[kSheetWarps];

  static __device__ int column(const Sheet& sheet) { return static_cast<int>(blockIdx.x / sheet.down.tiles()); }
  static __device__ int row(const Sheet& sheet) { return static_cast<int>(blockIdx.x % sheet.down.tiles()); }

  [[nodiscard]] __device__ Met& at(int number) { return met[static_cast<unsigned>(number) % (kWarp + kSheetThreads)]; }

  /// take(first, count) once the taps of the patches at(first) and on are there. `weights` may be null.
  template <class Take>
  __device__ void for_each_batch(const Sheet& sheet, const Complex* weights, Take take) {
    const auto lane = static_cast<int>(threadIdx.x), warp = static_cast<int>(threadIdx.y), thread = warp * kWarp + lane;
    if (thread < sheet.runs()) runs[thread] = sheet.run(column(sheet), row(sheet), thread);
    __syncthreads();
    uint32_t candidates = 0;
    for (int run = 0; run < sheet.runs(); ++run) candidates += runs[run].end - runs[run].first;
    int taken = 0, listed = 0;
    for (uint32_t seen = 0; seen < candidates; seen += kSheetThreads) {
      listed = list(sheet, weights, seen + thread, candidates, listed);
      while (listed - taken >= (seen + kSheetThreads < candidates ? kWarp : 1)) {
        const int count = min(listed - taken, kWarp);
        for (int i = warp; i < count; i += kSheetWarps) {
          const Met own = at(taken + i);
          const int x = lane - own.across.centre, y = lane - own.down.centre;
          across[i][lane] = abs(x) <= own.across.radius ? own.across.tap(x) * own.factor : Complex{};
          down[i][lane] = abs(y) <= own.down.radius ? own.down.tap(y) : Complex{};
        }
        __syncthreads();
        take(taken, count);
        __syncthreads();
        taken += count;
      }
    }
  }

 private:
  /// Each thread tries one patch of the runs, and those that meet the tile join the ring in order.
  __device__ int list(const Sheet& sheet, const Complex* weights, uint32_t number, uint32_t candidates, int listed) {
    Met own{};
    bool meets = false;
    if (number < candidates) {
      const Sheet::Run* run = runs;
      for (; number >= run->end - run->first; ++run) number -= run->end - run->first;
      const Patch patch = sheet.patches[run->first + number];
      own = {patch.across, patch.down, patch.scale, run->first + number,
             static_cast<uint32_t>(patch.down.part_in(row(sheet), sheet.down) * patch.across.tiles(sheet.across) +
                                   patch.across.part_in(column(sheet), sheet.across))};
      own.across.centre = -patch.across.cells_to(column(sheet), sheet.across);
      own.down.centre = -patch.down.cells_to(row(sheet), sheet.down);
      meets = -own.across.centre <= own.across.radius && -own.down.centre <= own.down.radius;
      if (meets && weights != nullptr) own.factor = own.factor * weights[patch.source];
    }
    const unsigned votes = __ballot_sync(kWholeWarp, meets);
    if (threadIdx.x == 0) found[threadIdx.y] = __popc(votes);
    __syncthreads();
    int place = listed + __popc(votes & ((1U << threadIdx.x) - 1));
    for (unsigned warp = 0; warp < kSheetWarps; ++warp) {
      place += warp < threadIdx.y ? found[warp] : 0;
      listed += found[warp];
    }
    if (meets) at(place) = own;
    __syncthreads();
    return listed;
  }
};

constexpr int kWarpColumns = kTile / kSheetWarps;

/// A warp takes a few columns of the tile, and each thread two rows of half of those.
__global__ void __launch_bounds__(kSheetThreads)
    spread_patches(Sheet sheet, const Complex* weights, WarpRecord* records) {
  const WarpClock clock(records);
  constexpr int kColumns = kWarpColumns / 2;
  __shared__ TileTaps taps;
  const auto x = static_cast<int>(threadIdx.y * kWarpColumns + threadIdx.x / 16 * kColumns);
  const auto y = static_cast<int>(threadIdx.x % 16 * 2);
  Complex sums[kColumns][2] = {};
  taps.for_each_batch(sheet, weights, [&](int /*first*/, int count) {
#pragma unroll 2
    for (int i = 0; i < count; ++i) {
      const Two down = two_at(taps.down[i][y]);
#pragma unroll
      for (int c = 0; c < kColumns; c += 2) {
        const Two across = two_at(taps.across[i][x + c]);
        for (int k = 0; k < 4; ++k) add_product(sums[c + k / 2][k % 2], across.values[k / 2], down.values[k % 2]);
      }
    }
  });
#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    two_at(sheet.column(TileTaps::column(sheet) * kTile + x + c)[TileTaps::row(sheet) * kTile + y]) = {sums[c][0],
                                                                                                       sums[c][1]};
  }
}

/// A warp takes a few columns of the tile, and each lane a patch. Its part in this tile goes to parts[part][patch].
__global__ void __launch_bounds__(kSheetThreads)
    gather_patches(Sheet sheet, int64_t first_patch, int64_t patches, Complex* parts, WarpRecord* records) {
  const WarpClock clock(records);
  __shared__ TileTaps taps;
  __shared__ __align__(16) Complex cells[kSheetWarps][kWarpColumns][kTile], totals[kSheetWarps][kWarp];
  const auto lane = static_cast<int>(threadIdx.x), warp = static_cast<int>(threadIdx.y);
  taps.for_each_batch(sheet, nullptr, [&](int first, int count) {
    if (first == 0) {
      const Complex* const own =
          sheet.column(TileTaps::column(sheet) * kTile + warp * kWarpColumns) + (TileTaps::row(sheet) * kTile + lane);
#pragma unroll
      for (int c = 0; c < kWarpColumns; ++c) cells[warp][c][lane] = conjugate(own[c * sheet.down.cells]);
      __syncwarp();
    }
    Complex sums[kWarpColumns] = {}, total{};
#pragma unroll 2
    for (int y = 0; y < kTile; y += 2) {
      const Two down = two_at(taps.down[lane][y]);
#pragma unroll
      for (int c = 0; c < kWarpColumns; ++c) {
        const Two light = two_at(cells[warp][c][y]);
        for (int k = 0; k < 2; ++k) add_product(sums[c], light.values[k], down.values[k]);
      }
    }
#pragma unroll
    for (int c = 0; c < kWarpColumns; ++c) add_product(total, sums[c], taps.across[lane][warp * kWarpColumns + c]);
    totals[warp][lane] = total;
    __syncthreads();
    if (warp > 0 || lane >= count) return;
    for (int other = 1; other < kSheetWarps; ++other) total = total + totals[other][lane];
    const TileTaps::Met& own = taps.at(first + lane);
    parts[own.part * patches + (own.index - first_patch)] = conjugate(total);
  });
}

}  // namespace

/// lens::CpuLoops's twin: see there.
struct LensLoops {
  static constexpr lens::Costs kCosts{
      .phasor = 5, .transform = 145, .texel = 4, .layer = 30, .cell = 0.55, .padding = 64};

  static void multiply(const Executor& executor, const Product& product) {
    const dim3 block(kWarp, kProductWarps);
    const bool many = std::min(product.rows, product.depth) >= kManyLines;
    // Some cards before sm_80 only emulate tensor cores.
    if (product.rough && many && executor.context().properties().major >= 8) {
      const int64_t blocks = ceil_div<int64_t>(product.rows, kSquare) * ceil_div<int64_t>(product.columns, kSquare);
      executor.launch("multiplying roughly", multiply_roughly, product.slices() * blocks, block, product);
    } else {
      const int64_t units = product.slices() * ceil_div<int64_t>(product.rows, Product::kRowGrain);
      const int64_t columns = many ? 4 : 2;
      const int64_t blocks = ceil_div(product.columns, columns * kWarp) * ceil_div<int64_t>(units, kProductWarps);
      const auto kernel = many ? multiply_lines<4> : multiply_lines<2>;
      executor.launch("multiplying lines", kernel, blocks, block, product);
    }
  }

  static void spread(const Executor& executor, const Sheet& sheet, const Complex* weights) {
    const int tiles = sheet.across.tiles() * sheet.down.tiles();
    executor.launch("spreading patches", spread_patches, tiles, dim3(kWarp, kSheetWarps), sheet, weights);
  }

  static void gather(const Executor& executor, const Sheet& sheet, int64_t first, int64_t end, Complex* values) {
    if (first == end) return;
    const int tiles = sheet.across.tiles() * sheet.down.tiles();
    const int64_t patches = end - first;
    auto* const parts = static_cast<Complex*>(
        executor.context().scratch(patches * sheet.across.span() * sheet.down.span() * sizeof(Complex)));
    executor.launch("gathering patches", gather_patches, tiles, dim3(kWarp, kSheetWarps), sheet, first, patches, parts);
    executor.for_each("adding up patches", patches, [=] __device__(int64_t i) {
      const Patch patch = sheet.patches[first + i];
      const int count = patch.across.tiles(sheet.across) * patch.down.tiles(sheet.down);
      Complex total{};
#pragma unroll 8
      for (int part = 0; part < count; ++part) total = total + parts[part * patches + i];
      values[patch.source] = total;
    });
  }
};

std::unique_ptr<WaveSum> make_lens_sum(Context& context) {
  return std::make_unique<lens::LensSumOn<Executor, CufftTransform, LensLoops>>(Executor(context));
}

}  // namespace holosum::cuda
