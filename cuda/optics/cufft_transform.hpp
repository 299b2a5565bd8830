#pragma once

#include <list>

#include "core/optics/hop.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// FftwTransform's twin: see there. It keeps its latest plans, which share one work area.
class CufftTransform {
 public:
  template <class Executor>
  explicit CufftTransform(const Executor& executor) : context_(&executor.context()), work_area_(*context_) {}

  void run(Complex* data, Period period, int64_t rows, Direction direction);
  void release();

 private:
  struct Plan {
    explicit Plan(Period size);
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan();

    Period period;
    int handle = 0;
    size_t work_bytes = 0;
  };

  const Plan& plan(Period period);

  Context* context_;
  Buffer<std::byte> work_area_;
  std::list<Plan> plans_;  ///< The latest used comes first.
};

}  // namespace holosum::cuda
