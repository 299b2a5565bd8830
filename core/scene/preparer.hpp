#pragma once

#include <memory>

namespace holosum {

class CpuExecutor;

class Preparer {
 public:
  virtual ~Preparer() = default;
};

std::unique_ptr<Preparer> make_cpu_preparer(const CpuExecutor& executor);

}  // namespace holosum
