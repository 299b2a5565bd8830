#pragma once

#include <list>

#include "core/optics/hop.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// CpuTransform's twin: see there. It keeps its latest plans, which share one work area.
class CufftTransform {
 public:
  template <class Executor>
  explicit CufftTransform(const Executor& executor) : context_(&executor.context()), work_area_(*context_) {}

  void rows(Complex* data, int64_t width, int64_t count, Direction direction);
  void columns(Complex* data, Period period, int64_t rows, Direction direction);
  void release();

 private:
  /// `count` lines of `length` values. Both steps count values.
  struct Lines {
    int64_t length, count, value_step, line_step;
    bool operator==(const Lines&) const = default;
  };

  struct Plan {
    explicit Plan(const Lines& given);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan();

    Lines lines;
    int handle = 0;
    size_t work_bytes = 0;
  };

  const Plan& plan(const Lines& lines);
  void run(void* data, const Lines& lines, Direction direction);

  Context* context_;
  Buffer<std::byte> work_area_;
  std::list<Plan> plans_;  ///< The latest used comes first.
};

}  // namespace holosum::cuda
