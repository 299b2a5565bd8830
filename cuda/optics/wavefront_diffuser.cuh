// Error diffusion as a wavefront. A texel waits for its left neighbour and for the row above up to one column further,
// so rows can run side by side, each two columns behind the last. A tile is 32 such rows for 64 steps; the tiles of
// one launch do not depend on one another, so no block waits for another and every launch is short.
#pragma once

#include "core/optics/error_diffusion.hpp"
#include "cuda/runtime/executor.cuh"

namespace holosum::cuda {

inline constexpr int kStripRows = 32, kTileSteps = 64, kRowLag = 2, kDiffusionBlock = 512;
/// A strip starts this many tiles after the one above, whose last row is 62 steps behind its first.
inline constexpr int kStripLag = 2;

static __global__ void __launch_bounds__(kDiffusionBlock)
    diffuse_tiles(Diffusion job, int64_t wave, int64_t first_strip) {
  // Skewed: [r][kPast + s] is row r - 1 of the strip at step s. Row 0 and the first kPast steps are finished errors.
  constexpr int kPast = 3, kColumns = kPast + kTileSteps;
  __shared__ float tile[kStripRows + 1][kColumns];
  __shared__ bool lit[kStripRows + 1][kColumns];

  const int64_t strip = first_strip + blockIdx.x;
  const int64_t top = strip * kStripRows, first_step = (wave - kStripLag * strip) * kTileSteps;
  const auto column_at = [&](int r, int s) { return first_step + s - kPast - kRowLag * (r - 1); };
  const auto inside = [&](int r, int s) {
    return top + r <= job.rows && column_at(r, s) >= 0 && column_at(r, s) < job.width;
  };

#pragma unroll
  for (int pass = 0; pass < ceil_div((kStripRows + 1) * kColumns, kDiffusionBlock); ++pass) {
    const int i = pass * kDiffusionBlock + threadIdx.x, r = i / kColumns, s = i % kColumns;
    if (r <= kStripRows) tile[r][s] = inside(r, s) ? job.values[(top + r) * job.width + column_at(r, s)] : 0;
  }
  __syncthreads();

  if (threadIdx.x < kStripRows) {
    const int r = threadIdx.x + 1;
    float error = tile[r][kPast - 1], above_left = tile[r - 1][0], above = tile[r - 1][1];
#pragma unroll 8
    for (int s = kPast; s < kColumns; ++s) {
      const float above_right = tile[r - 1][s - 1];
      const float wanted = with_errors(tile[r][s], error, above_left, above, above_right);
      lit[r][s] = wanted >= 0.5F;
      tile[r][s] = error = inside(r, s) ? wanted - (wanted >= 0.5F) : 0;
      above_left = above;
      above = above_right;
      __syncwarp();
    }
  }
  __syncthreads();

  for (int i = threadIdx.x; i < kStripRows * kTileSteps; i += kDiffusionBlock) {
    const int r = 1 + i / kTileSteps, s = kPast + i % kTileSteps;
    if (!inside(r, s)) continue;
    const int64_t texel = (top + r - 1) * job.width + column_at(r, s);
    job.values[texel + job.width] = tile[r][s];
    job.levels.set(texel, job.scale.transmission_grey(lit[r][s]));
  }
}

struct WavefrontDiffuser {
  void operator()(const Executor& executor, const Diffusion& job) const {
    const int64_t strips = ceil_div<int64_t>(job.rows, kStripRows);
    const int64_t tiles = ceil_div<int64_t>(job.width + kRowLag * (kStripRows - 1), kTileSteps);
    for (int64_t wave = 0; wave < tiles + kStripLag * (strips - 1); ++wave) {
      const int64_t first = wave < tiles ? 0 : (wave - tiles) / kStripLag + 1;
      const int64_t last = std::min(strips - 1, wave / kStripLag);
      if (first > last) continue;
      executor.launch("diffusing errors", diffuse_tiles, last - first + 1, kDiffusionBlock, job, wave, first);
    }
  }
};

}  // namespace holosum::cuda
