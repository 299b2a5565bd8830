// Any number of sources, cut into batches that the workspace can sort.
#pragma once

#include <deque>
#include <map>

#include "core/engine/sum_plan.hpp"
#include "core/solve/wave_sum.hpp"

namespace holosum {

/// What the plans did with their sources.
struct Allotment {
  Evaluation counts;
  bool needs_watching = false;
  std::map<int, int64_t> sources_by_tile;
};

/// The results start from zero, and leave out near sources. It keeps its allocations.
class BatchedSum {
 public:
  explicit BatchedSum(engine::Kernels& kernels) : kernels_(kernels), runners_(kernels.memory()) {}

  /// Plans each batch, runs it and forgets it. The share of the progress that belongs to near sources is left over.
  void sum_once(const Problem& problem, DeviceSpan<Complex> field, engine::Scheduler& scheduler, engine::Share share,
                engine::Tiles tiles = engine::Tiles::kBest);

  /// Only counts the near sources.
  void survey(const Problem& problem);

  void set_points(const Problem& problem, engine::Scheduler& scheduler, engine::Tiles tiles = engine::Tiles::kBest);
  void forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, engine::Scheduler& scheduler,
               engine::Share share);
  /// It writes only the values of its own sources.
  void adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, engine::Scheduler& scheduler,
               engine::Share share);

  /// Of the latest plan.
  [[nodiscard]] const Allotment& allotment() const { return allotment_; }
  /// The share of its lit sources that are not near.
  [[nodiscard]] double far_share() const;
  /// Of the latest run. It waits for the launches that write them, and not for those that follow.
  [[nodiscard]] engine::Readings readings();
  /// Of a field that the latest run made.
  double power_of(DeviceSpan<const Complex> field, engine::Scheduler& scheduler);

 private:
  /// visit(batch, its first source, its number of sources, its share of the work)
  template <class Visit>
  void for_each_batch(Visit visit) const;
  void cut(const Problem& problem, engine::Use use);

  engine::Kernels& kernels_;
  engine::Runners runners_;
  std::deque<engine::SumPlan> plans_;
  size_t sources_ = 0, batches_ = 0;
  Allotment allotment_;
  engine::Readings earlier_;  ///< Of all batches but the last.
  engine::SumPlan* latest_ = nullptr;
};

}  // namespace holosum
