// The sum by a sheet: a non-uniform Fourier transform, whose kernel is a Gaussian so that it can carry a source's
// defocus.
#pragma once

#include "core/optics/hop.hpp"
#include "core/solve/lens/line_sum.hpp"

namespace holosum::lens {

/// It works in pieces of one slab. The columns are transformed first, since the sheet may hold few of them.
template <class Executor, class Transform, class Loops>
class SheetSum {
 public:
  explicit SheetSum(const Executor& executor) : executor_(executor), transform_(executor) {}

  /// The plan must last while it is used.
  void set_points(const Plan& plan, const Placed& placed) {
    plan_ = &plan;
    placed_ = placed;
    const LensAxis x = plan.axes.x, y = plan.axes.y;
    const SheetAxis across = plan.across, down = plan.down;
    patches_.resize(plan.order.size());
    factors_.resize(pieces() * (x.texels + y.texels));
    cells_.resize(int64_t{across.cells} * down.cells);
    rows_.resize(across.period * y.texels);
    for (int64_t slab = 0; slab < pieces(); ++slab) {
      const double z = plan.slabs[slab];
      const int64_t first = first_patch(slab);
      Patch* const patches = patches_.data() + first;
      executor_.for_each("patches", first_patch(slab + 1) - first, [=] HOLOSUM_HD(int64_t i) {
        Patch patch{.scale = {1, 0}, .source = placed.order[first + i]};
        const Source source = placed.sources[patch.source];
        patch.across = PatchAxis::of(x.chirp(source.x, source.z - z), across, patch.scale);
        patch.down = PatchAxis::of(y.chirp(source.y, source.z - z), down, patch.scale);
        patches[i] = patch;
      });
      // They put back the slab's own defocus and the sheet's first frequency, and take out the Gaussian.
      Complex* const factors = factors_of(slab);
      executor_.for_each("slab factors", x.texels + y.texels, [=] HOLOSUM_HD(int64_t i) {
        const LensAxis axis = i < x.texels ? x : y;
        const SheetAxis sheet = i < x.texels ? across : down;
        const int64_t n = (i < x.texels ? i : i - x.texels) - axis.middle;
        Chirp chirp = axis.chirp(0, z);
        chirp.frequency += static_cast<double>(sheet.first) / sheet.period;
        factors[i] = ExactChirp(chirp).at(n) * expf(sheet.fade * square(static_cast<float>(n) / sheet.period));
      });
    }
  }

  [[nodiscard]] int64_t pieces() const { return std::ssize(plan_->slabs); }

  void forward(int64_t slab, const Complex* weights, Complex* field, bool add) {
    const Sheet sheet = sheet_of(slab);
    const int64_t width = plan_->axes.x.texels, height = plan_->axes.y.texels;
    const auto left = static_cast<int>(plan_->axes.x.middle), top = static_cast<int>(plan_->axes.y.middle);
    const Complex* const factors = factors_of(slab);
    const int period = sheet.across.period;
    Complex* const rows = rows_.data();
    Loops::spread(executor_, sheet, weights);
    transform_.rows(sheet.cells, sheet.down.cells, sheet.across.cells, Direction::kInverse);
    executor_.for_each("from sheet", period, ceil_div(height, kRun), [=] HOLOSUM_HD(int64_t column, int64_t run) {
      Complex own[kRun] = {};
      for (int k = 0; k < kRun && column < sheet.across.cells; ++k) {
        own[k] =
            sheet.column(static_cast<int>(column))[wrapped(static_cast<int>(run * kRun) + k - top, sheet.down.cells)];
      }
      for (int k = 0; k < kRun; ++k) {
        const int64_t row = run * kRun + k;
        if (row < height) rows[row * period + column] = own[k] * factors[width + row];
      }
    });
    transform_.rows(rows, period, height, Direction::kInverse);
    executor_.for_each("to field", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const Complex wave = rows[row * period + wrapped(static_cast<int>(column) - left, period)] * factors[column];
      field[row * width + column] = add ? field[row * width + column] + wave : wave;
    });
  }

  void adjoint(int64_t slab, const Complex* field, Complex* values) {
    const Sheet sheet = sheet_of(slab);
    const int64_t width = plan_->axes.x.texels, height = plan_->axes.y.texels;
    const auto left = static_cast<int>(plan_->axes.x.middle), top = static_cast<int>(plan_->axes.y.middle);
    const Complex* const factors = factors_of(slab);
    const int period = sheet.across.period;
    Complex* const rows = rows_.data();
    executor_.for_each("from field", period, height, [=] HOLOSUM_HD(int64_t at, int64_t row) {
      const int64_t column = wrapped(static_cast<int>(at) + left, period);
      rows[row * period + at] = column < width ? field[row * width + column] * conjugate(factors[column]) : Complex{};
    });
    transform_.rows(rows, period, height, Direction::kForward);
    executor_.for_each("to sheet", sheet.down.cells, sheet.across.cells / kRun,
                       [=] HOLOSUM_HD(int64_t at, int64_t run) {
                         const int64_t row = wrapped(static_cast<int>(at) + top, sheet.down.cells);
                         Complex own[kRun] = {};
                         for (int k = 0; k < kRun && row < height; ++k) {
                           own[k] = rows[row * period + run * kRun + k] * conjugate(factors[width + row]);
                         }
                         for (int k = 0; k < kRun; ++k) sheet.column(static_cast<int>(run * kRun) + k)[at] = own[k];
                       });
    transform_.rows(sheet.cells, sheet.down.cells, sheet.across.cells, Direction::kForward);
    Loops::gather(executor_, sheet, first_patch(slab), first_patch(slab + 1), values);
  }

 private:
  /// Between the two transforms, a thread turns so many neighbours from a column into a row, or back.
  static constexpr int64_t kRun = 4;

  [[nodiscard]] int64_t first_patch(int64_t slab) const { return plan_->starts[slab * plan_->tiles()]; }
  [[nodiscard]] Complex* factors_of(int64_t slab) const {
    return factors_.data() + slab * (plan_->axes.x.texels + plan_->axes.y.texels);
  }
  [[nodiscard]] Sheet sheet_of(int64_t slab) const {
    return {plan_->across, plan_->down, patches_.data(), placed_.starts + slab * plan_->tiles(), cells_.data()};
  }

  Executor executor_;
  Transform transform_;
  const Plan* plan_ = nullptr;
  Placed placed_{};
  Buffer<Patch> patches_{executor_.memory()};
  Buffer<Complex> factors_{executor_.memory()};  ///< Of each slab: the columns', then the rows'.
  Buffer<Complex> cells_{executor_.memory()}, rows_{executor_.memory()};
};

}  // namespace holosum::lens
