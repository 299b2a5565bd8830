// optics_benchmark [WIDTH HEIGHT [cpu]]: the median time of each stage after the sum, for one colour at 3.74 um.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>

#include "core/backends/open.hpp"
#include "core/base/random.hpp"
#include "core/base/stopwatch.hpp"
#include "core/optics/reconstructor.hpp"

namespace holosum {
namespace {

void report(Backend& backend, std::string_view name, const std::function<void()>& stage) {
  std::vector<double> times(backend.description().gpu ? 16 : 4);
  for (double& time : times) {
    const Stopwatch watch;
    stage();
    backend.memory().finish();
    time = watch.elapsed_ms();
  }
  const double first = times[0];
  std::sort(times.begin() + 1, times.end());
  fmt::print("{:<36}{:>10.3f} ms   first {:>9.3f} ms\n", name, times[times.size() / 2], first);
}

std::vector<Complex> speckle(int64_t texels) {
  std::vector<Complex> field(texels);
  for (int64_t i = 0; i < texels; ++i) {
    field[i] = phasor(random_unit(1, i)) * std::sqrt(-std::log(1 - random_unit(2, i)));
  }
  return field;
}

void time_encodings(Backend& backend, Settings settings, const Grid& grid, DeviceSpan<const Complex> field,
                    DeviceFrame& frame) {
  const auto time_one = [&](std::string_view name, Encoding encoding) {
    settings.encoding.encoding = encoding;
    const Modulation modulation = plan_modulation(settings, grid);
    const Calibration calibration = load_calibration(settings);
    frame.reshape(frame_shape(modulation, calibration));
    report(backend, name, [&] {
      const double rms = backend.encoder().measure(field, encoding).rms;
      backend.encoder().encode(field, rms, modulation, calibration, 0, frame);
    });
  };
  time_one("binary-amplitude frame", Encoding::kBinaryAmplitude);
  time_one("off-axis-amplitude frame", Encoding::kOffAxisAmplitude);
  time_one("double-phase frame", Encoding::kDoublePhase);
  time_one("phase frame", Encoding::kPhase);
  settings.encoding.lens = 2;
  time_one("phase frame with a lens", Encoding::kPhase);
}

void time_stages(Backend& backend, const Grid& grid) {
  Buffer<Complex> field(backend.memory());
  field.assign(speckle(grid.texels()));
  DeviceFrame frame(backend.memory());
  const Settings settings{.bench = {.ideal = true}};
  time_encodings(backend, settings, grid, field.span(), frame);

  const Modulation modulation = plan_modulation(settings, grid);
  const Setup setup = Setup::load(settings, modulation);
  Reconstructor reconstructor(backend.optics());
  const auto time_views = [&](std::string_view name, const Views& views) {
    report(backend, name, [&] {
      reconstructor.start(modulation, views);
      reconstructor.add_frame(frame, setup);
    });
  };
  time_views("reconstruction at 225 mm", {{-0.225}});
  time_views("reconstruction at 20 mm", {{-0.02}});
  time_views("focal stack of 4", {{-0.2, -0.21, -0.22, -0.23}});
  time_views("eye view", {{-0.225}, 1, Pupil{4e-3, {1e-3, 0, 0.05}}});
  const Buffer<Complex> gradient(backend.memory(), grid.texels());
  report(backend, "gradient at 20 mm", [&] {
    reconstructor.pull_back(modulation, {{-0.02}}, field.span(), reconstructor.intensity(), gradient.span());
  });

  const Buffer<Rgba> picture(backend.memory(), grid.texels());
  const auto time_picture = [&](std::string_view name, FieldPicture kind) {
    report(backend, name, [&] { backend.painter().paint_field(field.span(), grid, kind, 1, picture.span()); });
  };
  report(backend, "reconstruction's picture",
         [&] { reconstructor.paint(0, reconstructor.exposure(), picture.span()); });
  report(backend, "frame's picture", [&] { backend.painter().paint_frame(frame, {}, picture.span()); });
  time_picture("phase picture", FieldPicture::kPhase);
  time_picture("spectrum picture", FieldPicture::kSpectrum);
}

}  // namespace
}  // namespace holosum

int main(int count, char** arguments) try {
  holosum::Grid grid{3840, 2160, 3.74e-6, 3.74e-6};
  if (count > 2) {
    grid.width = std::stoll(arguments[1]);
    grid.height = std::stoll(arguments[2]);
  }
  const auto backend = count > 3 ? holosum::open_cpu() : holosum::open_backend({}).backend;
  fmt::print("{}x{} on {}\n", grid.width, grid.height, backend->description().name);
  holosum::time_stages(*backend, grid);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
