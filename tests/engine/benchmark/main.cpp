// The CPU's direct engine beside a scalar loop in double, on the same threads:  engine_benchmark [THREADS]
#include <fmt/format.h>

#include <complex>
#include <string>

#include "core/backends/open.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/thread_pool.hpp"
#include "core/engine/standard_scenes.hpp"
#include "core/solve/benchmark.hpp"

namespace holosum {
namespace {

double scalar_ms(const std::vector<Source>& sources, const Sum& sum, ThreadPool& pool) {
  const Grid& grid = sum.grid;
  std::vector<std::complex<double>> field(grid.texels());
  const Stopwatch watch;
  pool.run(grid.height, [&](int64_t row) {
    for (int64_t column = 0; column < grid.width; ++column) {
      for (const Source& source : sources) {
        const double r = std::sqrt(square(grid.x(static_cast<double>(column)) - source.x) +
                                   square(grid.y(static_cast<double>(row)) - source.y) + square(source.z));
        field[row * grid.width + column] +=
            std::polar(source.amplitude / r, kTwoPi / sum.wavelength * r + source.phase);
      }
    }
  });
  return watch.elapsed_ms();
}

void compare(int threads) {
  constexpr int kScalarSources = 64;
  constexpr int kDirectSources = 2048;
  const StandardScene& scene = kStandardScenes.front();
  const Sum sum{scene.sum().grid, scene.sum().wavelength, std::nullopt};
  const auto texels = static_cast<double>(sum.grid.texels());
  ThreadPool pool(threads);
  const double scalar = kScalarSources * texels / scalar_ms(scene.sources(kScalarSources), sum, pool);
  const std::unique_ptr<Backend> backend = open_cpu(threads);
  const std::vector<Source> sources = scene.sources(kDirectSources);
  const double direct = kDirectSources * texels /
                        Benchmark(backend->engine(), backend->sums(), {sources.data(), sources.size()}, sum)
                            .measure({Engine::kDirect})
                            .median_ms;
  fmt::print("{} threads, {}: scalar double {:.2e}, direct {:.2e} source-texels/s, {:.0f} times as many\n", pool.size(),
             backend->description().instructions, 1e3 * scalar, 1e3 * direct, direct / scalar);
}

}  // namespace
}  // namespace holosum

int main(int argc, char** argv) try {
  holosum::compare(argc > 1 ? std::stoi(argv[1]) : 0);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
