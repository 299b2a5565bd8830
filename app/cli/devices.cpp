#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "core/backends/open.hpp"
#include "core/base/error.hpp"
#include "core/engine/standard_scenes.hpp"

namespace holosum::cli {
namespace {

/// Achieved occupancy has to be measured, so this runs each kernel once, on enough work to fill the card.
void exercise(Backend& backend) {
  const auto run = [&](std::string_view name, int64_t count, Engine engine) {
    const StandardScene& scene = *std::ranges::find(kStandardScenes, name, &StandardScene::name);
    Buffer<Source> sources(backend.memory());
    sources.assign(scene.sources(count));
    Buffer<Complex> field(backend.memory(), scene.sum().grid.texels());
    backend.sums().evaluate(sources.span(), scene.sum(), field.span(), {.engine = engine, .launch_budget = 8e-3});
  };
  run("hd", 100'000, Engine::kEnvelope);
  run("shallow", 100'000, Engine::kEnvelope);
  run("hd", 10'000, Engine::kDirect);
}

std::string format_gpu(const DeviceDescription& device, const GpuDescription& gpu,
                       const std::vector<KernelReport>& kernels) {
  std::string text =
      fmt::format("{}  {}: sm_{}, {} multiprocessors, {:.1f} GB, watchdog {}\n", device.id, device.name, gpu.capability,
                  gpu.multiprocessors, static_cast<double>(gpu.memory_bytes) / 1e9, gpu.watchdog ? "on" : "off");
  constexpr std::string_view kRow = "  {:<15}{:>6}{:>8}{:>11}{:>14}{:>13}{:>10}  {}\n";
  text +=
      fmt::format(kRow, "kernel", "block", "grid", "registers", "shared bytes", "theoretical", "achieved", "limiter");
  const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  for (const KernelReport& kernel : kernels) {
    text += fmt::format(kRow, kernel.name, kernel.block[0], kernel.grid[0], kernel.registers, kernel.shared_bytes,
                        percent(kernel.theoretical_occupancy),
                        kernel.achieved_occupancy ? percent(*kernel.achieved_occupancy) : "-", kernel.limiter);
  }
  return text;
}

}  // namespace

void run_devices(const Arguments& arguments) {
  Json json{{"devices", Json::array()}};
  std::string text;
  int count = 0;
  try {
    count = count_gpus();
  } catch (const DeviceError& error) {
    json["why_no_gpu"] = error.what();
    text += fmt::format("No GPU: {}.\n", error.what());
  }
  for (int index = 0; index < count; ++index) {
    try {
      const std::unique_ptr<Backend> backend = open_gpu(index);
      exercise(*backend);
      const DeviceDescription& device = backend->description();
      const std::vector<KernelReport> kernels = backend->kernels();
      Json entry = as_json(device);
      for (const KernelReport& kernel : kernels) entry["kernels"].push_back(as_json(kernel));
      json["devices"].push_back(entry);
      text += format_gpu(device, device.gpu.value(), kernels);
    } catch (const DeviceError& error) {
      json["devices"].push_back({{"device", fmt::format("cuda:{}", index)}, {"unusable", error.what()}});
      text += fmt::format("cuda:{}  cannot be used: {}\n", index, error.what());
    }
  }
  const DeviceDescription cpu = open_cpu()->description();
  json["devices"].push_back(as_json(cpu));
  text += fmt::format("cpu     {} threads, {}\n", cpu.threads, cpu.instructions);
  fmt::print("{}", arguments.json ? as_text(json) : text);
}

}  // namespace holosum::cli
