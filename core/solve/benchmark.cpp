#include "core/solve/benchmark.hpp"

#include "core/base/stopwatch.hpp"
#include "core/engine/reference.hpp"

namespace holosum {

Benchmark::Benchmark(engine::Kernels& kernels, Operator& sums, DeviceSpan<const Source> sources, const Sum& sum)
    : kernels_(kernels), sums_(sums), sources_(sources), sum_(sum), field_(kernels.memory(), sum.grid.texels()) {}

Measurement Benchmark::median(const Run& run, size_t count, const Sum& sum) {
  constexpr size_t kRuns = 9;
  constexpr double kPatienceMs = 2000;
  const DeviceSpan<const Source> sources = sources_.first(count);
  const Stopwatch watch;
  std::vector<Evaluation> runs;
  while (runs.size() < kRuns && (runs.size() % 2 == 0 || watch.elapsed_ms() < kPatienceMs))
    runs.push_back(run(sources));
  std::ranges::sort(runs, {}, &Evaluation::evaluate_ms);
  Evaluation& middle = runs[runs.size() / 2];
  return {middle.evaluate_ms, sums_.verify(sources, sum, field_.span()).error(), std::ssize(sources),
          std::move(middle)};
}

Measurement Benchmark::scaled(const Run& run, const Sum& sum) {
  constexpr double kEnoughMs = 100;
  const auto time = [&](size_t count) { return run(sources_.first(count)).evaluate_ms; };
  // The time for no sources does not scale, so it has to be small beside the rest.
  const double enough_ms = std::max(kEnoughMs, 20 * time(0));
  size_t count = 1;
  while (count < sources_.size() && time(count) < enough_ms) count *= 2;
  count = std::min(count, sources_.size());
  Measurement measured = median(run, count, sum);
  if (count > 0) measured.median_ms *= static_cast<double>(sources_.size()) / static_cast<double>(count);
  return measured;
}

Measurement Benchmark::measure(const EngineOptions& options, const Monitor& monitor) {
  const Run run = [&](DeviceSpan<const Source> sources) {
    return sums_.evaluate(sources, sum_, field_.span(), options, Start::kFromZero, monitor);
  };
  return median(run, sources_.size(), sum_);
}

Measurement Benchmark::measure_scaled(const EngineOptions& options) {
  return scaled([&](auto sources) { return sums_.evaluate(sources, sum_, field_.span(), options); }, sum_);
}

Measurement Benchmark::measure_textbook() {
  const Run run = [&](DeviceSpan<const Source> sources) {
    return Evaluation{.evaluate_ms = engine::Reference(kernels_).evaluate_textbook(sources, sum_, field_.span())};
  };
  return scaled(run, {sum_.grid, sum_.wavelength, std::nullopt});
}

}  // namespace holosum
