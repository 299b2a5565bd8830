#include "core/engine/reference.hpp"

#include <numeric>

namespace holosum::engine {
namespace {

constexpr int64_t kMostTotals = 1 << 18;

}  // namespace

std::vector<Exact> Reference::forward(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                                      Scheduler& scheduler) {
  constexpr int64_t kRun = ReferenceWork::kRun;
  const int64_t count = std::ssize(texels);
  Buffer<int64_t> places(memory_);
  places.assign(texels);
  const int64_t runs =
      std::max<int64_t>(1, std::min(kMostTotals / count, ceil_div<int64_t>(std::ssize(sources), kRun)));
  Buffer<Exact> by_run(memory_, runs * count);
  by_run.zero();
  for (int64_t first = 0; first < std::ssize(sources); first += runs * kRun) {
    const int64_t batch = std::min<int64_t>(std::ssize(sources) - first, runs * kRun);
    const UnitRun cost{ceil_div(batch, kRun) * ceil_div<int64_t>(count, kLanes),
                       static_cast<double>(count * batch) * kernels_.machine().reference_term};
    scheduler.run(
        ReferenceWork{make_space(sum.from(first)), sources.data() + first, batch, places.data(), count, by_run.data()},
        {&cost, 1}, {0, 0});
  }
  std::vector<Exact> result = by_run.to_host();
  for (int64_t i = count; i < runs * count; ++i) result[i % count] = result[i % count] + result[i];
  result.resize(count);
  return result;
}

void Reference::forward(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                        Scheduler& scheduler) {
  for (int64_t first = 0; first < std::ssize(field); first += kMostTotals) {
    std::vector<int64_t> texels(std::min(kMostTotals, std::ssize(field) - first));
    std::iota(texels.begin(), texels.end(), first);
    std::vector<Complex> rounded;
    for (const Exact& total : forward(sources, sum, texels, scheduler)) {
      rounded.push_back({static_cast<float>(total.re), static_cast<float>(total.im)});
    }
    memory_.upload(field.data() + first, rounded.data(), std::span(rounded).size_bytes());
  }
}

std::vector<Exact> Reference::adjoint(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                                      std::span<const int64_t> chosen, Scheduler& scheduler) {
  constexpr int64_t kSliceTexels = ReferenceAdjointWork::kSliceTexels;
  const int64_t count = std::ssize(chosen);
  Buffer<int64_t> places(memory_);
  places.assign(chosen);
  const int64_t all_slices = ceil_div(std::ssize(field), kSliceTexels);
  const int64_t slices = std::clamp<int64_t>(kMostTotals / kLanes / count, 1, all_slices);
  Buffer<Exact> by_lane(memory_, count * slices * kLanes);
  by_lane.zero();
  const UnitRun cost{count * slices,
                     2.0 * static_cast<double>(count * slices * kSliceTexels) * kernels_.machine().reference_term};
  for (int64_t first = 0; first < all_slices; first += slices) {
    scheduler.run(
        ReferenceAdjointWork{
            {make_space(sum), sources.data()}, places.data(), field.data(), first, slices, by_lane.data()},
        {&cost, 1}, {0, 0});
  }
  std::vector<Exact> result(count);
  for (int64_t i = 0; const Exact& lane : by_lane.to_host()) {
    Exact& total = result[i++ / (slices * kLanes)];
    total = total + lane;
  }
  return result;
}

double Reference::evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field) {
  constexpr int kBatch = 4096;
  std::vector<TextbookWork::Point> host;
  for (const Source& source : download(memory_, sources)) {
    host.push_back({static_cast<float>(source.x), static_cast<float>(source.y), static_cast<float>(source.z),
                    source.amplitude, source.phase});
  }
  Buffer<TextbookWork::Point> points(memory_);
  points.assign(host);
  clear(memory_, field);
  const Monitor monitor;
  Scheduler scheduler(kernels_, EngineOptions{}.launch_budget * 1e3, monitor);
  for (size_t first = 0; first < host.size(); first += kBatch) {
    const auto count = static_cast<int>(std::min<size_t>(host.size() - first, kBatch));
    const UnitRun cost{ceil_div<int64_t>(sum.grid.texels(), kLanes),
                       2.0 * count * static_cast<double>(sum.grid.texels()) * kernels_.machine().direct_term};
    scheduler.run(
        TextbookWork{sum.grid, static_cast<float>(kTwoPi / sum.wavelength), points.data() + first, count, field.data()},
        {&cost, 1});
  }
  double total = 0;
  for (const Launch& launch : scheduler.finish()) total += launch.duration_ms;
  return total;
}

}  // namespace holosum::engine
