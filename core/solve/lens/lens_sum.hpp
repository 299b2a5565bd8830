// The sum behind a Fourier lens, and its adjoint. docs/spots.md has the method.
#pragma once

#include <memory>
#include <span>

#include "core/engine/evaluation.hpp"

namespace holosum {

class CpuExecutor;

/// Its calls are the Operator's, which hands them on: see there. It keeps its allocations.
class LensSum {
 public:
  virtual ~LensSum() = default;

  /// It copies the sources, which are on the host. Those beyond the reach of the sum's band limit are left out.
  virtual Evaluation set_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options) = 0;

  /// With no `weights`, the sources have their own amplitudes and phases.
  virtual Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, Start start,
                             const Monitor& monitor) = 0;
  virtual Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) = 0;

  /// Of a field that forward() gave with no `weights`.
  virtual Misfit verify(DeviceSpan<const Complex> field, const std::stop_token& stop) = 0;
  virtual Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                                const std::stop_token& stop) = 0;
  virtual DeviceSpan<const Source> weighed(DeviceSpan<const Complex> weights) = 0;
};

std::unique_ptr<LensSum> make_cpu_lens_sum(const CpuExecutor& executor);

}  // namespace holosum
