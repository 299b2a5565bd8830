// Looks for cliffs in the times of the sum, its adjoint and the solvers:  sweep_benchmark cpu|cuda [PART OF A NAME ...]
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

#include "core/backends/open.hpp"
#include "core/engine/standard_scenes.hpp"
#include "core/solve/benchmark.hpp"
#include "tests/engine/benchmark/solvers.hpp"

namespace holosum {
namespace {

struct Case {
  std::string name;
  StandardScene scene;
  double tolerance = 1e-3;
  std::optional<BandLimit> band_limit = BandLimit{};
  bool relief = false;  ///< A source on every texel, on rolling hills.

  [[nodiscard]] Sum sum() const { return {scene.sum().grid, scene.sum().wavelength, band_limit}; }

  [[nodiscard]] std::vector<Source> sources() const {
    const Grid grid = sum().grid;
    std::vector<Source> all = scene.sources(relief ? grid.texels() : scene.count);
    for (int64_t i = 0; relief && i < grid.texels(); ++i) {
      const int64_t column = i % grid.width, row = i / grid.width;
      const double hills = std::sin(9.0 * column / grid.width) * std::cos(7.0 * row / grid.height);
      all[i].x = grid.x(column);
      all[i].y = grid.y(row);
      all[i].z = -std::lerp(scene.nearest, scene.farthest, (1 + hills) / 2);
    }
    return all;
  }
};

/// The standard scenes and some hard ones, and then one quantity after another away from `hd` and `uhd`.
std::vector<Case> cases() {
  const StandardScene &hd = kStandardScenes[0], &uhd = kStandardScenes[1];
  std::vector<Case> all;
  all.reserve(100);
  for (const StandardScene& scene : kStandardScenes) all.push_back({fmt::format("scene/{}", scene.name), scene});
  all.push_back({"steep/0.25um", {"", 100'000, 8192, 8192, 0.25e-6, 1e-3, 2e-3}});
  all.push_back({"steep/0.5um", {"", 1'000'000, 8192, 8192, 0.5e-6, 5e-3, 8e-3}});
  for (StandardScene scene : {hd, uhd}) {
    for (const double centre : {3e-3, 10e-3, 30e-3}) {
      scene.nearest = centre - 3e-3;
      scene.farthest = centre + 3e-3;
      all.push_back({fmt::format("relief/{}/{:g}mm", scene.name, 1e3 * centre), scene, 1e-3, BandLimit{}, true});
    }
  }
  for (const double tolerance : {1e-1, 1e-2, 3e-3, 7e-4, 5e-4, 2e-4, 1e-4}) {
    for (const StandardScene& scene : {hd, uhd})
      all.push_back({fmt::format("tolerance/{}/{:.0e}", scene.name, tolerance), scene, tolerance});
  }
  for (const double nearest : {1e-3, 3e-3, 6e-3, 12e-3, 25e-3, 50e-3, 0.1, 0.4, 1.0, 5.0}) {
    all.push_back(
        {fmt::format("depth/{:g}mm", 1e3 * nearest), {"", 1'000'000, 3840, 2160, uhd.pitch, nearest, 1.25 * nearest}});
  }
  for (const double pitch : {0.2e-6, 0.3e-6, 0.5e-6, 1e-6, 2e-6, 4e-6, 8e-6, 20e-6})
    all.push_back({fmt::format("pitch/{:g}um", 1e6 * pitch), {"", 1'000'000, 3840, 2160, pitch, 10e-3, 15e-3}});
  for (const int64_t side : {16, 64, 256, 1024, 4096, 12000})
    all.push_back({fmt::format("size/{}", side), {"", 1'000'000, side, side, uhd.pitch, uhd.nearest, uhd.farthest}});
  for (const int64_t count : {1, 30, 1000, 30'000})
    all.push_back({fmt::format("count/{}", count), {"", count, 3840, 2160, uhd.pitch, uhd.nearest, uhd.farthest}});
  for (const double share : {0.5, 0.25, 0.1})
    all.push_back({fmt::format("band/{:g}", share), uhd, 1e-3, BandLimit{share, share}});
  all.push_back({"band/none", uhd, 1e-3, std::nullopt});
  return all;
}

std::string by_kernel(const Evaluation& evaluation) {
  std::map<std::string, double> times;
  for (const Launch& launch : evaluation.launches) times[launch.kernel] += launch.duration_ms;
  std::string text = evaluation.checked ? " (checked)" : "";
  for (const auto& [kernel, ms] : times) text += fmt::format(" {} {:.3g}", kernel, ms);
  return text;
}

void measure(Backend& backend, const Case& one) {
  Buffer<Source> sources(backend.memory());
  sources.assign(one.sources());
  const Sum sum = one.sum();
  const EngineOptions options{.tolerance = one.tolerance};
  Operator& sums = backend.sums();
  const Measurement forward = Benchmark(backend.engine(), sums, sources.span(), sum).measure(options);

  Buffer<Complex> field(backend.memory(), sum.grid.texels()), values(backend.memory(), sources.size());
  sums.evaluate(sources.span(), sum, field.span(), options);
  sums.set_points(sources.span(), sum, options);
  double adjoint_ms = std::numeric_limits<double>::infinity();
  for (int run = 0; run < (forward.median_ms < 100 ? 3 : 1); ++run)
    adjoint_ms = std::min(adjoint_ms, sums.adjoint(field.span(), {values.span()}).evaluate_ms);
  const double adjoint_error = sums.verify_adjoint(field.span(), values.span()).error();
  const std::vector<int>& tiles = forward.evaluation.tile_sizes;
  fmt::print("{:<22}{:>9.2f}{:>6.2f}{:>9.2f}{:>6.2f}{:>6} {}\n", one.name, forward.median_ms,
             forward.error / one.tolerance, adjoint_ms, adjoint_error / one.tolerance,
             tiles.empty() ? 0 : tiles.front(), by_kernel(forward.evaluation));
  std::fflush(stdout);
}

void run(const std::vector<std::string>& arguments) {
  const auto backend = !arguments.empty() && arguments[0] == "cuda" ? open_gpu(0) : open_cpu();
  fmt::print("{}: times in ms, and errors over the tolerance\n{:<22}{:>9}{:>6}{:>9}{:>6}{:>6}  the sum's kernels\n",
             backend->description().name, "", "sum", "error", "adjoint", "error", "tile");
  const auto wanted = [&](const std::string& name) {
    const auto is_named = [&](const std::string& part) { return name.find(part) != std::string::npos; };
    return arguments.size() < 2 || std::any_of(arguments.begin() + 1, arguments.end(), is_named);
  };
  for (const Case& one : cases()) {
    if (wanted(one.name)) measure(*backend, one);
  }
  sweep_solvers(*backend, wanted);
}

}  // namespace
}  // namespace holosum

int main(int count, char** arguments) try {
  holosum::run({arguments + 1, arguments + count});
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
