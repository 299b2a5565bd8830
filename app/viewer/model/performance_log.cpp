#include "app/viewer/model/performance_log.hpp"

#include <algorithm>
#include <utility>

namespace holosum::viewer {
namespace {

constexpr size_t kMostLaunches = 4096;
constexpr size_t kMostSamples = 1024;

template <class T>
void push_bounded(std::deque<T>& queue, const T& item, size_t most) {
  if (queue.size() == most) queue.pop_front();
  queue.push_back(item);
}

void merge(std::vector<KernelReport>& known, const std::vector<KernelReport>& latest) {
  for (const KernelReport& kernel : latest) {
    const auto same = std::ranges::find(known, kernel.name, &KernelReport::name);
    if (same == known.end()) {
      known.push_back(kernel);
    } else {
      const std::optional<double> measured = std::exchange(*same, kernel).achieved_occupancy;
      if (!same->achieved_occupancy) same->achieved_occupancy = measured;
    }
  }
}

}  // namespace

void begin_evaluation(Performance& performance) {
  performance.launches.clear();
  performance.launch_count = 0;
  performance.tile_size = 0;
  performance.longest_launch_ms = 0;
}

void record_launch(Performance& performance, Launch launch, double piece_start_ms) {
  launch.start_ms += piece_start_ms;
  push_bounded(performance.launches, launch, kMostLaunches);
  ++performance.launch_count;
  performance.longest_launch_ms = std::max(performance.longest_launch_ms, launch.duration_ms);

  const auto kernel = std::ranges::find(performance.kernels, launch.kernel, &KernelReport::name);
  if (kernel != performance.kernels.end() && launch.achieved_occupancy) {
    kernel->achieved_occupancy = launch.achieved_occupancy;
  }
}

void record_kernels(Performance& performance, const std::vector<KernelReport>& kernels, double seconds) {
  merge(performance.kernels, kernels);
  const KernelReport* busiest = busiest_kernel(performance);
  if (busiest == nullptr || !busiest->achieved_occupancy) return;
  push_bounded(performance.occupancy, {seconds, busiest->theoretical_occupancy, *busiest->achieved_occupancy},
               kMostSamples);
}

void record_evaluations(Performance& performance, const std::vector<Evaluation>& channels, double seconds) {
  if (channels.empty()) return;
  double terms = 0;
  double ms = 0;
  for (const Evaluation& channel : channels) {
    terms += channel.source_texels;
    ms += channel.evaluate_ms;
  }
  const Evaluation& last = channels.back();
  performance.engine = last.engine;
  performance.tile_size = last.tile_sizes.empty() ? 0 : last.tile_sizes.front();
  performance.source_texels_per_second = ms > 0 ? 1e3 * terms / ms : 0;
  record_kernels(performance, last.kernels, seconds);
}

const KernelReport* busiest_kernel(const Performance& performance) {
  const KernelReport* busiest = nullptr;
  double most_ms = 0;
  for (const KernelReport& kernel : performance.kernels) {
    double ms = 0;
    for (const Launch& launch : performance.launches) ms += launch.kernel == kernel.name ? launch.duration_ms : 0;
    if (ms > most_ms) busiest = &kernel;
    most_ms = std::max(most_ms, ms);
  }
  return busiest;
}

}  // namespace holosum::viewer
