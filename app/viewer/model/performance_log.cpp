#include "app/viewer/model/performance_log.hpp"

#include <algorithm>
#include <cmath>

namespace holosum::viewer {
namespace {

constexpr size_t kMostBars = 512, kMostSamples = 1024, kMostRegions = 24;

template <class T>
void push_bounded(std::deque<T>& queue, const T& item, size_t most) {
  if (queue.size() == most) queue.pop_front();
  queue.push_back(item);
}

LaunchBar joined(const LaunchBar& a, const LaunchBar& b) {
  return {a.total_ms + b.total_ms, std::max(a.longest_ms, b.longest_ms)};
}

}  // namespace

void PerformanceLog::begin() {
  now.launches = {};
  now.bars.clear();
  now.regions.clear();
  launches_in_bar_ = 1;
}

void PerformanceLog::add_launch(const KernelReport& kernel, double ms) {
  std::vector<LaunchBar>& bars = now.bars;
  if (now.launches.launches % launches_in_bar_ == 0) {
    if (bars.size() == kMostBars) {
      for (size_t i = 0; i < kMostBars / 2; ++i) bars[i] = joined(bars[2 * i], bars[2 * i + 1]);
      bars.resize(kMostBars / 2);
      launches_in_bar_ *= 2;
    }
    bars.emplace_back();
  }
  bars.back() = joined(bars.back(), {ms, ms});
  now.launches.add(kernel, ms);
  unsampled_.add(kernel, ms);
}

void PerformanceLog::add_region(const Region& region) { push_bounded(now.regions, region, kMostRegions); }

void PerformanceLog::add_evaluations(const std::vector<Evaluation>& channels) {
  if (channels.empty()) return;
  double terms = 0;
  double ms = 0;
  for (const Evaluation& channel : channels) {
    terms += channel.source_texels;
    ms += channel.evaluate_ms;
  }
  const Evaluation& last = channels.back();
  now.engine = last.engine;
  now.tile_size = last.tile_sizes.empty() ? 0 : last.tile_sizes.front();
  now.source_texels_per_second = ms > 0 ? 1e3 * terms / ms : 0;
}

void PerformanceLog::sample(double seconds) {
  struct Sums {
    double ms = 0, theoretical = 0, achieved = 0;
  } known, measured;
  for (const KernelUse& kernel : unsampled_.kernels) {
    const auto add_to = [&](Sums& sums) {
      sums.ms += kernel.total_ms;
      sums.theoretical += kernel.total_ms * kernel.theoretical_occupancy;
      sums.achieved += kernel.total_ms * kernel.achieved_occupancy.value_or(0);
    };
    if (has_occupancy(kernel)) add_to(known);
    if (kernel.achieved_occupancy) add_to(measured);
  }
  unsampled_ = {};
  if (known.ms == 0) return;
  const bool mostly_measured = 2 * measured.ms > known.ms;
  const Sums& sums = mostly_measured ? measured : known;
  push_bounded(now.occupancy, {seconds, sums.theoretical / sums.ms, mostly_measured ? sums.achieved / sums.ms : NAN},
               kMostSamples);
}

}  // namespace holosum::viewer
