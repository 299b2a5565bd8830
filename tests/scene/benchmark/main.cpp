// Times the way from a cloud to its sources, and on to their fields:  scene_benchmark cpu|cuda [POINTS ...]
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <string>

#include "core/backends/open.hpp"
#include "core/base/stopwatch.hpp"
#include "core/pipeline/pipeline.hpp"
#include "tests/scene/shapes.hpp"

namespace holosum::test {
namespace {

double median_ms(Backend& backend, int runs, const std::function<void()>& work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const Stopwatch watch;
    work();
    backend.memory().finish();
    times.push_back(watch.elapsed_ms());
  }
  std::ranges::sort(times);
  return times[runs / 2];
}

void measure(Backend& backend, const char* name, Cloud cloud, int64_t points) {
  cloud.colours.assign(cloud.size(), {0.9F, 0.6F, 0.3F});
  Settings settings{
      .scene = {.samples = points, .hide = false, .views = 1},
      .hologram = {.size = {3840, 2160}, .pitch = {3.74e-6, 3.74e-6}, .wavelengths = {638e-9, 520e-9, 450e-9}}};
  Pipeline pipeline(backend, settings);
  pipeline.set_scene(std::make_shared<const Scene>(std::move(cloud)));
  const auto turn = [&] {
    settings.scene.rotate[1] += 0.1;
    pipeline.set_settings(settings);
    pipeline.placement();
  };
  const double upload = median_ms(backend, 1, turn), bare = median_ms(backend, 5, turn);
  settings.scene.hide = true;
  const double neighbours = median_ms(backend, 1, turn), hidden = median_ms(backend, 5, turn);
  const double emit = median_ms(backend, 5, [&] {
    for (int channel = 0; channel < 3; ++channel) pipeline.sources(channel);
  });
  const double preview = median_ms(backend, 5, [&] { pipeline.preview(100'000); });
  fmt::print("{:8}{:>10}{:10.2f}{:12.2f}{:10.3f}{:12.3f}{:12.3f}{:10.3f}", name, points, upload, neighbours, bare,
             hidden, emit, preview);

  settings.hologram.wavelengths = {520e-9};
  for (const int views : {1, 9}) {
    settings.scene.views = views;
    fmt::print("{:10.2f}", median_ms(backend, 5, [&] { turn(), pipeline.sources(0); }));
    fmt::print("{:8.2f}", median_ms(backend, 5, [&] { turn(), pipeline.field(); }));
  }
  fmt::print("{:8.2f}{:9.1e}{:8}\n", pipeline.sum(0).visibility.roughness.share, pipeline.verify(),
             backend.memory().bytes_in_use() / 1'000'000);
}

void run(const std::vector<std::string>& arguments) {
  const auto backend = !arguments.empty() && arguments[0] == "cuda" ? open_gpu(0) : open_cpu();
  std::vector<int64_t> counts;
  for (size_t i = 1; i < arguments.size(); ++i) counts.push_back(std::stoll(arguments[i]));
  if (counts.empty()) counts = {100'000, 1'000'000};

  fmt::print("{}, in ms\n{:8}{:>10}{:>10}{:>12}{:>10}{:>12}{:>12}{:>10}{:>10}{:>8}{:>10}{:>8}{:>8}{:>9}{:>8}\n",
             backend->description().name, "", "points", "upload", "neighbours", "turn", "with hiding", "3 channels",
             "preview", "1 view", "summed", "9 views", "summed", "veiled", "error", "MB");
  for (const int64_t points : counts) {
    measure(*backend, "volume", scattered(points, in_cube), points);
    measure(*backend, "surface", scattered(points, on_sphere), points);
    measure(*backend, "clump", scattered(points, in_clump), points);
    measure(*backend, "mesh", globe(128), points);
  }
}

}  // namespace
}  // namespace holosum::test

int main(int count, char** arguments) try {
  holosum::test::run({arguments + 1, arguments + count});
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
