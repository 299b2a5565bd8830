// All that a back end provides for the sum. Planning, job lists and scheduling are the same code on both.
#pragma once

#include <memory>

#include "core/engine/plan/plan.hpp"
#include "core/engine/run/scheduler.hpp"

namespace holosum::engine {

class Kernels : public LaunchQueue {
 public:
  virtual Memory& memory() = 0;
  [[nodiscard]] virtual const Machine& machine() const = 0;

  /// Starts a survey; `finish_survey` waits for it. The result is valid until the next.
  virtual void start_survey(DeviceSpan<const Source> sources, const Space& space) = 0;
  virtual const Survey& finish_survey() = 0;

  /// Starts to write the sources to `waves` in the order of their cells, stably, and where each cell starts, with the
  /// end of the last, to `cell_starts`. Launches wait for that by themselves.
  virtual void start_sort(DeviceSpan<const Source> sources, const CellFinder& finder, DeviceSpan<Wave> waves,
                          DeviceSpan<uint32_t> cell_starts) = 0;
  /// Waits for a copy of those starts on the host, valid until the next sort.
  virtual std::span<const uint32_t> cell_starts() = 0;

  /// The time so far that went to allocation.
  [[nodiscard]] virtual double allocation_ms() const = 0;

  /// The kernels that these launches ran. None on the CPU.
  virtual std::vector<KernelReport> report(std::span<const Launch> launches) = 0;
};

std::unique_ptr<Evaluator> make_evaluator(Kernels& kernels);

}  // namespace holosum::engine
