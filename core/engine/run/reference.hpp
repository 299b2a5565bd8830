// The slow sums that the engines are checked and timed against. See Evaluator for what each gives.
#pragma once

#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

class Reference {
 public:
  explicit Reference(Kernels& kernels) : memory_(kernels.memory()), kernels_(kernels) {}

  Misfit measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                       const std::stop_token& stop);
  std::vector<Complex> sample(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                              const std::stop_token& stop);
  double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field);

 private:
  std::vector<ReferenceWork::Total> totals(DeviceSpan<const Source> sources, const Sum& sum,
                                           DeviceSpan<const int64_t> texels, Scheduler& scheduler);

  Memory& memory_;
  Kernels& kernels_;
};

}  // namespace holosum::engine
