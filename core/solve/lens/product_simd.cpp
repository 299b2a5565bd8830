// The product over the lines, on the CPU.
#include "core/engine/cpu/simd.hpp"
#include "core/solve/lens/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solve/lens/product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace holosum::lens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
constexpr Floats kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats), kPanelRows = 4;
constexpr int64_t kStrip = 64;  // Columns.

float* floats(Complex* values) { return reinterpret_cast<float*>(values); }

/// One strip of columns of one slice. A panel is two vectors wide.
void multiply_strip(const Product& product, int64_t first_column, int64_t slice) {
  const int64_t first = slice * product.slice_depth, depth = std::min(product.slice_depth, product.depth - first);
  const int64_t stride = Product::padded(product.rows), end = std::min(first_column + kStrip, product.columns);
  // The panel's part of `right`, and i times that: a complex product is then two real ones.
  HWY_ALIGN Complex packed[Product::kDeepestSlice][2][kLanes];
  for (int64_t column = first_column; column < end; column += kLanes) {
    const int64_t width = std::min<int64_t>(kLanes, end - column);
    for (int64_t k = 0; k < depth; ++k) {
      const Complex* const right = product.right + (first + k) * product.columns + column;
      for (int64_t i = 0; i < width; ++i) {
        packed[k][0][i] = right[i];
        packed[k][1][i] = {-right[i].im, right[i].re};
      }
      for (int64_t i = width; i < kLanes; ++i) packed[k][0][i] = packed[k][1][i] = {};
    }
    for (int64_t row = 0; row < product.rows; row += kPanelRows) {
      hn::Vec<Floats> sums[kPanelRows][2];
      for (auto& pair : sums) pair[0] = pair[1] = hn::Zero(kFloats);
      for (int64_t k = 0; k < depth; ++k) {
        const Complex* const left = product.left + (first + k) * stride + row;
        for (int v = 0; v < 2; ++v) {
          const auto plain = hn::Load(kFloats, floats(packed[k][0]) + v * kLanes);
          const auto turned = hn::Load(kFloats, floats(packed[k][1]) + v * kLanes);
          for (int r = 0; r < kPanelRows; ++r) {
            sums[r][v] = hn::MulAdd(hn::Set(kFloats, left[r].im), turned,
                                    hn::MulAdd(hn::Set(kFloats, left[r].re), plain, sums[r][v]));
          }
        }
      }
      HWY_ALIGN Complex panel[kPanelRows][kLanes];
      for (int r = 0; r < kPanelRows; ++r) {
        for (int v = 0; v < 2; ++v) hn::Store(sums[r][v], kFloats, floats(panel[r]) + v * kLanes);
      }
      for (int64_t r = 0; r < std::min<int64_t>(kPanelRows, product.rows - row); ++r) {
        Complex* const to = product.to + (slice * product.rows + row + r) * product.columns + column;
        for (int64_t i = 0; i < width; ++i) to[i] = product.add ? to[i] + panel[r][i] : panel[r][i];
      }
    }
  }
}

void multiply_strips(const CpuExecutor& executor, const Product& product) {
  const int64_t strips = ceil_div(product.columns, kStrip);
  executor.pool().run(strips * product.slices(),
                      [&](int64_t job) { multiply_strip(product, job % strips * kStrip, job / strips); });
}

}  // namespace
}  // namespace holosum::lens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::lens {

HWY_EXPORT(multiply_strips);

void CpuLoops::multiply(const CpuExecutor& executor, const Product& product) {
  HWY_DYNAMIC_DISPATCH(multiply_strips)(executor, product);
}

}  // namespace holosum::lens
#endif
