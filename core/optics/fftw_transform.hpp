#pragma once

#include <map>
#include <memory>
#include <utility>

#include "core/device/cpu_executor.hpp"
#include "core/optics/hop.hpp"

struct fftwf_plan_s;

namespace holosum {

/// Unnormalised two-dimensional transforms in place, as FFTW's one-dimensional ones shared among the pool's threads.
/// The result does not depend on the number of threads.
class FftwTransform {
 public:
  explicit FftwTransform(const CpuExecutor& executor) : pool_(&executor.pool()) {}

  /// Beyond the first `rows` rows, a forward transform's input is zero and an inverse's output is not wanted.
  void run(Complex* data, Period period, int64_t rows, Direction direction);
  void release() { plans_.clear(); }

 private:
  struct DestroyPlan {
    void operator()(fftwf_plan_s* plan) const;
  };

  fftwf_plan_s* plan(int64_t length, Direction direction);
  void transform_rows(Complex* data, int64_t width, int64_t rows, Direction direction);
  void transform_columns(Complex* data, Period period, int64_t rows, Direction direction);

  ThreadPool* pool_;
  std::map<std::pair<int64_t, Direction>, std::unique_ptr<fftwf_plan_s, DestroyPlan>> plans_;
};

}  // namespace holosum
