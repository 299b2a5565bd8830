// The sum and its adjoint in one geometry. docs/method.md has the method in free space, and docs/spots.md behind a
// lens.
#pragma once

#include <memory>
#include <span>

#include "core/engine/evaluation.hpp"

namespace holosum {

class CpuExecutor;
class Propagator;
namespace engine {
class Kernels;
}

struct Problem {
  DeviceSpan<const Source> sources;
  Sum sum;
  EngineOptions options;
};

/// Behind a lens, a source's wave may make a vortex or a disc in place of a point.
struct Shape {
  float charge = 0, radius = 0;
  bool operator==(const Shape&) const = default;
};

/// What a caller may add to sources that are on the host.
struct PointHints {
  bool moved = false;             ///< They are the plan's own, in other places. It is kept for as long as it fits them.
  std::span<const Shape> shapes;  ///< One each, or none.
  const float* spreading = nullptr;  ///< At each texel: the turns that spread a spot into a disc, per metre of radius.
};

/// Its calls are the Operator's, which checks their arguments and hands them on: see there. It keeps its allocations.
class WaveSum {
 public:
  virtual ~WaveSum() = default;

  virtual Evaluation evaluate(const Problem& problem, DeviceSpan<Complex> field, Start start,
                              const Monitor& monitor) = 0;
  virtual Misfit verify(const Problem& problem, DeviceSpan<const Complex> field, const std::stop_token& stop) = 0;

  virtual Evaluation set_points(const Problem& problem) = 0;
  virtual Evaluation copy_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                                 const PointHints& hints) = 0;
  virtual Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) = 0;
  virtual Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) = 0;
  virtual Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                                const std::stop_token& stop) = 0;
  virtual DeviceSpan<const Source> weighed(DeviceSpan<const Complex> weights) = 0;

  /// For the steps of a search, whose weights and light have magnitudes near 1. While it is rough, a sum may give up
  /// the tolerance for speed: its waves may have a faint aberration, and its products half precision.
  virtual void set_rough(bool /*rough*/) {}
};

std::unique_ptr<WaveSum> make_free_space_sum(engine::Kernels& kernels, Propagator& propagator);
/// It leaves out the sources that are beyond the reach of the sum's band limit.
std::unique_ptr<WaveSum> make_cpu_lens_sum(const CpuExecutor& executor);

}  // namespace holosum
