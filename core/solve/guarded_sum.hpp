// The planner bounds each source's error by itself, and such errors add in quadrature while the sources' phases are
// unrelated. Where sources act together their errors do too, and no plan can rule that out beforehand. So each run is
// watched for signs of it, a suspect result is measured, and one that misses the tolerance is summed again more
// exactly. docs/method.md has the steps.
#pragma once

#include "core/solve/batched_sum.hpp"

namespace holosum {

/// BatchedSum, with the tolerance held for any weights and any field. The plan's sources must outlive it.
class GuardedSum {
 public:
  explicit GuardedSum(engine::Kernels& kernels);

  void evaluate(const Problem& problem, DeviceSpan<Complex> field, engine::Scheduler& scheduler, engine::Share share);

  /// Only counts the near sources, in place of any plan.
  void survey(const Problem& problem);

  void set_points(const Problem& problem, engine::Scheduler& scheduler);
  void forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, engine::Scheduler& scheduler,
               engine::Share share);
  /// It writes every value and slope, with 0 for the sources that are not its own.
  void adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, engine::Scheduler& scheduler,
               engine::Share share);

  /// Against the sums in double. Neither disturbs the plan.
  Misfit verify(const Problem& problem, DeviceSpan<const Complex> field, engine::Scheduler& scheduler);
  Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                        engine::Scheduler& scheduler);

  /// The plan's problem with these weights, valid until the next call.
  Problem weighed(DeviceSpan<const Complex> weights, engine::Scheduler& scheduler);

  /// Of the plan that gave the latest result, and whether that was checked or summed again.
  [[nodiscard]] const Allotment& allotment() const { return allotment_; }
  [[nodiscard]] double far_share() const { return sum_.far_share(); }

 private:
  /// One direction of a problem: how to run it another way, and how to find its exact result at some places.
  struct Attempt;

  Attempt forward_attempt(const Problem& problem, engine::Scheduler& scheduler);
  Attempt adjoint_attempt(DeviceSpan<const Complex> field, engine::Scheduler& scheduler);
  bool is_suspect(const engine::Readings& readings, DeviceSpan<const Complex> result, engine::Scheduler& scheduler);
  Misfit measure(const Attempt& attempt, const EngineOptions& options, DeviceSpan<const Complex> result,
                 engine::Scheduler& scheduler, std::optional<double> incoherent = {});
  bool mend(const Attempt& attempt, EngineOptions options, const Receivers& result, double incoherent,
            engine::Scheduler& scheduler);
  void mend_forward(const Problem& problem, DeviceSpan<Complex> field, double incoherent, engine::Scheduler& scheduler);

  engine::Kernels& kernels_;
  BatchedSum sum_, spare_;
  std::optional<Problem> planned_;
  Allotment allotment_;
  Buffer<Source> weighed_;
  Buffer<Complex> second_;
};

}  // namespace holosum
