// Packs units of work into launches that stay under a time budget.
#pragma once

#include <array>
#include <deque>
#include <span>

#include "core/engine/evaluation.hpp"
#include "core/engine/work/work.hpp"

namespace holosum::engine {

/// A device, as the scheduler sees it.
class LaunchQueue {
 public:
  struct Pace {
    int in_flight;     ///< Launches that may be queued at once.
    int fewest_units;  ///< Fewer than this take no less time.
    double slowness;   ///< Its best time for some work, over the Machine's figure for it.
  };
  struct Timing {
    double start_ms, duration_ms;
    std::optional<double> achieved_occupancy;
  };

  virtual ~LaunchQueue() = default;

  [[nodiscard]] virtual Pace pace() const = 0;
  /// Sets the time that launches' starts are counted from.
  virtual void restart_clock() = 0;
  /// Queues units [begin, end).
  virtual void launch(const Work& work, int64_t begin, int64_t end) = 0;
  /// As launch(), but nothing times it or waits for it.
  virtual void launch_unwatched(const Work& work, int64_t begin, int64_t end) = 0;

  /// Waits for the oldest launch in the queue, and takes it off even if it throws.
  virtual Timing wait() = 0;
};

/// Consecutive units of about the same cost.
struct UnitRun {
  int64_t units;
  double ms;  ///< For all of them, by the Machine's figures.
  Region region{};
};

/// The part of an evaluation's progress, from 0 to 1, that some work stands for. Progress never goes back.
struct Share {
  double from = 0, to = 1;

  [[nodiscard]] double at(double fraction) const { return from + (to - from) * fraction; }
  [[nodiscard]] Share part(double begin, double end) const { return {at(begin), at(end)}; }
};

double total_ms(std::span<const UnitRun> runs);

/// With Monitor::queue, the first work is not watched, up to what a card of half the stated speed does within the
/// budget.
///
/// Each kernel starts with launches that a much slower device would still finish in time. They grow as measured times
/// allow, but never past what the device could do at its best: cheap units teach nothing about the ones that follow.
class Scheduler {
 public:
  Scheduler(LaunchQueue& queue, double budget_ms, const Monitor& monitor);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Launches all the units in order; the last may still be running when it returns. Throws Cancelled.
  /// They take `cost` times as long as `runs` says.
  void run(const Work& work, std::span<const UnitRun> runs, Share share = {}, double cost = 1);

  /// For work that only prepares other work. Where it is brief, watching it would take longer than it does.
  void prepare(const Work& work, const UnitRun& cost);

  /// Throws Cancelled if the monitor asks for a stop.
  void check_stop() const;

  /// Whether the caller does not need the result to be finished when the call returns.
  [[nodiscard]] bool may_queue() const { return monitor_.queue && pace_.in_flight > 1; }

  /// From now on, every launch is said to add to this region.
  void cover(const Region& region) { covered_ = region; }

  /// Waits for what is still running, and hands over the record of every launch.
  std::vector<Launch> finish();

 private:
  struct Queued {
    Launch launch;
    size_t kind;
    double planned_ms, done;
  };

  void retire_oldest();

  LaunchQueue& queue_;
  const Monitor& monitor_;
  LaunchQueue::Pace pace_;
  double target_ms_;
  double done_ = 0;
  std::optional<Region> covered_;
  double unwatched_ms_ = 0;  ///< What may still be queued with no one waiting for it.
  std::array<double, std::variant_size_v<Work>> allowance_ms_{};  ///< Per kernel, by the Machine's figures.
  std::deque<Queued> queued_;
  std::vector<Launch> launches_;
};

}  // namespace holosum::engine
