// The products of core/solve/picture/spread.hpp, on tensor cores. A warp makes one tile, in blocks of 8 x 8.
//
// A block of taps t is the real matrix  (Re t, -Im t; Im t, Re t),  so one instruction multiplies two complex blocks.
// The first product runs along the rows and leaves its result transposed, which is how the second one takes it.
#include <cub/device/device_scan.cuh>

#include "cuda/engine/fragments.cuh"
#include "cuda/runtime/executor.cuh"
#include "cuda/solve/picture_loops.hpp"

namespace holosum::cuda {
namespace {

using picture::BriefComplex;
using picture::Patch;
using picture::Square;

constexpr int kBlocks = picture::kTile / 8, kWarps = 4;

struct alignas(8) TwoSamples {
  BriefComplex first, second;
};

/// The taps between the results and the samples along one axis of a patch.
struct TapBlocks {
  const uint4* own;  ///< This lane's, in the first block.
  int offset, reach, from_step, to_step, count;

  [[nodiscard]] __device__ bool meet(int results, int samples) const {
    const int apart = offset + 8 * (results * to_step - samples * from_step);
    return 8 * samples < count && apart - 7 * from_step <= reach && apart + 7 * to_step >= -reach;
  }
  /// sums[i] += the block times values[i].
  __device__ void multiply(int results, int samples, const uint2 (&values)[kBlocks], float (&sums)[kBlocks][4]) const {
    const uint4 taps = __ldg(own + 8 * (results * to_step - samples * from_step));
    if (!meet(results, samples)) return;
#pragma unroll
    for (int i = 0; i < kBlocks; ++i) multiply_add(sums[i], {taps.x, taps.y, taps.z, taps.w}, values[i].x, values[i].y);
  }
};

template <class Work>
__global__ void __launch_bounds__(kWarps* kWarp) spread_tiles(Work work, const uint4* table, int middle) {
  const int unit = static_cast<int>(blockIdx.x * kWarps + threadIdx.x / kWarp);
  if (unit >= work.units() || work.skips(unit)) return;
  const auto line = static_cast<int>(threadIdx.x % kWarp / 4), pair = static_cast<int>(threadIdx.x % 4 * 2);
  const int from_step = work.from_step(), to_step = work.to_step();
  const auto place = [&](const Square& square, int down, int across) {
    const int row = 8 * down + line, column = 8 * across + pair;
    return row < square.rows && column < square.columns
               ? reinterpret_cast<TwoSamples*>(square.first + row * square.stride + column)
               : nullptr;
  };

  float sums[kBlocks][kBlocks][4] = {};  // By row and column of blocks: two real parts, and two imaginary ones.
  work.for_each_patch(unit, [&](const Patch& patch) {
    const auto taps_along = [&](int axis, int offset, int count) {
      return TapBlocks{
          table + (2 * patch.plane + axis) * (2 * middle + 1) + middle + offset + line * to_step - pair * from_step,
          offset,
          patch.reach,
          from_step,
          to_step,
          count};
    };
    const TapBlocks x = taps_along(0, patch.x, patch.samples.columns), y = taps_along(1, patch.y, patch.samples.rows);
    uint2 samples[kBlocks][kBlocks], along[kBlocks][kBlocks];  // By column and row, and by row and column.
#pragma unroll
    for (int i = 0; i < kBlocks * kBlocks; ++i) {
      const TwoSamples* const from = place(patch.samples, i / kBlocks, i % kBlocks);
      const TwoSamples two = from != nullptr ? *from : TwoSamples{};
      const Complex first = two.first.value(), second = two.second.value();
      samples[i % kBlocks][i / kBlocks] = {pack(first.re, second.re), pack(first.im, second.im)};
    }
#pragma unroll
    for (int column = 0; column < kBlocks; ++column) {
      float own[kBlocks][4] = {};
#pragma unroll
      for (int k = 0; k < kBlocks; ++k) x.multiply(column, k, samples[k], own);
#pragma unroll
      for (int row = 0; row < kBlocks; ++row)
        along[row][column] = {pack(own[row][0], own[row][1]), pack(own[row][2], own[row][3])};
    }
#pragma unroll
    for (int i = 0; i < kBlocks * kBlocks; ++i)
      y.multiply(i % kBlocks, i / kBlocks, along[i / kBlocks], sums[i % kBlocks]);
  });

  const Square result = work.result(unit);
#pragma unroll
  for (int i = 0; i < kBlocks * kBlocks; ++i) {
    TwoSamples* const to = place(result, i / kBlocks, i % kBlocks);
    if (to == nullptr) continue;
    const float (&own)[4] = sums[i / kBlocks][i % kBlocks];
    const TwoSamples before = work.adds() ? *to : TwoSamples{};
    *to = {BriefComplex::of(before.first.value() + Complex{own[0], own[2]}),
           BriefComplex::of(before.second.value() + Complex{own[1], own[3]})};
  }
}

}  // namespace

void PictureLoops::add_up(DeviceSpan<uint64_t> values) const {
  const auto count = static_cast<int>(values.size());
  size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, values.data(), count), "planning running sums");
  check(cub::DeviceScan::InclusiveSum(context_->scratch(bytes), bytes, values.data(), count, context_->stream()),
        "running sums");
}

void PictureLoops::set_taps(const picture::Taps& taps, int slab_step, int tile_step) {
  middle_ = taps.middle();
  lines_ = taps.lines();
  const int length = 2 * middle_ + 1;
  table_.resize(2 * static_cast<size_t>(lines_) * length);
  uint4* const table = table_.data();
  Executor(*context_).for_each("pack taps", length, 2 * lines_, [=] __device__(int64_t place, int64_t row) {
    const bool returning = row >= taps.lines();
    const int line = static_cast<int>(row) % taps.lines(), offset = static_cast<int>(place) - taps.middle();
    const Complex first = taps.at(line, offset, returning),
                  second = taps.at(line, offset - (returning ? tile_step : slab_step), returning);
    const unsigned real = pack(first.re, second.re);
    table[row * length + place] = {real, pack(first.im, second.im), pack(-first.im, -second.im), real};
  });
}

template <class Work>
void PictureLoops::launch(const char* name, const Work& work) const {
  if (work.units() == 0) return;
  const uint4* const table = table_.data() + (Work::kReturning ? lines_ * (2 * middle_ + 1) : 0);
  spread_tiles<<<ceil_div(work.units(), kWarps), kWarps * kWarp, 0, context_->stream()>>>(work, table, middle_);
  check(cudaGetLastError(), name);
}

void PictureLoops::spread(const picture::ToPlanes& work) const { launch("to planes", work); }
void PictureLoops::spread(const picture::FromPlanes& work) const { launch("from planes", work); }

}  // namespace holosum::cuda
