// All that a back end provides for the sum. Planning, job lists and scheduling are the same code on both.
#pragma once

#include <memory>

#include "core/engine/plan/partition.hpp"
#include "core/engine/run/scheduler.hpp"

namespace holosum::engine {

/// What all plans on a device share, since only one runs at a time.
struct Workspace {
  explicit Workspace(Memory& memory) : step(memory), totals(memory) {}

  Buffer<std::byte> step;  ///< One step's intermediate values.
  Buffer<int64_t> totals;  ///< The adjoint's, and before that the crowds' counts.
};

class Kernels : public LaunchQueue {
 public:
  virtual Memory& memory() = 0;
  virtual Workspace& workspace() = 0;
  [[nodiscard]] virtual const Machine& machine() const = 0;

  /// Starts a survey; `finish_survey` waits for it. The result is valid until the next.
  virtual void start_survey(DeviceSpan<const Source> sources, const Space& space) = 0;
  virtual const Survey& finish_survey() = 0;

  /// Starts to sort the sources by cell, stably, and to write where each cell starts, with the end of the last, to
  /// `cell_starts`. Returns their order, valid until the next sort. Later work waits for both by itself.
  virtual const uint32_t* start_sort(DeviceSpan<const Source> sources, const CellFinder& finder,
                                     DeviceSpan<uint32_t> cell_starts) = 0;

  /// Queues a scan, which sets the gauge.
  virtual void scan(const Scan& scan, Gauge* gauge) = 0;

  /// `read_marked` waits for the work that was queued before the latest mark, and for none after it.
  virtual void mark() = 0;
  virtual void read_marked(void* to_host, const void* from, size_t bytes) = 0;

  /// The time so far that went to allocation.
  [[nodiscard]] virtual double allocation_ms() const = 0;

  /// The kernels that these launches ran. None on the CPU.
  virtual std::vector<KernelReport> report(std::span<const Launch> launches) = 0;
};

}  // namespace holosum::engine
