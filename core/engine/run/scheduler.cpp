#include "core/engine/run/scheduler.hpp"

#include <utility>

#include "core/base/error.hpp"

namespace holosum::engine {
namespace {

constexpr double kTargetShare = 0.8;   // Of the budget.
constexpr double kFirstShare = 0.125;  // Of the target.
constexpr double kMostGrowth = 4;

Region joined(const Region& a, const Region& b) {
  if (a.width == 0 || b.width == 0) return a.width == 0 ? b : a;
  const int64_t column = std::min(a.column, b.column);
  const int64_t row = std::min(a.row, b.row);
  return {column, row, std::max(a.column + a.width, b.column + b.width) - column,
          std::max(a.row + a.height, b.row + b.height) - row};
}

}  // namespace

double total_ms(std::span<const UnitRun> runs) {
  double total = 0;
  for (const UnitRun& run : runs) total += run.ms;
  return total;
}

Scheduler::Scheduler(LaunchQueue& queue, double budget_ms, const Monitor& monitor)
    : queue_(queue), monitor_(monitor), pace_(queue.pace()), target_ms_(kTargetShare * budget_ms) {
  allowance_ms_.fill(kFirstShare * target_ms_ / pace_.slowness);
  if (may_queue()) unwatched_ms_ = budget_ms / 2;
  queue_.restart_clock();
}

// Only when an exception is on its way are launches left, and their memory must not be freed under them.
Scheduler::~Scheduler() {
  for (; !queued_.empty(); queued_.pop_front()) {
    try {
      queue_.wait();
    } catch (const DeviceError&) {
      continue;  // The exception on its way has the first cause.
    }
  }
}

void Scheduler::run(const Work& work, std::span<const UnitRun> runs, Share share, double cost) {
  const char* const name = std::visit([](const auto& kind) { return kind.kName; }, work);
  const double whole_ms = cost * total_ms(runs);
  if (!runs.empty() && whole_ms < unwatched_ms_) {
    check_stop();
    unwatched_ms_ -= whole_ms;
    int64_t units = 0;
    for (const UnitRun& run : runs) units += run.units;
    return queue_.launch_unwatched(work, 0, units);
  }
  double launched_ms = 0;
  int64_t end = 0;
  int64_t taken = 0;  // From the first of `runs`.
  while (!runs.empty()) {
    while (std::cmp_greater_equal(queued_.size(), pace_.in_flight)) retire_oldest();
    check_stop();

    Queued next{{name}, work.index(), 0, 0};
    const int64_t begin = end;
    while (!runs.empty()) {
      const UnitRun& run = runs.front();
      const double unit_ms = cost * run.ms / static_cast<double>(std::max<int64_t>(run.units, 1));
      const double fit = std::max<double>((allowance_ms_[next.kind] - next.planned_ms) / unit_ms,
                                          static_cast<double>(pace_.fewest_units - (end - begin)));
      const auto units = static_cast<int64_t>(std::clamp<double>(fit, 0, static_cast<double>(run.units - taken)));
      if (units > 0) next.launch.region = joined(next.launch.region, run.region);
      next.planned_ms += static_cast<double>(units) * unit_ms;
      end += units;
      taken += units;
      if (taken < run.units) break;
      runs = runs.subspan(1);
      taken = 0;
    }
    if (end == begin) return;
    launched_ms += next.planned_ms;
    next.done = done_ = std::max(done_, share.at(runs.empty() ? 1 : launched_ms / whole_ms));
    next.launch.region = covered_.value_or(next.launch.region);
    queue_.launch(work, begin, end);
    queued_.push_back(next);
  }
}

void Scheduler::prepare(const Work& work, const UnitRun& cost) {
  if (cost.ms > allowance_ms_[work.index()] / kMostGrowth) return run(work, {&cost, 1}, {0, 0});
  check_stop();
  queue_.launch_unwatched(work, 0, cost.units);
}

void Scheduler::check_stop() const {
  if (monitor_.stop.stop_requested()) throw Cancelled();
}

void Scheduler::retire_oldest() {
  Queued oldest = queued_.front();
  queued_.pop_front();
  const LaunchQueue::Timing timing = queue_.wait();
  oldest.launch.start_ms = timing.start_ms;
  oldest.launch.duration_ms = timing.duration_ms;
  oldest.launch.achieved_occupancy = timing.achieved_occupancy;
  launches_.push_back(oldest.launch);

  // A short launch is mostly overhead, so it may raise the allowance but not lower it.
  double& allowance = allowance_ms_[oldest.kind];
  const double fitting = oldest.planned_ms * std::min(target_ms_ / timing.duration_ms, kMostGrowth);
  allowance = timing.duration_ms > target_ms_ ? fitting : std::max(allowance, fitting);
  allowance = std::min(allowance, target_ms_ / pace_.slowness);
  if (monitor_.on_launch) monitor_.on_launch(oldest.launch, oldest.done);
}

std::vector<Launch> Scheduler::finish() {
  while (!queued_.empty()) retire_oldest();
  return std::exchange(launches_, {});
}

}  // namespace holosum::engine
