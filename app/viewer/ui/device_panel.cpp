#include "app/viewer/ui/device_panel.hpp"

#include <fmt/format.h>

#include "app/viewer/ui/device_plots.hpp"

namespace holosum::viewer::ui {
namespace {

std::string duration(double ms) { return readable(ms / 1e3, Quantity::kTime); }
std::string bytes(size_t count) { return readable(static_cast<double>(count), Quantity::kBytes); }
std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string shape(const std::array<int, 3>& size) {
  if (size[0] == 0) return "none";
  if (size[2] > 1) return fmt::format("{}×{}×{}", size[0], size[1], size[2]);
  return size[1] > 1 ? fmt::format("{}×{}", size[0], size[1]) : std::to_string(size[0]);
}

void draw_controls(const Results& results, SettingFields& fields) {
  struct Control {
    const char* setting;
    const char* label;
    float width;
  };
  for (const auto& [setting, label, width] : {Control{"engine", "Engine", 5.4F},
                                              {"device", "Device", 5.2F},
                                              {"launch-budget", "Budget", 4},
                                              {"block-size", "Block", 3.6F}}) {
    if (setting == std::string_view("block-size") && !results.device.gpu) continue;
    text(label, colour::kDim);
    ImGui::SameLine();
    fields.draw(find_setting(setting), em(width));
    ImGui::SameLine(0, em(0.8F));
  }
  const auto& gpu = results.device.gpu;
  std::string about = results.device.name;
  if (gpu) about += fmt::format("  ·  watchdog {}", gpu->watchdog ? "on" : "off");
  const SmallText small;
  align_right(width_of(about));
  text(about, colour::kDim);
  tooltip(
      gpu ? fmt::format("sm_{}, {} multiprocessors, {}. A watchdog resets the driver if one launch runs for seconds.",
                        gpu->capability, gpu->multiprocessors, bytes(gpu->memory_bytes))
          : results.why_not_gpu);
}

void draw_kernel(const KernelUse& kernel) {
  fact(fmt::format("{} launches", kernel.launches), duration(kernel.total_ms),
       "Their time in all. The longest took " + duration(kernel.longest_ms) + ".");
  if (!has_occupancy(kernel))
    return wrapped("This call runs several kernels, whose occupancy is not known.", colour::kDim);
  fact("Block, grid", shape(kernel.block) + ", " + shape(kernel.grid),
       "Threads per block and blocks, in its longest launch.");
  fact("Registers, shared", fmt::format("{}, {}", kernel.registers, bytes(kernel.shared_bytes)),
       "Registers per thread, and shared memory per block.");
  fact("Theoretical", percent(kernel.theoretical_occupancy), "The share of a multiprocessor's warps that fit on it.",
       colour::kSecond);
  fact("Limited by", kernel.limiter, "What runs out first.", colour::kWarning);
  fact("Achieved", kernel.achieved_occupancy ? percent(*kernel.achieved_occupancy) : "not measured",
       "The share that was really resident, from the warps' own clocks.", colour::kAccent);
}

void draw_cpu(const Results& results) {
  fact("Threads", std::to_string(results.device.threads));
  fact("Instructions", results.device.instructions, "The SIMD set that the sum uses on this processor.");
  const std::string& why = results.lost_gpu.empty() ? results.why_not_gpu : results.lost_gpu;
  if (!why.empty()) wrapped("Not on a GPU: " + why, colour::kDim);
}

void draw_stages(const Workbench& workbench) {
  const Performance& performance = workbench.results().performance;
  const StageTimes& times = performance.times;
  const char* sum = !performance.engine                     ? "Sum"
                    : performance.engine == Engine::kDirect ? "Sum, direct"
                                                            : "Sum, envelope";
  const bool optimised = workbench.results().score || (workbench.results().has_spots && times.optimise_ms > 0);
  const double frame_ms = optimised ? times.optimise_ms : times.encode_ms;
  const std::array<std::pair<const char*, double>, 5> stages{{{"Read", times.load_ms},
                                                              {"Prepare", times.prepare_ms},
                                                              {sum, times.sum_ms},
                                                              {optimised ? "Optimise" : "Encode", frame_ms},
                                                              {"Reconstruct", times.reconstruct_ms}}};
  // Reading is done once, so it does not set the scale of those that a drag repeats.
  const double longest = std::max({times.prepare_ms, times.sum_ms, frame_ms, times.reconstruct_ms, 1e-6});
  for (const auto& [name, ms] : stages) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const auto share = static_cast<float>(name == stages.front().first ? 0 : ms / longest);
    const ImVec2 bar(share * ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight());
    if (bar.x >= 1)
      ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + bar, colour::faded(colour::kSecond, 0.2F), em(0.12F));
    fact(name, duration(ms), "How long this stage took when it last ran, over all channels.");
  }
  fact("Throughput", fmt::format("{:.1e} terms/s", performance.source_texels_per_second),
       "Source-texels a second: the terms of the sum, over the time that it took.");
  fact("Memory", bytes(performance.bytes_in_use),
       "In use on the device. The peak was " + bytes(performance.peak_bytes) + ".");
}

void draw_launches(const Workbench& workbench) {
  const Performance& performance = workbench.results().performance;
  fact(fmt::format("{} launches, ms", performance.launches.launches), "≤ " + duration(performance.launches.longest_ms),
       "The launches for the latest hologram, end to end, and the longest. A bar for several is as tall as its "
       "longest.");
  plot_launches(performance, 1e3 * workbench.settings().engine.launch_budget);
}

}  // namespace

void DevicePanel::draw(const Workbench& workbench, SettingFields& fields, Rect box) {
  const Results& results = workbench.results();
  const bool on_gpu = results.device.gpu.has_value();
  const Panel panel(results.device.id.empty() ? "Device" : on_gpu ? "GPU" : "CPU", box);
  draw_controls(results, fields);
  if (results.device.id.empty()) return;

  const SmallText small;
  Rect rest = panel.body();
  rest.cut_bottom(em(0.3F));
  const float width = rest.size().x / (on_gpu ? 5 : 4);
  const auto column = [&](const char* id, float widths, const auto& draw) {
    const Pane region(id, rest.cut_left(widths * width), 0, {em(0.6F), em(0.1F)});
    draw();
  };
  if (on_gpu) {
    const KernelUse* kernel = nullptr;
    column("kernel", 1, [&] {
      kernel = choose_kernel(results.performance);
      if (kernel != nullptr) draw_kernel(*kernel);
    });
    column("by block size", 1, [&] {
      text("Occupancy by block size", colour::kDim);
      if (kernel != nullptr && has_occupancy(*kernel)) plot_occupancy_by_block_size(*kernel);
    });
    column("over time", 1, [&] {
      text("Occupancy over time", colour::kDim);
      tooltip(
          "The mean over the kernels, each weighted by its time. Achieved is shown where most of that was measured.");
      plot_occupancy_over_time(results.performance.occupancy);
    });
  } else {
    column("cpu", 1, [&] { draw_cpu(results); });
  }
  column("launches", on_gpu ? 1 : 2, [&] { draw_launches(workbench); });
  column("stages", 1, [&] { draw_stages(workbench); });
}

const KernelUse* DevicePanel::choose_kernel(const Performance& performance) {
  const std::vector<KernelUse>& kernels = performance.launches.kernels;
  auto chosen = std::ranges::find(kernels, chosen_kernel_, &KernelUse::name);
  if (chosen == kernels.end()) chosen = std::ranges::find_if(kernels, has_occupancy);
  if (chosen == kernels.end()) return nullptr;
  const KernelUse* kernel = &*chosen;

  if (dropdown("kernel", kernel->name, ImGui::GetContentRegionAvail().x)) {
    if (option("Whichever is busiest", chosen_kernel_.empty())) chosen_kernel_.clear();
    for (const KernelUse& each : kernels) {
      const std::string share = percent(each.total_ms / performance.launches.total_ms);
      if (option(each.name + ", " + share, each.name == chosen_kernel_)) chosen_kernel_ = each.name;
    }
    ImGui::EndCombo();
  }
  return kernel;
}

}  // namespace holosum::viewer::ui
