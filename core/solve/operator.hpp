// The whole sum: the engine, and the sources that are too near the hologram for it.
#pragma once

#include <memory>

#include "core/engine/evaluation.hpp"
#include "core/optics/propagator.hpp"

namespace holosum {

namespace engine {
class Kernels;
}

/// It keeps its allocations from call to call. The kernels and the propagator must outlive it.
class Operator {
 public:
  Operator(engine::Kernels& kernels, Propagator& propagator);
  virtual ~Operator();

  /// Plans a sum and runs it once. Throws Cancelled, which leaves the field partly summed, or InputError for a source
  /// that is not finite or, with no band limit, lies within a wavelength of the plane.
  virtual Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options = {}, Start start = Start::kFromZero,
                              const Monitor& monitor = {});

  /// Checks a field that evaluate() summed from zero with these arguments, against the sum in double.
  Misfit verify(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                const EngineOptions& options = {}, const std::stop_token& stop = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace holosum
