#include <fmt/format.h>

#include <cmath>

#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "core/base/error.hpp"
#include "core/io/read/load.hpp"

namespace holosum::cli {
namespace {

void verify(Pipeline& pipeline, int64_t number, Batch& batch) {
  const double error = pipeline.verify(number), tolerance = pipeline.settings().engine.tolerance;
  batch.console().erase_bar();
  fmt::print("error {:.2e}\n", error);
  std::fflush(stdout);
  if (std::isnan(error) || error > tolerance) {
    throw std::runtime_error(fmt::format("the error is over the tolerance of {}; no file was changed", tolerance));
  }
  batch.report().error = std::max(error, batch.report().error.value_or(0));
}

std::string summary(const Report& report, const DeviceDescription& device) {
  return fmt::format(
      "Summed in {} by the {} engine on {}.", describe_quantity(report.total.evaluate_ms / 1000, Quantity::kTime),
      engine_name(report.total.engine), device.gpu ? fmt::format("{} ({})", device.id, device.name) : "the CPU");
}

void render_pattern(const Arguments& arguments, const Settings& settings) {
  if (arguments.verify) throw InputError("--verify: a test pattern has no sum to verify");
  Batch batch(arguments, settings, {});
  batch.open_pipeline(settings);
  batch.write();
}

void render_scene(const Arguments& arguments, Settings settings, bool wavelengths_given) {
  if (settings.file.scene.empty()) {
    throw InputError(arguments.file.empty() ? "render needs a FILE, or a --pattern"
                                            : arguments.file.string() + " names neither a scene nor a pattern");
  }
  Batch batch(arguments, settings, {});
  Report& report = batch.report();
  const Stopwatch loading;
  const auto scene =
      std::make_shared<const Scene>(load_cloud(settings.file, batch.stop()), settings.file.scene.string());
  report.load_ms = loading.elapsed_ms();
  if (!wavelengths_given && !scene->wavelengths().empty()) settings.hologram.wavelengths = scene->wavelengths();

  Pipeline& pipeline = batch.open_pipeline(settings);
  pipeline.set_scene(scene);
  report.placement = pipeline.placement();
  batch.say_notes();
  batch.console().say(describe(*report.placement));
  batch.write([&](int64_t number) {
    for (const Evaluation& evaluation : pipeline.evaluations()) report.add(evaluation);
    if (number + 1 == settings.hologram.frames) batch.console().say(summary(report, pipeline.backend().description()));
    if (arguments.verify) verify(pipeline, number, batch);
  });
}

}  // namespace

void run_render(const Arguments& arguments) {
  // Starting from no wavelength shows whether the user gave one. If not, a list of sources may bring its own.
  Settings settings = resolve_settings(arguments, {.hologram = {.wavelengths = {}}});
  const bool wavelengths_given = !settings.hologram.wavelengths.empty();
  if (!wavelengths_given) settings.hologram.wavelengths = HologramSettings{}.wavelengths;
  settings.recorded = {};
  if (settings.encoding.pattern == Pattern::kNone) {
    render_scene(arguments, settings, wavelengths_given);
  } else {
    render_pattern(arguments, settings);
  }
}

}  // namespace holosum::cli
