#include "tests/engine/benchmark/solvers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/random.hpp"
#include "core/base/stopwatch.hpp"
#include "core/pipeline/imager.hpp"

namespace holosum {
namespace {

using Size = std::array<int64_t, 2>;

struct Job {
  std::string name;
  Settings settings;
  std::function<Cloud()> cloud;
};

constexpr Size kUsualSize{1272, 1024};
/// Modulators' sizes, and some with large prime factors.
constexpr std::array kSizes{Size{512, 512}, Size{1021, 769}, kUsualSize, Size{2463, 1367}, Size{4094, 2464}};

Settings settings_of(const Size& size, double pitch, bool ideal) {
  Settings settings{.bench = {.ideal = ideal}};
  settings.hologram.size = {size[0], size[1]};
  settings.hologram.pitch = {pitch, pitch};
  return settings;
}

/// At random in a box about the focus, behind a 150 mm lens.
Job spots(const std::string& name, int count, double depth, const Size& size = kUsualSize, bool ideal = true) {
  Job job{"spots/" + name, settings_of(size, 12.5e-6, ideal), [=] {
            Cloud cloud{.metres_per_unit = 1};
            for (int i = 0; i < count; ++i) {
              const auto draw = [i](int stream) { return random_unit(stream, i) - 0.5; };
              cloud.positions.push_back({7e-3 * draw(0), 7e-3 * draw(1), depth * draw(2)});
            }
            return cloud;
          }};
  job.settings.hologram.wavelengths = {1064e-9};
  job.settings.hologram.fourier_lens = 0.15;
  return job;
}

/// Soft patches of light with fine stripes, on hills of this depth.
Job picture(const std::string& name, double distance, double depth, const Size& size = kUsualSize, bool ideal = true) {
  Job job{"picture/" + name, settings_of(size, 6.4e-6, ideal), [=] {
            Cloud cloud{.from_picture = true, .picture_size = {size[0], size[1]}};
            for (int64_t row = 0; row < size[1]; ++row) {
              for (int64_t column = 0; column < size[0]; ++column) {
                const double x = column - 0.5 * (size[0] - 1), y = 0.5 * (size[1] - 1) - row;
                const double hills = std::sin(9 * x / size[0]) * std::cos(7 * y / size[1]);
                const auto level = static_cast<float>(0.5 + 0.35 * hills + 0.1 * std::cos(0.3 * x + 0.1 * y));
                cloud.positions.push_back({x, y, depth > 0 ? 100 * hills : 0});
                cloud.colours.push_back({level, level, level});
              }
            }
            return cloud;
          }};
  job.settings.scene.distance = distance;
  if (depth > 0) job.settings.scene.depth_range = {distance - depth / 2, distance + depth / 2};
  return job;
}

std::vector<Job> jobs() {
  std::vector<Job> all;
  for (const int count : {3, 40, 170, 400, 2500, 30'000}) {
    for (const double depth : {0.0, 15e-3})
      all.push_back(spots(fmt::format("{}/{:g}mm", count, 1e3 * depth), count, depth));
  }
  for (const double depth : {1e-3, 5e-3, 30e-3, 50e-3})
    all.push_back(spots(fmt::format("2500/{:g}mm", 1e3 * depth), 2500, depth));
  for (const Size& size : kSizes) all.push_back(spots(fmt::format("{}x{}", size[0], size[1]), 700, 10e-3, size));
  all.push_back(spots("square-pixels", 700, 10e-3, kUsualSize, false));
  for (const Size& size : kSizes) all.push_back(picture(fmt::format("{}x{}", size[0], size[1]), 0.07, 6e-3, size));
  for (const double distance : {8e-3, 25e-3, 0.2, 0.6}) {
    for (const double depth : {0.0, 0.2 * distance})
      all.push_back(picture(fmt::format("{:g}mm/{:g}mm", 1e3 * distance, 1e3 * depth), distance, depth));
  }
  all.push_back(picture("square-pixels", 0.07, 6e-3, kUsualSize, false));
  return all;
}

/// The first frame loads the kernels, so the time is that of the next ones, which have other seeds.
void measure(Backend& backend, Job job) {
  Stages stages(backend, job.settings);
  stages.pipeline.set_scene(std::make_shared<const Scene>(job.cloud(), job.name));
  std::array<double, 4> times{};
  for (double& time : times) {
    ++job.settings.scene.seed;
    const Stopwatch watch;
    stages.pipeline.set_settings(job.settings);
    stages.frames.frame();
    backend.memory().finish();
    time = watch.elapsed_ms();
  }
  std::sort(times.begin() + 1, times.end());
  const FrameFigures& figures = stages.frames.figures();
  const std::optional<SpotScore> score = figures.spots.empty() ? std::nullopt : figures.spots.front();
  const auto [width, height] = job.settings.hologram.size;
  fmt::print("{:<22}{:>9.2f}{:>9.2f}{:>9.0f}  {}\n", job.name, times[2], 1e6 * times[2] / (width * height), times[0],
             score ? fmt::format("uniformity {:.4f}, efficiency {:.3f}", score->uniformity, score->efficiency)
                   : fmt::format("{:.1f} dB", overall(figures.pictures).psnr));
  std::fflush(stdout);
}

}  // namespace

void sweep_solvers(Backend& backend, const std::function<bool(const std::string&)>& wanted) {
  fmt::print("\n{:<22}{:>9}{:>9}{:>9}\n", "", "frame", "ns/texel", "first");
  for (const Job& job : jobs()) {
    if (wanted(job.name)) measure(backend, job);
  }
}

}  // namespace holosum
