#pragma once

#include <map>
#include <memory>

#include "core/device/cpu_executor.hpp"
#include "core/optics/hop.hpp"
#include "core/optics/line_transform.hpp"

namespace holosum {

/// Unnormalised transforms in place, of an array's rows or of its columns, shared among the pool's threads.
/// The result does not depend on the number of threads.
class CpuTransform {
 public:
  explicit CpuTransform(const CpuExecutor& executor) : pool_(&executor.pool()) {}

  void rows(Complex* data, int64_t width, int64_t count, Direction direction);
  /// Beyond the first `rows` rows, a forward transform's input counts as zero and an inverse's output is not wanted.
  void columns(Complex* data, Period period, int64_t rows, Direction direction);
  void release() { plans_.clear(); }

 private:
  const LineTransform& plan(int64_t length);
  void run(const LineTransform::Lines& lines, int64_t length, Direction direction);

  ThreadPool* pool_;
  std::map<int64_t, std::unique_ptr<LineTransform>> plans_;
};

}  // namespace holosum
