// The products of core/solve/picture/spread.hpp, on tensor cores. A warp makes one tile, in blocks of 8 x 8.
//
// A block of taps t is the real matrix  (Re t, -Im t; Im t, Re t),  so one instruction multiplies two complex blocks.
// The first product runs along the rows and leaves its result transposed, which is how the second one takes it.
#include <cub/device/device_scan.cuh>

#include "cuda/engine/fragments.cuh"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/warp_clock.cuh"
#include "cuda/solve/picture_loops.hpp"

namespace holosum::cuda {
namespace {

using picture::BriefComplex;
using picture::Patch;
using picture::Square;

constexpr int kBlocks = picture::kTile / 8, kWarps = 4;
constexpr int kAtOnce = 2;  // Rows of blocks.

/// For a TapTable.
HOLOSUM_HD constexpr int shift_for(int from_step, int to_step) {
  return to_step % 2 != 0 ? 0 : to_step % 4 != 0 || from_step % 2 != 0 ? 1 : 2;
}

/// Two BriefComplex, as one load takes them.
struct alignas(8) TwoSamples {
  unsigned first, second;

  __device__ static Complex value(unsigned bits) {
    return {__uint_as_float(bits << 16), __uint_as_float(bits & 0xFFFF0000U)};
  }
  __device__ static unsigned of(Complex value) {
    return __byte_perm(BriefComplex::of(value).re.bits, BriefComplex::of(value).im.bits, 0x5410);
  }
  /// The real parts, and the imaginary ones.
  [[nodiscard]] __device__ uint2 in_halves() const {
    return {pack(value(first).re, value(second).re), pack(value(first).im, value(second).im)};
  }
};

/// sums[i] += a block of taps times values[i], if the lowest bit of `meets` is set.
template <int kCount>
__device__ void multiply(unsigned meets, uint2 taps, const uint2 (&values)[kCount], float (&sums)[kCount][4]) {
  constexpr unsigned kSigns = 0x80008000;
  if ((meets & 1) == 0) return;
#pragma unroll
  for (int i = 0; i < kCount; ++i)
    multiply_add(sums[i], {taps.x, taps.y, taps.y ^ kSigns, taps.x}, values[i].x, values[i].y);
}

template <class Work, int kFromStep, int kToStep>
__global__ void __launch_bounds__(kWarps* kWarp, 3) spread_tiles(Work work, TapTable table, WarpRecord* records) {
  const WarpClock clock(records);
  // Known steps turn the divisions by them into products.
  work.window.step = Work::kReturning ? kToStep : kFromStep;
  work.cells.shift = (Work::kReturning ? kFromStep : kToStep) == 2 ? 1 : 0;
  const int unit = static_cast<int>(blockIdx.x * kWarps + threadIdx.x / kWarp);
  if (unit >= work.units() || work.skips(unit)) return;
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  const int line = lane / 4, pair = lane % 4 * 2;
  const auto place = [&](const Square& square, int down, int across) {
    return reinterpret_cast<TwoSamples*>(square.first + (8 * down + line) * square.stride + pair) + 4 * across;
  };
  const auto holds = [&](const Square& square, int down, int across) {
    return 8 * down + line < square.rows && 8 * across + pair < square.columns;
  };

  float sums[kBlocks][kBlocks][4] = {};  // By row and column of blocks: two real parts, and two imaginary ones.
  work.for_each_patch(unit, [&](const Patch& patch) {
    // Bit 16 axis + 4 results + samples says whether those two blocks are within reach of each other.
    const int apart = (lane < 16 ? patch.x : patch.y) + 8 * (lane / 4 % 4 * kToStep - lane % 4 * kFromStep);
    const unsigned meets =
        __ballot_sync(kWholeWarp, 8 * (lane % 4) < (lane < 16 ? patch.samples.columns : patch.samples.rows) &&
                                      apart - 7 * kFromStep <= patch.reach && apart + 7 * kToStep >= -patch.reach);
    const auto taps_along = [&](int axis, int offset) {
      return table.at(2 * patch.plane + axis, offset + line * kToStep - pair * kFromStep);
    };
    const auto block_of = [](const uint2* taps, int results, int samples) {
      return __ldg(taps + (8 * (results * kToStep - samples * kFromStep) >> shift_for(kFromStep, kToStep)));
    };
    const uint2 *const across = taps_along(0, patch.x), *const down = taps_along(1, patch.y);
#pragma unroll 1
    for (int first = 0; 8 * first < patch.samples.rows; first += kAtOnce) {
      uint2 samples[kBlocks][kAtOnce], along[kAtOnce][kBlocks];  // By column and row, and by row and column.
#pragma unroll
      for (int i = 0; i < kAtOnce * kBlocks; ++i) {
        const int row = first + i / kBlocks, column = i % kBlocks;
        const TwoSamples two = holds(patch.samples, row, column) ? *place(patch.samples, row, column) : TwoSamples{};
        samples[column][i / kBlocks] = two.in_halves();
      }
#pragma unroll
      for (int column = 0; column < kBlocks; ++column) {
        float own[kAtOnce][4] = {};
#pragma unroll
        for (int k = 0; k < kBlocks; ++k)
          multiply(meets >> (kBlocks * column + k), block_of(across, column, k), samples[k], own);
#pragma unroll
        for (int row = 0; row < kAtOnce; ++row)
          along[row][column] = {pack(own[row][0], own[row][1]), pack(own[row][2], own[row][3])};
      }
      const uint2* const own = down - (8 * first * kFromStep >> shift_for(kFromStep, kToStep));
#pragma unroll
      for (int i = 0; i < kAtOnce * kBlocks; ++i) {
        const int row = i % kBlocks, k = i / kBlocks;
        multiply(meets >> first >> (16 + kBlocks * row + k), block_of(own, row, k), along[k], sums[row]);
      }
    }
  });

  const Square result = work.result(unit);
#pragma unroll
  for (int i = 0; i < kBlocks * kBlocks; ++i) {
    if (!holds(result, i / kBlocks, i % kBlocks)) continue;
    TwoSamples& to = *place(result, i / kBlocks, i % kBlocks);
    const float (&own)[4] = sums[i / kBlocks][i % kBlocks];
    const TwoSamples before = work.adds() ? to : TwoSamples{};
    to = {TwoSamples::of(TwoSamples::value(before.first) + Complex{own[0], own[2]}),
          TwoSamples::of(TwoSamples::value(before.second) + Complex{own[1], own[3]})};
  }
}

}  // namespace

void PictureLoops::add_up(DeviceSpan<uint64_t> values) const {
  const auto count = static_cast<int>(values.size());
  size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, values.data(), count), "planning running sums");
  void* const room = context_->scratch(bytes);
  const TimedLaunch timed(*context_, "running sums");
  check(cub::DeviceScan::InclusiveSum(room, bytes, values.data(), count, context_->stream()), "running sums");
}

void PictureLoops::set_taps(const picture::Taps& taps, int slab_step, int tile_step) {
  const int length = ceil_div(2 * taps.middle() + 1, 4) * 4;
  room_.resize(2 * static_cast<size_t>(taps.lines()) * length);
  for (const bool returning : {false, true}) {
    const int from_step = returning ? tile_step : slab_step, to_step = returning ? slab_step : tile_step;
    const TapTable table{room_.data() + (returning ? room_.size() / 2 : 0), taps.middle(), length,
                         shift_for(from_step, to_step)};
    (returning ? returning_ : outward_) = table;
    Executor(*context_).for_each("pack taps", length, taps.lines(), [=] __device__(int64_t place, int64_t line) {
      const int offset = static_cast<int>(place) - table.middle;
      const Complex first = taps.at(line, offset, returning), second = taps.at(line, offset - from_step, returning);
      *table.at(line, offset) = {pack(first.re, second.re), pack(first.im, second.im)};
    });
  }
}

template <class Work>
void PictureLoops::launch(const char* name, const Work& work) const {
  if (work.units() == 0) return;
  const auto start = [&]<int kSlabStep, int kTileStep>() {
    constexpr bool kBack = Work::kReturning;
    Executor(*context_).launch(name, spread_tiles < Work, kBack ? kTileStep : kSlabStep, kBack ? kSlabStep : kTileStep >
                               , ceil_div(work.units(), kWarps), kWarps * kWarp, work, kBack ? returning_ : outward_);
  };
  // A beam that needs more than one sample to a texel in a slab needs two in a tile.
  if (work.window.step == 3) {
    start.template operator()<3, 2>();
  } else if (work.cells.step() == 2) {
    start.template operator()<4, 2>();
  } else {
    start.template operator()<4, 4>();
  }
}

void PictureLoops::spread(const picture::ToPlanes& work) const { launch("to planes", work); }
void PictureLoops::spread(const picture::FromPlanes& work) const { launch("from planes", work); }

}  // namespace holosum::cuda
