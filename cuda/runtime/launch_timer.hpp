#pragma once

#include <array>
#include <map>

#include "core/base/stopwatch.hpp"
#include "core/device/launch_tally.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// Puts each of a context's launches between two events, and tells a watcher of it once the card has passed them.
class LaunchTimer {
 public:
  /// The context must outlive it.
  explicit LaunchTimer(Context& context) : context_(context) { records_.zero(); }

  /// Waits for the launches so far, and tells the earlier watcher of them. An empty one ends the timing.
  void watch(LaunchWatcher watcher);
  /// Tells the watcher of a launch that was timed elsewhere.
  void tell(const char* name, const LaunchShape& shape, double ms, std::optional<double> achieved_occupancy);

 private:
  friend class TimedLaunch;
  static constexpr int kMostPending = 128;

  struct Known {
    KernelReport report;
    int64_t launches = 0;  ///< Since the watcher came.
  };
  struct Pending {
    Event started = make_event(), ended = make_event(), copied = make_event(cudaEventDisableTiming);
    Known* kernel = nullptr;
    dim3 grid;
    double held_ms = 0;  ///< How long the host took to queue it.
    bool measured = false;
  };

  void begin(const char* name, const LaunchShape& shape);
  WarpRecord* records();
  void end() noexcept;
  Known& know(const char* name, const LaunchShape& shape);
  /// Returns false if it is still running and is not to be waited for.
  bool retire_oldest(bool wait);
  void tell(Known& kernel, dim3 grid, double ms, std::optional<double> achieved_occupancy);
  [[nodiscard]] WarpRecord* copy_of(int64_t launch) const { return &copies_[launch % kMostPending * kWarpRecords]; }

  Context& context_;
  LaunchWatcher watcher_;
  std::map<std::tuple<const char*, const void*, unsigned, size_t>, Known> known_;
  std::array<Pending, kMostPending> pending_;
  int64_t begun_ = 0, retired_ = 0;
  cudaStream_t stream_ = context_.stream();
  Stopwatch held_;
  Buffer<WarpRecord> records_{context_, kWarpRecords};
  Pinned<WarpRecord> copies_ = make_pinned<WarpRecord>(size_t{kMostPending} * kWarpRecords);
};

}  // namespace holosum::cuda
