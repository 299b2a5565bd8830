#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/json.hpp"
#include "app/cli/report.hpp"
#include "core/backends/open.hpp"
#include "core/base/error.hpp"
#include "core/engine/standard_scenes.hpp"
#include "core/io/read/load.hpp"
#include "core/settings/validate.hpp"
#include "core/solve/benchmark.hpp"

namespace holosum::cli {
namespace {

constexpr double kLongestMs = 10'000;  // For one run of a standard scene that was not asked for by name.

std::unique_ptr<Backend> open_device(const Settings& settings, Console& console) {
  OpenedBackend opened = open_backend(settings.device);
  if (!opened.why_not_gpu.empty()) console.say(fmt::format("Using the CPU: {}", opened.why_not_gpu));
  return std::move(opened.backend);
}

void bench_file(const Arguments& arguments, Resolved resolved, Console& console) {
  const Settings& settings = resolved.settings;
  const auto scene = std::make_shared<const Scene>(load_cloud(settings.file), settings.file.scene.string());
  resolved.use_wavelengths_of(*scene);
  const std::unique_ptr<Backend> backend = open_device(settings, console);
  Pipeline pipeline(*backend, settings);
  pipeline.set_scene(scene);
  pipeline.require_memory({.field = field_bytes(settings) / settings.hologram.wavelengths.size()});
  console.say(describe(pipeline.placement()));
  Measurement total;
  RunReport report;
  for (int channel = 0; channel < std::ssize(settings.hologram.wavelengths); ++channel) {
    const Measurement measured =
        Benchmark(backend->engine(), backend->sums(), pipeline.sources(channel), pipeline.sum(channel))
            .measure(settings.engine);
    total = {total.median_ms + measured.median_ms, std::max(total.error, measured.error), measured.sources};
    report.add(measured.evaluation);
  }
  if (report.total.near_sources > 0) {
    console.say(fmt::format("{} near sources are in neither the time nor the error.", report.total.near_sources));
  }
  const DeviceDescription& device = backend->description();
  const std::string engine = engine_name(report.total.engine);
  if (!arguments.json) {
    fmt::print("{:.3f} ms, error {:.1e}, by the {} engine on {} ({})\n", total.median_ms, total.error, engine,
               device.id, device.name);
    return;
  }
  fmt::print("{}", as_text({{"median_ms", total.median_ms},
                            {"error", total.error},
                            {"engine", engine},
                            {"device", device.id},
                            {"device_name", device.name},
                            {"points", total.sources},
                            {"launches", report.launches.launches},
                            {"longest_launch_ms", report.launches.longest_ms},
                            {"source_texels_per_s", 1e3 * report.total.source_texels / total.median_ms}}));
}

std::vector<StandardScene> chosen_scenes(const std::vector<std::string>& names) {
  if (names.empty()) return {kStandardScenes.begin(), kStandardScenes.end()};
  std::vector<StandardScene> scenes;
  for (const std::string& name : names) {
    const auto* const found = std::ranges::find(kStandardScenes, name, &StandardScene::name);
    if (found == kStandardScenes.end()) {
      throw InputError(fmt::format("--scene: there is no '{}'; the standard scenes are {}", name,
                                   fmt::join(kStandardScenes | std::views::transform(&StandardScene::name), ", ")));
    }
    scenes.push_back(*found);
  }
  return scenes;
}

/// Whether a first run is on course to end in time.
bool quick_enough(Backend& backend, DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options) {
  Buffer<Complex> field(backend.memory(), sum.grid.texels());
  std::stop_source stop;
  const Monitor monitor{stop.get_token(), [&](const Launch& launch, double done) {
                          const double ms = launch.start_ms + launch.duration_ms;
                          if (ms > kLongestMs * std::max(done, 0.2)) stop.request_stop();
                        }};
  try {
    backend.sums().evaluate(sources, sum, field.span(), options, Start::kFromZero, monitor);
  } catch (const Cancelled&) {
    return false;
  }
  return true;
}

Json measure_scene(Backend& backend, const StandardScene& scene, const Settings& settings, bool named) {
  Sum sum = scene.sum();
  const BandLimitSetting& limit = settings.hologram.band_limit;
  if (limit.kind == BandLimitSetting::Kind::kNone) sum.band_limit.reset();
  if (limit.kind == BandLimitSetting::Kind::kGiven) sum.band_limit = limit.given;
  EngineOptions envelope = settings.engine;
  EngineOptions direct = settings.engine;
  envelope.engine = Engine::kEnvelope;
  direct.engine = Engine::kDirect;

  Json row{{"name", scene.name}, {"sources", scene.count}, {"size", {scene.width, scene.height}}};
  const auto record = [&](const char* engine, const Measurement& measured) {
    row[engine] = {{"median_ms", measured.median_ms}, {"error", measured.error}};
    if (measured.sources < scene.count) row[engine]["scaled_from_sources"] = measured.sources;
  };
  try {
    Buffer<Source> sources(backend.memory());
    sources.assign(scene.sources(scene.count));
    if (!named && !quick_enough(backend, sources.span(), sum, envelope)) {
      row["skipped"] =
          fmt::format("a run takes over {} s here; ask for it with --scene {}", kLongestMs / 1000, scene.name);
      return row;
    }
    Benchmark benchmark(backend.engine(), backend.sums(), sources.span(), sum);
    record("envelope", benchmark.measure(envelope));
    record("direct", benchmark.measure_scaled(direct));
    record("textbook", benchmark.measure_textbook());
  } catch (const OutOfDeviceMemory& error) {
    if (named) throw;
    row["skipped"] = error.what();
  }
  return row;
}

std::string format_row(const Json& row) {
  std::string line = fmt::format("{:<8}", row["name"].get<std::string>());
  if (row.contains("skipped")) return line + "  skipped: " + row["skipped"].get<std::string>();
  for (const char* const engine : {"envelope", "direct", "textbook"}) {
    const Json& measured = row[engine];
    line += fmt::format("{:>15.2f}{} {:>8.1e}", measured["median_ms"].get<double>(),
                        measured.contains("scaled_from_sources") ? '*' : ' ', measured["error"].get<double>());
  }
  return line;
}

void bench_scenes(const Arguments& arguments, const Settings& settings, Console& console) {
  const std::vector<StandardScene> scenes = chosen_scenes(arguments.scenes);
  const std::unique_ptr<Backend> backend = open_device(settings, console);
  const DeviceDescription& device = backend->description();
  Json all{{"device", device.id}, {"device_name", device.name}, {"scenes", Json::array()}};
  if (!arguments.json) {
    fmt::print("{0} ({1})\n{2:<8}{3:>15}  {6:>8}{4:>15}  {6:>8}{5:>15}  {6:>8}\n", device.id, device.name, "scene",
               "envelope ms", "direct ms", "textbook ms", "error");
  }
  for (const StandardScene& scene : scenes) {
    all["scenes"].push_back(measure_scene(*backend, scene, settings, !arguments.scenes.empty()));
    if (!arguments.json) fmt::print("{}\n", format_row(all["scenes"].back()));
    std::fflush(stdout);
  }
  fmt::print("{}", arguments.json ? as_text(all) : "* scaled from fewer sources\n");
}

}  // namespace

void run_bench(const Arguments& arguments) {
  if (!arguments.file.empty() && !arguments.scenes.empty()) throw InputError("bench takes a FILE or --scene, not both");
  const Resolved resolved = resolve_settings(arguments);
  validate(resolved.settings);
  Console console(arguments.quiet);
  arguments.file.empty() ? bench_scenes(arguments, resolved.settings, console)
                         : bench_file(arguments, resolved, console);
}

}  // namespace holosum::cli
