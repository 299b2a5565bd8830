#include "core/engine/run/reference.hpp"

#include <numeric>

#include "core/base/random.hpp"

namespace holosum::engine {
namespace {

constexpr double kBudgetMs = 8;

/// Many where there are few sources, since their footprints may cover little of the grid.
std::vector<int64_t> sampled_texels(const Grid& grid, size_t sources) {
  const int64_t count = std::clamp<int64_t>((int64_t{1} << 26) / static_cast<int64_t>(sources + 1), 512, 1 << 18);
  std::vector<int64_t> texels(std::min(count, grid.texels()));
  std::iota(texels.begin(), texels.end(), 0);
  if (count < grid.texels()) {
    for (int64_t& texel : texels) texel = static_cast<int64_t>(random_bits(0, texel) % grid.texels());
  }
  return texels;
}

}  // namespace

std::vector<ReferenceWork::Total> Reference::totals(DeviceSpan<const Source> sources, const Sum& sum,
                                                    DeviceSpan<const int64_t> texels, Scheduler& scheduler) {
  constexpr int64_t kRun = ReferenceWork::kRun;
  constexpr int64_t kMostTotals = 1 << 18;
  const int64_t count = std::ssize(texels);
  if (count == 0) return {};
  const int64_t runs =
      std::max<int64_t>(1, std::min(kMostTotals / count, ceil_div<int64_t>(std::ssize(sources), kRun)));
  Buffer<ReferenceWork::Total> by_run(memory_, runs * count);
  by_run.zero();
  for (int64_t first = 0; first < std::ssize(sources); first += runs * kRun) {
    const int64_t batch = std::min<int64_t>(std::ssize(sources) - first, runs * kRun);
    const UnitRun cost{ceil_div(batch, kRun) * ceil_div<int64_t>(count, kLanes),
                       static_cast<double>(count * batch) * kernels_.machine().reference_term};
    scheduler.run(ReferenceWork{make_space(sum), sources.data() + first, batch, texels.data(), count, by_run.data()},
                  {&cost, 1});
  }
  scheduler.finish();
  std::vector<ReferenceWork::Total> result = by_run.to_host();
  for (int64_t i = count; i < runs * count; ++i) {
    ReferenceWork::Total& total = result[i % count];
    total = {total.re + result[i].re, total.im + result[i].im, total.power + result[i].power};
  }
  result.resize(count);
  return result;
}

std::vector<Complex> Reference::sample(DeviceSpan<const Source> sources, const Sum& sum,
                                       std::span<const int64_t> texels, const std::stop_token& stop) {
  Buffer<int64_t> device_texels(memory_);
  device_texels.assign(texels);
  const Monitor monitor{stop};
  Scheduler scheduler(kernels_, kBudgetMs, monitor);
  std::vector<Complex> values;
  for (const ReferenceWork::Total& total : totals(sources, sum, device_texels.span(), scheduler)) {
    values.push_back({static_cast<float>(total.re), static_cast<float>(total.im)});
  }
  return values;
}

Misfit Reference::measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                                const std::stop_token& stop) {
  Buffer<int64_t> texels(memory_);
  texels.assign(sampled_texels(sum.grid, sources.size()));
  const auto count = static_cast<int64_t>(texels.size());
  Buffer<Complex> picked(memory_, count);
  const Monitor monitor{stop};
  Scheduler scheduler(kernels_, kBudgetMs, monitor);
  const UnitRun cost{ceil_div<int64_t>(count, kLanes), static_cast<double>(count) * kernels_.machine().field_texel};
  scheduler.run(PickWork{field.data(), texels.data(), count, picked.data()}, {&cost, 1});
  const std::vector<ReferenceWork::Total> exact = totals(sources, sum, texels.span(), scheduler);
  const std::vector<Complex> got = picked.to_host();

  double wrong = 0;
  double coherent = 0;
  double incoherent = 0;
  for (int64_t i = 0; i < count; ++i) {
    wrong += square(got[i].re - exact[i].re) + square(got[i].im - exact[i].im);
    coherent += square(exact[i].re) + square(exact[i].im);
    incoherent += exact[i].power;
  }
  return {wrong, coherent, incoherent};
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
  memory_.fill(field.data(), std::byte{0}, field.size_bytes());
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
