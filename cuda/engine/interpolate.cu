// From nodes to texels, one axis at a time. One warp makes 32 x 32 values of
//
//   out(texel, n) = sum over blocks of  chirp(texel) sum over nodes of  weights(texel, node) block(node, n).
//
// The weights are real and the same for every block, so they stay in registers, and the tensor cores do half the work
// that a complex matrix would take. The chirp is applied in float.
#include "cuda/engine/fragments.cuh"

namespace holosum::cuda {
namespace {

using engine::kNodes;

constexpr int kBlock = 128;
constexpr int kBlocksPerMultiprocessor = 3;

/// Sums `count` blocks that lie `stride` blocks apart. chirp_of(i) is the chirp of the ith, over the warp's 32 texels.
template <class ChirpOf>
__device__ WarpMatrix interpolate(const float* weights, const std::byte* blocks, int64_t first, int stride, int count,
                                  ChirpOf chirp_of) {
  const Fragment* block = reinterpret_cast<const Fragment*>(blocks) + first * kBlockFragments + threadIdx.x % kWarp;
  Fragment in[4][2];
  Complex next_chirp[4];
  const Complex* chirps = chirp_of(0);
  unsigned w[2][2][4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    for (int part = 0; part < 2; ++part) in[i][part] = __ldg(block + (2 * i + part) * kWarp);
    next_chirp[i] = chirps[WarpMatrix::row(i)];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const float2 pair =
          *reinterpret_cast<const float2*>(weights + WarpMatrix::row(i) * kNodes + WarpMatrix::column(k, 0));
      w[i / 2][k / 2][i % 2 + k % 2 * 2] = pack(pair.x, pair.y);
    }
  }
  chirps = chirp_of(min(1, count - 1));

  // Every register is refilled for the next block as soon as it has been used for this one.
  WarpMatrix sum{};
  for (int i = 1; i <= count; ++i) {
    if (i < count) block += stride * kBlockFragments;
    if (i + 2 < count)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(block + 2 * stride * kBlockFragments + 7 * (threadIdx.x % kWarp)));
    Complex chirp[4];
#pragma unroll
    for (int m = 0; m < 4; ++m) {
      chirp[m] = next_chirp[m];
      next_chirp[m] = chirps[WarpMatrix::row(m)];
    }
    chirps = chirp_of(min(i + 1, count - 1));
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      float value[2][2][4]{};
#pragma unroll
      for (int part = 0; part < 2; ++part) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          multiply_add(value[half][part], w[half][0], in[n][part].x, in[n][part].y);
          multiply_add(value[half][part], w[half][1], in[n][part].z, in[n][part].w);
        }
        in[n][part] = __ldg(block + (2 * n + part) * kWarp);
      }
#pragma unroll
      for (int index = 0; index < 8; ++index) {
        const int m = index / 2;
        const float re = value[m / 2][0][index % 4];
        const float im = value[m / 2][1][index % 4];
        const Complex before = sum.get(m, n, index % 2);
        sum.set(m, n, index % 2,
                {fmaf(-chirp[m].im, im, fmaf(chirp[m].re, re, before.re)),
                 fmaf(chirp[m].im, re, fmaf(chirp[m].re, im, before.im))});
      }
    }
  }
  return sum;
}

__device__ int warp_unit(const Range& range) {
  return static_cast<int>(range.begin + blockIdx.x * (kBlock / kWarp) + threadIdx.x / kWarp);
}

__global__ void __launch_bounds__(kBlock, kBlocksPerMultiprocessor)
    nodes_to_rows(const __grid_constant__ engine::RowWork work, const Range range) {
  const Resident resident(range);
  const int unit = warp_unit(range);
  if (unit >= range.end) return;
  const engine::Column column = work.columns[unit / work.blocks(1)];
  const int block = unit % work.blocks(1);
  const engine::Chunk* const chunks = work.chunks + column.first_chunk;
  const WarpMatrix rows =
      interpolate(work.tables[1].weights + block * kNodes * kNodes, work.envelopes, column.first_envelope, 1,
                  column.count, [&](int i) { return work.chirp(1, chunks[i].chirps, column.tile[1], block); });
  rows.store(work.rows, unit);
}

__global__ void __launch_bounds__(kBlock, kBlocksPerMultiprocessor)
    rows_to_texels(const __grid_constant__ engine::TexelWork work, const Range range) {
  const Resident resident(range);
  const int unit = warp_unit(range);
  if (unit >= range.end) return;
  const engine::TexelWork::Place place = work.locate(unit);
  const engine::Column* const columns = work.columns + place.tile.first;
  const WarpMatrix texels =
      interpolate(work.tables[0].weights + place.block[0] * kNodes * kNodes, work.rows,
                  int64_t{place.tile.first} * work.blocks(1) + place.block[1], work.blocks(1), place.tile.count,
                  [&](int i) { return work.chirp(0, columns[i].chirps, place.tile.tile[0], place.block[0]); });

  // All the loads come first, since the compiler cannot know that no store would change a later one.
  const auto texel = [&](int m, int n, int e) {
    return work.pass.texel(place.tile.tile, place.block[0] * kNodes + WarpMatrix::row(m),
                           place.block[1] * kNodes + WarpMatrix::column(n, e));
  };
  WarpMatrix field{};
  WarpMatrix::for_each([&](int m, int n, int e) {
    if (const Complex* const at = texel(m, n, e)) field.set(m, n, e, *at);
  });
  WarpMatrix::for_each([&](int m, int n, int e) {
    if (Complex* const at = texel(m, n, e)) *at = work.pass.added(field.get(m, n, e), texels.get(m, n, e));
  });
}

}  // namespace

Kernel kernel_for(const engine::RowWork& /*work*/) {
  return {reinterpret_cast<const void*>(&nodes_to_rows), kBlock, kWarp};
}
Kernel kernel_for(const engine::TexelWork& /*work*/) {
  return {reinterpret_cast<const void*>(&rows_to_texels), kBlock, kWarp};
}

}  // namespace holosum::cuda
