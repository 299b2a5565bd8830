// How one warp finds an envelope's strip, chunk and sources.
#pragma once

#include "cuda/engine/residency.cuh"

namespace holosum::cuda {

/// The sum over this lane and all lower ones.
__device__ inline uint32_t running_sum(uint32_t value) {
#pragma unroll
  for (unsigned apart = 1; apart < kWarp; apart *= 2) {
    const uint32_t lower = __shfl_up_sync(kWholeWarp, value, apart);
    if (threadIdx.x >= apart) value += lower;
  }
  return value;
}

/// Each round, the warp tries 32 places at once.
__device__ inline int find_strip(const engine::EnvelopeStep& step, int envelope) {
  int first = 0;
  for (int count = step.strip_count; count > 1;) {
    const int stride = ceil_div(count, kWarp);
    const int place = static_cast<int>(threadIdx.x) * stride;
    const bool passed = place < count && step.strips[first + place].first_envelope <= envelope;
    const int skipped = (__popc(__ballot_sync(kWholeWarp, passed)) - 1) * stride;
    first += skipped;
    count = min(stride, count - skipped);
  }
  return first;
}

__device__ inline engine::Chunk find_chunk(const engine::PencilTables& tables, const engine::Strip& strip,
                                           int envelope) {
  const uint32_t most = tables.tiers[strip.tier].job_sources;
  uint32_t n = strip.skip + envelope - strip.first_envelope;
  for (int first = 0; first < strip.pencils; first += kWarp) {
    const int own = first + static_cast<int>(threadIdx.x);
    const uint32_t sources = own < strip.pencils ? tables.counts[strip.first_pencil + own] : 0;
    const uint32_t chunks = ceil_div(sources, most), end = running_sum(chunks);
    if (const int lane = __popc(__ballot_sync(kWholeWarp, end <= n)); lane < kWarp) {
      return engine::Chunk::of(strip.first_column + first + lane, __shfl_sync(kWholeWarp, sources, lane), most,
                               n - __shfl_sync(kWholeWarp, end - chunks, lane));
    }
    n -= __shfl_sync(kWholeWarp, end, kWarp - 1);
  }
  __trap();  // The census counted it.
  return {};
}

/// Walks a pencil's sources, 32 runs at a time. Each layer has an equal share of the lanes, which take its rows in
/// turn. It belongs in shared memory, and the whole warp makes each call.
class PencilSources {
 public:
  __device__ void start(const engine::PencilTables& tables, const engine::Strip& strip, const engine::Chunk& chunk) {
    const engine::Tier& tier = tables.tiers[strip.tier];
    const int lane = static_cast<int>(threadIdx.x), hands = kWarp / tier.layers;
    engine::CellBox box(tables.layers[tier.first_layer + min(lane / hands, tier.layers - 1)], tables.lines[chunk.line],
                        tables.lines[strip.row]);
    box.first += lane % hands * box.stride;
    box.stride *= hands;
    box.rows = lane / hands < tier.layers ? ceil_div(box.rows - lane % hands, hands) : 0;
    boxes_[lane] = box;
    ends_[lane] = -static_cast<int>(chunk.skip);
    __syncwarp();
  }

  /// The index of the chunk's nth wave. No `n` may be under any of the call before.
  __device__ uint32_t find(const uint32_t* cell_starts, int n) {
    uint32_t index = kNotFound;
    for (;;) {
      const int passed = ends_[kWarp - 1];
      if (index == kNotFound && n < passed) {
        int run = 0;
#pragma unroll
        for (int leap = kWarp / 2; leap > 0; leap /= 2) run += ends_[run + leap - 1] <= n ? leap : 0;
        index = shifts_[run] + n;
      }
      if (__all_sync(kWholeWarp, index != kNotFound)) return index;
      take_runs(cell_starts, passed);
    }
  }

 private:
  static constexpr uint32_t kNotFound = ~0U;

  __device__ void take_runs(const uint32_t* cell_starts, int passed) {
    engine::CellBox box = boxes_[threadIdx.x];
    if (!__any_sync(kWholeWarp, box.rows > 0)) __trap();  // The census counted more.
    const engine::SourceRun run = box.rows > 0 ? box.run(cell_starts, 0) : engine::SourceRun{};
    box.first += box.stride;
    --box.rows;
    const int end = passed + static_cast<int>(running_sum(run.count));
    __syncwarp();
    boxes_[threadIdx.x] = box;
    ends_[threadIdx.x] = end;
    shifts_[threadIdx.x] = run.first + run.count - end;
    __syncwarp();
  }

  engine::CellBox boxes_[kWarp];
  int ends_[kWarp];         // Of each run, among the chunk's sources.
  uint32_t shifts_[kWarp];  // From there to the sorted waves.
};

}  // namespace holosum::cuda
