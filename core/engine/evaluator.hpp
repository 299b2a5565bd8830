// Sources -> Field.
#pragma once

#include <memory>

#include "core/engine/evaluation.hpp"

namespace holosum {

/// Sums sources on one device. It keeps its allocations from call to call, and nothing else.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Returns when the field is finished. Throws Cancelled, which leaves the field partly summed, or InputError for
  /// a source that is not finite or, with no band limit, lies within a wavelength of the plane.
  virtual Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options = {}, Start start = Start::kFromZero,
                              const Monitor& monitor = {}) = 0;

  /// The error of `field` against the sum in double, at seeded texels. Near sources are left out of that sum.
  virtual Misfit measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                               const std::stop_token& stop = {}) = 0;

  /// The sum in double at chosen texels, each given as row * width + column. Near sources are left out.
  virtual std::vector<Complex> sample(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                                      const std::stop_token& stop = {}) = 0;

  /// The baseline for benchmarks: every source at every texel, all in float, with no band limit. Returns its ms.
  virtual double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field) = 0;
};

}  // namespace holosum
