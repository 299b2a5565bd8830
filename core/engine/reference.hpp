// The slow sums that the engines are checked and timed against. Near sources are left out of all of them.
#pragma once

#include <stop_token>
#include <vector>

#include "core/engine/run/kernels.hpp"

namespace holosum::engine {

/// The sum in double at one place, and the sum of its terms' squared magnitudes.
using Exact = ReferenceWork::Total;

class Reference {
 public:
  explicit Reference(Kernels& kernels) : memory_(kernels.memory()), kernels_(kernels) {}

  /// At chosen texels, each given as row * width + column.
  std::vector<Exact> forward(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                             Scheduler& scheduler);

  /// At every texel, rounded to float.
  void forward(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field, Scheduler& scheduler);

  /// For chosen sources, whose amplitudes and phases play no part unless they are switched off.
  std::vector<Exact> adjoint(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                             std::span<const int64_t> chosen, Scheduler& scheduler);

  /// The baseline for benchmarks: every source at every texel, all in float, with no band limit. Returns its ms.
  double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field);

 private:
  Memory& memory_;
  Kernels& kernels_;
};

}  // namespace holosum::engine
