#pragma once

#include <memory>

namespace holosum {

class CpuExecutor;

class Optics {
 public:
  virtual ~Optics() = default;
};

std::unique_ptr<Optics> make_cpu_optics(const CpuExecutor& executor);

}  // namespace holosum
