// Each plot fills what is left of its region.
#pragma once

#include "app/viewer/model/results.hpp"

namespace holosum::viewer::ui {

/// Theoretical occupancy against block size, with the kernel's own point and what limits it.
void plot_occupancy_by_block_size(const KernelReport& kernel);

/// Theoretical and achieved, over the seconds up to the latest sample.
void plot_occupancy_over_time(const std::deque<OccupancySample>& samples);

/// The launches end to end, each as tall as it was long, against the budget.
void plot_launches(const Performance& performance, double budget_ms);

}  // namespace holosum::viewer::ui
