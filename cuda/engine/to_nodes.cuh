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
template <int kParts>
struct HalfBlocks {
  static __device__ void load(const std::byte* block, int m, LaneRow& row) {
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      const Fragment* const first =
          reinterpret_cast<const Fragment*>(block) + part * kBlockFragments + 2 * m * kWarp + threadIdx.x % kWarp;
      const Fragment re = __ldg(first), im = __ldg(first + kWarp);
      const unsigned pairs[2][4] = {{re.x, re.y, re.z, re.w}, {im.x, im.y, im.z, im.w}};
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        const float2 real = unpack(pairs[0][n]), imaginary = unpack(pairs[1][n]);
        const Complex values[2] = {{real.x, imaginary.x}, {real.y, imaginary.y}};
        for (int e = 0; e < 2; ++e) row[n][e] = part == 0 ? values[e] : row[n][e] + values[e];
      }
    }
  }
};

/// A staged block of weights holds the a operands of [part][nodes / 16][texels / 16], each for every lane.
__device__ inline void stage_weights(const float* weights, std::byte* block) {
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const auto pair = [&](int below, int later) {
      const float* const first =
          weights + WarpMatrix::column(i % 2 * 2 + later, 0) * engine::kNodes + WarpMatrix::row(i / 2 % 2 * 2 + below);
      return pack(first[0], first[engine::kNodes], i / 4);
    };
    reinterpret_cast<Fragment*>(block)[i * kWarp + threadIdx.x % kWarp] = {pair(0, 0), pair(1, 0), pair(0, 1),
                                                                           pair(1, 1)};
  }
}

/// The fragments in one part of a staged block of weights.
inline constexpr int kWeightFragments = 4 * kWarp;

/// Adds one block, whose rows are n and whose columns are texels.
template <int kParts, class Blocks>
__device__ void add_to_nodes(WarpMatrix& sum, const Fragment* weights, const Complex* chirps, const std::byte* block) {
  unsigned a[4 * kParts][4];
  float4 chirp[4];
#pragma unroll
  for (int i = 0; i < 4 * kParts; ++i) {
    const Fragment operand = weights[i * kWarp + threadIdx.x % kWarp];
    a[i][0] = operand.x, a[i][1] = operand.y, a[i][2] = operand.z, a[i][3] = operand.w;
  }
#pragma unroll
  for (int n = 0; n < 4; ++n) chirp[n] = *reinterpret_cast<const float4*>(chirps + WarpMatrix::column(n, 0));
#pragma unroll
  for (int m = 0; m < 4; ++m) {
    LaneRow row;
    Blocks::load(block, m, row);
    unsigned re[kParts][4], im[kParts][4];
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      const Complex first = row[n][0] * Complex{chirp[n].x, -chirp[n].y};
      const Complex second = row[n][1] * Complex{chirp[n].z, -chirp[n].w};
      for (int part = 0; part < kParts; ++part) {
        re[part][n] = pack(first.re, second.re, part);
        im[part][n] = pack(first.im, second.im, part);
      }
    }
    for_each_product<kParts>([&](int p, int q) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int half = i % 2, k = i / 2;
        multiply_add(sum.re[half][m], a[4 * p + 2 * half + k], re[q][2 * k], re[q][2 * k + 1]);
        multiply_add(sum.im[half][m], a[4 * p + 2 * half + k], im[q][2 * k], im[q][2 * k + 1]);
      }
    });
  }
}

/// From a strip's columns to one envelope's nodes.
template <int kParts>
__device__ WarpMatrix columns_to_nodes(const engine::EnvelopeAdjointStep& step, int strip, engine::Chirp chirp) {
  constexpr int kBytes = kParts * engine::kHalfBlockBytes;
  alignas(16) __shared__ Complex chirps[kWarp];
  const std::byte* input = step.columns + int64_t{strip} * step.blocks(0) * kBytes;
  WarpMatrix sum{};
#pragma unroll 1
  for (int block = 0; block < step.blocks(0); ++block, input += kBytes) {
    if (block + 1 < step.blocks(0))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(input + kBytes + threadIdx.x * (kBytes / kWarp)));
    __syncwarp();
    chirps[threadIdx.x] =
        turned_by(chirp.turns(block * engine::kNodes + static_cast<int>(threadIdx.x), step.pass.tiling[0].size));
    __syncwarp();
    add_to_nodes<kParts, HalfBlocks<kParts>>(sum, reinterpret_cast<const Fragment*>(step.staged_block(block)), chirps,
                                             input);
  }
  return sum;
}

}  // namespace holosum::cuda
