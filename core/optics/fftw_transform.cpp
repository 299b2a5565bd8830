#include "core/optics/fftw_transform.hpp"

#include <fftw3.h>

#include <algorithm>
#include <mutex>
#include <new>

#include "core/base/error.hpp"

namespace holosum {
namespace {

constexpr int64_t kLinesPerJob = 16;  // Columns are gathered two cache lines at a time.

std::mutex planner_mutex;  // FFTW's planner is one for the process, and not thread-safe.

/// Lines of one length, each aligned as FFTW's plans expect and kept off the others' cache sets.
class Lines {
 public:
  Lines(int64_t length, int64_t count)
      : stride_(ceil_div<int64_t>(length, 16) * 16 + 8), data_(fftwf_alloc_complex(stride_ * count), fftwf_free) {
    if (!data_) throw std::bad_alloc();
  }

  [[nodiscard]] fftwf_complex* for_fftw(int64_t line) const { return data_.get() + line * stride_; }
  Complex* operator[](int64_t line) const { return reinterpret_cast<Complex*>(for_fftw(line)); }

 private:
  int64_t stride_;
  std::unique_ptr<fftwf_complex[], void (*)(void*)> data_;
};

}  // namespace

void FftwTransform::DestroyPlan::operator()(fftwf_plan_s* plan) const {
  const std::scoped_lock lock(planner_mutex);
  fftwf_destroy_plan(plan);
}

fftwf_plan_s* FftwTransform::plan(int64_t length, Direction direction) {
  auto& cached = plans_[{length, direction}];
  if (!cached) {
    const Lines lines(length, 2);
    const std::scoped_lock lock(planner_mutex);
    // A measured plan would differ from run to run, and so would its rounding.
    cached.reset(fftwf_plan_dft_1d(static_cast<int>(length), lines.for_fftw(0), lines.for_fftw(1),
                                   direction == Direction::kForward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE));
    if (!cached) throw DeviceError("FFTW could not plan a Fourier transform");
  }
  return cached.get();
}

void FftwTransform::rows(Complex* data, int64_t width, int64_t count, Direction direction) {
  fftwf_plan_s* const along = plan(width, direction);
  pool_->run(ceil_div(count, kLinesPerJob), [&](int64_t job) {
    const Lines lines(width, 2);
    for (int64_t row = job * kLinesPerJob; row < std::min(count, (job + 1) * kLinesPerJob); ++row) {
      std::copy_n(data + row * width, width, lines[0]);
      fftwf_execute_dft(along, lines.for_fftw(0), lines.for_fftw(1));
      std::copy_n(lines[1], width, data + row * width);
    }
  });
}

void FftwTransform::columns(Complex* data, Period period, int64_t rows, Direction direction) {
  fftwf_plan_s* const along = plan(period.height, direction);
  const int64_t read = direction == Direction::kForward ? rows : period.height;
  const int64_t written = direction == Direction::kForward ? period.height : rows;
  pool_->run(ceil_div(period.width, kLinesPerJob), [&](int64_t job) {
    Complex* const first = data + job * kLinesPerJob;
    const int64_t count = std::min(kLinesPerJob, period.width - job * kLinesPerJob);
    // Column i is gathered into line i + 1, and transformed into line i.
    const Lines lines(period.height, count + 1);
    for (int64_t row = 0; row < read; ++row) {
      for (int64_t i = 0; i < count; ++i) lines[i + 1][row] = first[row * period.width + i];
    }
    for (int64_t i = 0; i < count; ++i) {
      std::fill(lines[i + 1] + read, lines[i + 1] + period.height, Complex{0, 0});
      fftwf_execute_dft(along, lines.for_fftw(i + 1), lines.for_fftw(i));
    }
    for (int64_t row = 0; row < written; ++row) {
      for (int64_t i = 0; i < count; ++i) first[row * period.width + i] = lines[i][row];
    }
  });
}

// Twice: the rows are transformed, and written as columns.
void FftwTransform::tiles(Complex* data, int64_t side, int64_t count, Direction direction) {
  fftwf_plan_s* const along = plan(side, direction);
  pool_->run(count, [&](int64_t tile) {
    constexpr int64_t kBlock = 8;
    const Lines lines(side, side + kBlock);
    Complex* const own = data + tile * side * side;
    const auto turn = [&](const auto& from, const auto& to) {
      for (int64_t first = 0; first < side; first += kBlock) {
        for (int64_t i = 0; i < kBlock; ++i) {
          fftwf_execute_dft(along, reinterpret_cast<fftwf_complex*>(from(first + i)), lines.for_fftw(side + i));
        }
        for (int64_t column = 0; column < side; ++column) {
          for (int64_t i = 0; i < kBlock; ++i) to(column)[first + i] = lines[side + i][column];
        }
      }
    };
    const auto in_tile = [&](int64_t row) { return own + row * side; };
    const auto in_lines = [&](int64_t row) { return lines[row]; };
    turn(in_tile, in_lines);
    turn(in_lines, in_tile);
  });
}

}  // namespace holosum
