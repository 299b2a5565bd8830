#include "core/optics/cpu_transform.hpp"

#include <hwy/targets.h>

#include <algorithm>

namespace holosum {

const LineTransform& CpuTransform::plan(int64_t length) {
  static const bool has_avx2 = (HWY_SUPPORTED_TARGETS & HWY_AVX2) != 0;
  std::unique_ptr<LineTransform>& cached = plans_[length];
  if (!cached) cached = has_avx2 ? make_avx2_line_transform(length) : make_portable_line_transform(length);
  return *cached;
}

void CpuTransform::run(const LineTransform::Lines& lines, int64_t length, Direction direction) {
  constexpr int64_t kLinesPerJob = 2 * LineTransform::kLinesAtOnce;
  const LineTransform& along = plan(length);
  pool_->run(ceil_div(lines.count, kLinesPerJob), [&](int64_t job) {
    LineTransform::Lines own = lines;
    own.first += job * kLinesPerJob * lines.line_step;
    own.count = std::min(kLinesPerJob, lines.count - job * kLinesPerJob);
    along.run(own, direction == Direction::kForward);
  });
}

void CpuTransform::rows(Complex* data, int64_t width, int64_t count, Direction direction) {
  run({data, count, 1, width, width, width}, width, direction);
}

void CpuTransform::columns(Complex* data, Period period, int64_t rows, Direction direction) {
  const bool forward = direction == Direction::kForward;
  run({data, period.width, period.width, 1, forward ? rows : period.height, forward ? period.height : rows},
      period.height, direction);
}

}  // namespace holosum
