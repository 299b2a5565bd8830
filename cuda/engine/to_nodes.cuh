// From texels to nodes along one axis, which is interpolate.cu transposed. One warp makes 32 x 32 values of
//
//   out(node, n) = sum over texels of  weights(texel, node) conj(chirp(texel)) in(texel, n).
//
// The chirp is applied in float, and the tensor cores add up the blocks of texels.
#pragma once

#include "cuda/engine/fragments.cuh"

namespace holosum::cuda {

/// A lane's part of one row of a block: its columns 8 n + 2 t + e, at [n][e].
using LaneRow = Complex[4][2];

/// Blocks in float, as `stage_texels` leaves them: [m][n][lane] holds a lane's two values.
struct FloatBlocks {
  static __device__ void load(const std::byte* block, int m, LaneRow& row) {
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const float4 pair = reinterpret_cast<const float4*>(block)[(4 * m + n) * kWarp + threadIdx.x % kWarp];
      row[n][0] = {pair.x, pair.y};
      row[n][1] = {pair.z, pair.w};
    }
  }
};

/// Blocks as WarpMatrix::store() leaves them.
struct HalfBlocks {
  static __device__ void load(const std::byte* block, int m, LaneRow& row) {
    const Fragment* const first = reinterpret_cast<const Fragment*>(block) + 2 * m * kWarp + threadIdx.x % kWarp;
    const Fragment re = __ldg(first), im = __ldg(first + kWarp);
    const unsigned pairs[2][4] = {{re.x, re.y, re.z, re.w}, {im.x, im.y, im.z, im.w}};
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const float2 real = unpack(pairs[0][n]), imaginary = unpack(pairs[1][n]);
      row[n][0] = {real.x, imaginary.x};
      row[n][1] = {real.y, imaginary.y};
    }
  }
};

/// A staged block of weights holds the a operands of [nodes / 16][texels / 16], each for every lane.
__device__ inline void stage_weights(const float* weights, std::byte* block) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const auto pair = [&](int below, int later) {
      const float* const first =
          weights + WarpMatrix::column(i % 2 * 2 + later, 0) * engine::kNodes + WarpMatrix::row(i / 2 * 2 + below);
      return pack(first[0], first[engine::kNodes]);
    };
    reinterpret_cast<Fragment*>(block)[i * kWarp + threadIdx.x % kWarp] = {pair(0, 0), pair(1, 0), pair(0, 1),
                                                                           pair(1, 1)};
  }
}

/// The fragments in a staged block of weights.
inline constexpr int kWeightFragments = 4 * kWarp;

/// Adds one block, whose rows are n and whose columns are texels.
template <class Blocks>
__device__ void add_to_nodes(WarpMatrix& sum, const Fragment* weights, const Complex* chirps, const std::byte* block) {
  unsigned a[4][4];
  float4 chirp[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const Fragment operand = weights[i * kWarp + threadIdx.x % kWarp];
    a[i][0] = operand.x, a[i][1] = operand.y, a[i][2] = operand.z, a[i][3] = operand.w;
    chirp[i] = *reinterpret_cast<const float4*>(chirps + WarpMatrix::column(i, 0));
  }
#pragma unroll
  for (int m = 0; m < 4; ++m) {
    LaneRow row;
    Blocks::load(block, m, row);
    unsigned re[4], im[4];
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const Complex first = row[n][0] * Complex{chirp[n].x, -chirp[n].y};
      const Complex second = row[n][1] * Complex{chirp[n].z, -chirp[n].w};
      re[n] = pack(first.re, second.re);
      im[n] = pack(first.im, second.im);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int half = i % 2, k = i / 2;
      multiply_add(sum.re[half][m], a[2 * half + k], re[2 * k], re[2 * k + 1]);
      multiply_add(sum.im[half][m], a[2 * half + k], im[2 * k], im[2 * k + 1]);
    }
  }
}

/// From a strip's columns to one envelope's nodes.
__device__ inline WarpMatrix columns_to_nodes(const engine::EnvelopeAdjointStep& step, const std::byte* input,
                                              const Complex* chirps) {
  WarpMatrix sum{};
#pragma unroll 1
  for (int block = 0; block < step.blocks(0); ++block) {
    if (block + 1 < step.blocks(0))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(input + kBlockBytes + threadIdx.x * (kBlockBytes / kWarp)));
    add_to_nodes<HalfBlocks>(sum, reinterpret_cast<const Fragment*>(step.staged_block(block)), chirps, input);
    input += kBlockBytes;
    chirps += engine::kNodes;
  }
  return sum;
}

}  // namespace holosum::cuda
