// The sum by lines: field[row][column] = the sum over the lines of  Y[line][row] G[line][column],  where G is the sum
// of the waves along x of the line's sources. It is exact to a float's rounding.
#pragma once

#include "core/solve/lens/loops.hpp"

namespace holosum::lens {

/// A plan's arrays, in a back end's memory.
struct Placed {
  const Source* sources;
  const uint32_t *order, *starts;
};

/// It works in pieces of up to Product::kDeepestSlice lines.
template <class Executor, class Loops>
class LineSum {
 public:
  explicit LineSum(const Executor& executor) : executor_(executor) {}

  bool rough = false;  ///< See WaveSum::set_rough().

  /// The plan must last while it is used.
  void set_points(const Plan& plan, const Placed& placed) {
    plan_ = &plan;
    placed_ = placed;
    tabulated_ = -1;
    waves_.resize(plan.order.size());
    line_of_.resize(plan.order.size());
    const LensAxis x = plan.axes.x;
    const int64_t lines = plan.lines();
    ExactChirp* const waves = waves_.data();
    uint32_t* const line_of = line_of_.data();
    executor_.for_each("waves across", std::ssize(waves_), [=] HOLOSUM_HD(int64_t i) {
      const Source& source = placed.sources[placed.order[i]];
      waves[i] = ExactChirp(x.chirp(source.x, source.z));
      int64_t line = 0;
      for (int64_t end = lines; end - line > 1;) (placed.starts[(line + end) / 2] <= i ? line : end) = (line + end) / 2;
      line_of[i] = static_cast<uint32_t>(line % kLines);
    });
  }

  [[nodiscard]] int64_t pieces() const { return ceil_div(plan_->lines(), kLines); }

  void forward(int64_t piece, const Complex* weights, Complex* field, bool add) {
    const int64_t lines = tabulate(piece);
    const LensAxis x = plan_->axes.x;
    const uint32_t *const order = placed_.order, *const starts = placed_.starts + piece * kLines;
    const ExactChirp* const waves = waves_.data();
    Complex* const sums = sums_.data();
    executor_.for_each("add up lines", x.texels, lines, [=] HOLOSUM_HD(int64_t column, int64_t line) {
      Complex sum{};
      for (uint32_t i = starts[line]; i < starts[line + 1]; ++i) {
        sum = sum + waves[i].at(column - x.middle) * weights[order[i]];
      }
      sums[line * x.texels + column] = sum;
    });
    Loops::multiply(executor_, {down_.data(), sums, field, plan_->axes.y.texels, x.texels, lines, kLines, add, rough});
  }

  void adjoint(int64_t piece, const Complex* field, Complex* values) {
    const int64_t lines = tabulate(piece);
    const LensAxis x = plan_->axes.x;
    // Few lines need many slices to keep a GPU busy. All slices together are at most as large as the field.
    const int64_t slice_depth = rough ? ceil_div<int64_t>(lines, 32) * 32 : std::max<int64_t>(lines, 32);
    Product product{up_.data(), field, nullptr, lines, x.texels, plan_->axes.y.texels, slice_depth, false, rough};
    const int64_t slices = product.slices(), each = lines * x.texels;
    slices_.resize(slices * each);
    const Complex* const parts = product.to = slices_.data();
    Loops::multiply(executor_, product);
    Complex* const sums = sums_.data();
    executor_.for_each("add up slices", each, [=] HOLOSUM_HD(int64_t i) {
      Complex sum{};
      for (int64_t slice = 0; slice < slices; ++slice) sum = sum + parts[slice * each + i];
      sums[i] = sum;
    });

    const int64_t end = plan_->starts[piece * kLines + lines];
    for (int64_t first = plan_->starts[piece * kLines]; first < end; first += kSourcesPerLaunch) {
      const int64_t count = std::min(kSourcesPerLaunch, end - first);
      const uint32_t *const order = placed_.order + first, *const line_of = line_of_.data() + first;
      const ExactChirp* const waves = waves_.data() + first;
      lanes_.resize(count * kLanes);
      Complex* const lanes = lanes_.data();
      executor_.for_each("receive lines", kLanes, count, [=] HOLOSUM_HD(int64_t lane, int64_t i) {
        const Complex* const line = sums + line_of[i] * x.texels;
        Complex sum{};
        for (int64_t column = lane; column < x.texels; column += kLanes) {
          sum = sum + line[column] * conjugate(waves[i].at(column - x.middle));
        }
        lanes[lane * count + i] = sum;
      });
      executor_.for_each("add up lanes", count, [=] HOLOSUM_HD(int64_t i) {
        Complex sum{};
        for (int64_t lane = 0; lane < kLanes; ++lane) sum = sum + lanes[lane * count + i];
        values[order[i]] = sum;
      });
    }
  }

  /// Returns the piece's number of lines. Public only because CUDA allows no device lambda in a private function.
  int64_t tabulate(int64_t piece) {
    const int64_t lines = std::min(kLines, plan_->lines() - piece * kLines);
    if (tabulated_ == piece) return lines;
    const LensAxis y = plan_->axes.y;
    const int64_t rows = Product::padded(y.texels), padded_lines = Product::padded(lines);
    down_.resize(padded_lines * rows);
    up_.resize(padded_lines * rows);
    sums_.resize(lines * plan_->axes.x.texels);
    Complex *const down = down_.data(), *const up = up_.data();
    const Placed placed = placed_;
    const int64_t first = piece * kLines;
    executor_.for_each("waves down", rows, padded_lines, [=] HOLOSUM_HD(int64_t row, int64_t line) {
      const Source& source = placed.sources[placed.order[placed.starts[first + (line < lines ? line : 0)]]];
      const Complex wave = ExactChirp(y.chirp(source.y, source.z)).at(row - y.middle);
      down[line * rows + row] = wave;
      up[row * padded_lines + line] = conjugate(wave);
    });
    tabulated_ = piece;
    return lines;
  }

 private:
  static constexpr int64_t kLines = Product::kDeepestSlice, kLanes = 64, kSourcesPerLaunch = 1 << 16;

  Executor executor_;
  const Plan* plan_ = nullptr;
  Placed placed_{};
  int64_t tabulated_ = -1;  ///< The piece that `down_` and `up_` hold Y of: line by line, and conjugated row by row.
  Buffer<ExactChirp> waves_{executor_.memory()};
  Buffer<uint32_t> line_of_{executor_.memory()};  ///< Within its piece.
  Buffer<Complex> down_{executor_.memory()}, up_{executor_.memory()}, sums_{executor_.memory()};
  Buffer<Complex> slices_{executor_.memory()}, lanes_{executor_.memory()};
};

}  // namespace holosum::lens
