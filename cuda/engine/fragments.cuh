// Matrices of 32 x 32 complex values, spread over a warp's registers the way that tensor cores want them.
#pragma once

#include <cuda_fp16.h>

#include "cuda/engine/residency.cuh"

namespace holosum::cuda {

__device__ inline unsigned bits(const __half2& pair) {
  return static_cast<unsigned>(__half2_raw(pair).y) << 16 | __half2_raw(pair).x;
}

/// Part 0 is two numbers in half precision, and part 1 is what that leaves of them.
__device__ inline unsigned pack(float first, float second, int part = 0) {
  const __half2 high = __floats2half2_rn(first, second);
  return bits(part == 0 ? high : __floats2half2_rn(first - __low2float(high), second - __high2float(high)));
}

/// body(i, j) for the parts of two operands whose product counts, the small ones first.
template <int kParts, class Body>
__device__ void for_each_product(Body body) {
  if constexpr (kParts > 1) {
    body(1, 0);
    body(0, 1);
  }
  body(0, 0);
}

__device__ inline float2 unpack(unsigned both) {
  __half2_raw pair;
  pair.x = static_cast<unsigned short>(both);
  pair.y = static_cast<unsigned short>(both >> 16);
  return __half22float2(pair);
}

/// As phasor(), for at most half a turn either way.
__device__ inline Complex turned_by(float turns) {
  return {__cosf(engine::kRadiansPerTurn * turns), __sinf(engine::kRadiansPerTurn * turns)};
}

/// d (16 x 8) += a (16 x 16) b (16 x 8). Lane 4 g + t holds, in pairs of halves,
///
///   a[0] = a(g, 2t..)    a[1] = a(g + 8, 2t..)    a[2] = a(g, 2t + 8..)    a[3] = a(g + 8, 2t + 8..)
///   b0 = b(2t.., g)      b1 = b(2t + 8.., g)      d = d(g, 2t), d(g, 2t + 1), d(g + 8, 2t), d(g + 8, 2t + 1).
__device__ inline void multiply_add(float (&d)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half == 0 ? b0 : b1));
  }
#endif
}

/// A stored block is eight of these per lane, at [2 m + real or imaginary][lane]: the b operands of a product over its
/// n, for its rows 8 m + g. So each stage's result feeds the next, along the other axis, with no transposing and no
/// shared memory. A block in two parts is two of those.
using Fragment = uint4;
inline constexpr int kBlockFragments = engine::kHalfBlockBytes / sizeof(Fragment);

/// Lane 4 g + t holds rows 8 m + g and columns 8 n + 2 t + e, for m and n under 4 and e under 2.
struct WarpMatrix {
  float re[2][4][4], im[2][4][4];

  [[nodiscard]] __device__ Complex get(int m, int n, int e) const {
    return {re[m / 2][n][m % 2 * 2 + e], im[m / 2][n][m % 2 * 2 + e]};
  }
  __device__ void set(int m, int n, int e, Complex value) {
    re[m / 2][n][m % 2 * 2 + e] = value.re;
    im[m / 2][n][m % 2 * 2 + e] = value.im;
  }

  /// body(m, n, e), unrolled.
  template <class Body>
  static __device__ void for_each(Body body) {
#pragma unroll
    for (int index = 0; index < 32; ++index) body(index / 8, index / 2 % 4, index % 2);
  }
  [[nodiscard]] static __device__ int row(int m) { return 8 * m + static_cast<int>(threadIdx.x % kWarp / 4); }
  [[nodiscard]] static __device__ int column(int n, int e) { return 8 * n + static_cast<int>(threadIdx.x % 4 * 2) + e; }

  /// Where the columns are nodes: puts the sums of those that mirror each other first, and then their differences.
  __device__ void fold() {
    const WarpMatrix whole = *this;
    for_each([&](int m, int n, int e) {
      const Complex own = whole.get(m, n % 2 * 2, e), mirrored = whole.get(m, n % 2 * 2 + 1, e);
      set(m, n, e, n < 2 ? own + mirrored : own - mirrored);
    });
  }

  template <int kParts>
  __device__ void store(std::byte* blocks, int64_t block) const {
    Fragment* const to = reinterpret_cast<Fragment*>(blocks) + block * kParts * kBlockFragments + threadIdx.x % kWarp;
#pragma unroll
    for (int i = 0; i < 4 * kParts; ++i) {
      const auto real = [&](int n) { return pack(get(i % 4, n, 0).re, get(i % 4, n, 1).re, i / 4); };
      const auto imaginary = [&](int n) { return pack(get(i % 4, n, 0).im, get(i % 4, n, 1).im, i / 4); };
      to[2 * i * kWarp] = {real(0), real(1), real(2), real(3)};
      to[(2 * i + 1) * kWarp] = {imaginary(0), imaginary(1), imaginary(2), imaginary(3)};
    }
  }
};

}  // namespace holosum::cuda
