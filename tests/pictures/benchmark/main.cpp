// Times the way from a scene on the device to its optimised frames, once warm:  pictures_benchmark SETTINGS.toml...
#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "core/backends/open.hpp"
#include "core/base/stopwatch.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/pipeline/imager.hpp"

namespace holosum::test {
namespace {

void measure(const char* file) {
  Settings settings = read_settings_file(file);
  const auto backend = open_backend(settings.device).backend;
  Stages stages(*backend, settings);
  stages.frames.frame();
  std::array<double, 3> times{};
  for (double& time : times) {
    ++settings.scene.seed;
    const Stopwatch watch;
    stages.pipeline.set_settings(settings);
    stages.frames.frame();
    time = watch.elapsed_ms();
  }
  std::ranges::sort(times);
  fmt::print("{}: {:.1f} ms, {:.1f} dB, {} MB on {}\n", file, times[1], overall(stages.frames.figures().pictures).psnr,
             backend->memory().peak_bytes() / 1'000'000, backend->description().name);
}

}  // namespace
}  // namespace holosum::test

int main(int count, char** arguments) try {
  std::for_each(arguments + 1, arguments + count, holosum::test::measure);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
