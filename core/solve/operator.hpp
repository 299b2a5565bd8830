// The whole sum and its adjoint, in either geometry.
#pragma once

#include <memory>

#include "core/engine/evaluation.hpp"
#include "core/optics/propagator.hpp"
#include "core/solve/wave_sum.hpp"

namespace holosum {

/// It keeps its allocations from call to call. The kernels and the propagator must outlive it. A call that throws
/// Cancelled leaves its result unfinished, and the operator usable.
class Operator {
 public:
  /// `lens` takes the sums that have a Fourier lens.
  Operator(engine::Kernels& kernels, Propagator& propagator, std::unique_ptr<WaveSum> lens = nullptr);
  virtual ~Operator() = default;

  /// Plans a sum and runs it once, in place of any plan that it had. Throws InputError for a source that is not finite
  /// or, with no band limit, lies within a wavelength of the plane.
  virtual Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options = {}, Start start = Start::kFromZero,
                              const Monitor& monitor = {});

  /// Checks a field that was summed from zero with these arguments, against the sum in double. Near sources are checked
  /// on their stand-off plane. It too replaces the plan.
  Misfit verify(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                const EngineOptions& options = {}, const std::stop_token& stop = {});

  /// From dL/d(re) + i dL/d(im) at each texel of evaluate()'s field, adds the derivatives of L by the sources, those of
  /// amplitude 0 too. It too replaces the plan.
  Evaluation pull_back(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field_gradient,
                       const SourceGradients& gradients, const EngineOptions& options = {},
                       const Monitor& monitor = {});

  /// Plans for the calls below. Of a source, only its position counts, and whether it is switched off. The
  /// sources must stay as they are for as long as the plan is used. Returns its counts, and throws as evaluate() does.
  Evaluation set_points(DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options = {});
  /// The same for sources on the host, which it copies.
  Evaluation copy_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options = {},
                         const PointHints& hints = {});

  /// field = the sum of weights[s] K_s. This and the next throw InputError for a value that is not finite, unless they
  /// return before the device has seen it.
  Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor = {});

  /// values[s] = the sum over the texels of conj(K_s) field.
  Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor = {});

  /// Checks values that adjoint() gave for this field, as verify() checks a field.
  Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                        const std::stop_token& stop = {});

  /// The plan's sources with these weights, for another operator's verify(). They last until the next call.
  DeviceSpan<const Source> weighed(DeviceSpan<const Complex> weights);

 private:
  struct Plan {
    WaveSum* waves;
    size_t sources;
    Grid grid;
  };

  /// Drops the plan, and gives the sum for this geometry.
  WaveSum& begin(const Sum& sum, size_t texels, const EngineOptions& options);
  /// The plan's, for arrays of these sizes.
  [[nodiscard]] WaveSum& planned(size_t sources, size_t texels) const;

  engine::Kernels* kernels_;
  std::unique_ptr<WaveSum> free_space_, lens_;
  std::optional<Plan> plan_;
  Buffer<Source> all_on_;
  Buffer<Complex> received_;
};

}  // namespace holosum
