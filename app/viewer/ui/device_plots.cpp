#include "app/viewer/ui/device_plots.hpp"

#include <implot.h>

#include <algorithm>

#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {
namespace {

using colour::floats;

bool begin_plot(const char* id, ImPlotFlags flags = ImPlotFlags_NoLegend) {
  return ImPlot::BeginPlot(id, {-1, -1}, flags | ImPlotFlags_NoTitle | ImPlotFlags_NoInputs | ImPlotFlags_NoMouseText);
}

void set_up_percent_axis() {
  ImPlot::SetupAxisLimits(ImAxis_Y1, 0, 108, ImPlotCond_Always);
  ImPlot::SetupAxisFormat(ImAxis_Y1, "%g%%");
  ImPlot::SetupAxisTicks(ImAxis_Y1, 0, 100, 3);
}

void plot_curve(const char* name, const std::vector<double>& x, const std::vector<double>& y, ImU32 ink, bool dots) {
  ImPlot::SetNextLineStyle(floats(ink));
  if (dots) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.1F), floats(ink));
  ImPlot::PlotLine(name, x.data(), y.data(), static_cast<int>(x.size()));
}

}  // namespace

void plot_occupancy_by_block_size(const KernelReport& kernel) {
  std::vector<double> sizes;
  std::vector<double> percents;
  for (const OccupancyPoint& point : kernel.by_block_size) {
    sizes.push_back(point.block_size);
    percents.push_back(100 * point.occupancy);
  }
  const double block = kernel.block[0] * kernel.block[1] * kernel.block[2];
  const double percent = 100 * kernel.theoretical_occupancy;
  const double widest = std::max({256.0, block, sizes.empty() ? 0 : sizes.back()});

  if (!begin_plot("by block size")) return;
  ImPlot::SetupAxisLimits(ImAxis_X1, 0, 1.1 * widest, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(ImAxis_X1, 0, widest, 3);
  set_up_percent_axis();
  plot_curve("theoretical", sizes, percents, colour::kSecond, false);
  ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.25F), floats(colour::kWarning), 0);
  ImPlot::PlotScatter("current", &block, &percent, 1);
  ImPlot::Annotation(block, percent, floats(colour::kWarning), {em(0.4F), percent > 60 ? em(0.7F) : -em(0.7F)}, true,
                     "%s", kernel.limiter.c_str());
  ImPlot::EndPlot();
}

void plot_occupancy_over_time(const std::deque<OccupancySample>& samples) {
  constexpr double kSeconds = 8;
  std::vector<double> seconds;
  std::vector<double> theoretical;
  std::vector<double> achieved;
  for (const OccupancySample& sample : samples) {
    seconds.push_back(sample.seconds - samples.back().seconds);
    theoretical.push_back(100 * sample.theoretical);
    achieved.push_back(100 * sample.achieved);
  }
  if (!begin_plot("over time", ImPlotFlags_None)) return;
  ImPlot::SetupAxisLimits(ImAxis_X1, -kSeconds - 0.6, 0.6, ImPlotCond_Always);
  ImPlot::SetupAxisFormat(ImAxis_X1, "%g s");
  ImPlot::SetupAxisTicks(ImAxis_X1, -kSeconds, 0, 3);
  set_up_percent_axis();
  const bool low = !samples.empty() && samples.back().theoretical < 0.6;
  ImPlot::SetupLegend(low ? ImPlotLocation_NorthWest : ImPlotLocation_SouthWest, ImPlotLegendFlags_NoButtons);
  plot_curve("theoretical", seconds, theoretical, colour::kSecond, samples.size() < 32);
  plot_curve("achieved", seconds, achieved, colour::kAccent, true);
  ImPlot::EndPlot();
}

void plot_launches(const Performance& performance, double budget_ms) {
  const double end = std::max(performance.launches.total_ms, 0.01);
  const double top = 1.3 * std::max(budget_ms, performance.launches.longest_ms);

  if (!begin_plot("launches")) return;
  ImPlot::SetupAxisLimits(ImAxis_X1, 0, 1.08 * end, ImPlotCond_Always);
  ImPlot::SetupAxisLimits(ImAxis_Y1, 0, top, ImPlotCond_Always);
  ImPlot::SetupAxisFormat(ImAxis_X1, end < 100 ? "%.3g" : "%.0f");
  ImPlot::SetupAxisTicks(ImAxis_X1, 0, end, 3);
  ImPlot::PushPlotClipRect();
  double start_ms = 0;
  for (const LaunchBar& bar : performance.bars) {
    const ImVec2 from = ImPlot::PlotToPixels(start_ms, bar.longest_ms);
    const ImVec2 to = ImPlot::PlotToPixels(start_ms += bar.total_ms, 0);
    ImPlot::GetPlotDrawList()->AddRectFilled({from.x, std::min(from.y, to.y - 1)},
                                             {std::max(to.x - 1, from.x + 1), to.y},
                                             bar.longest_ms > 2 * budget_ms ? colour::kError : colour::kAccent);
  }
  ImPlot::PopPlotClipRect();
  ImPlot::SetNextLineStyle(floats(colour::kWarning), em() / 16);
  ImPlot::PlotInfLines("budget", &budget_ms, 1, ImPlotInfLinesFlags_Horizontal);
  ImPlot::Annotation(end, budget_ms, floats(colour::kWarning), {}, true, "budget");
  ImPlot::EndPlot();
}

}  // namespace holosum::viewer::ui
