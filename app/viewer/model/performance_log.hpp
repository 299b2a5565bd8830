// Keeps a Performance up to date as a sum runs.
#pragma once

#include "app/viewer/model/results.hpp"

namespace holosum::viewer {

void begin_evaluation(Performance& performance);

/// `launch` starts from the beginning of its own channel.
void record_launch(Performance& performance, Launch launch, double piece_start_ms);

/// Takes in the latest reports on some kernels, and adds a sample of the busiest one's occupancy.
void record_kernels(Performance& performance, const std::vector<KernelReport>& kernels, double seconds);

void record_evaluations(Performance& performance, const std::vector<Evaluation>& channels, double seconds);

/// The kernel that took most of the launches' time. Null if none of them is a reported one.
const KernelReport* busiest_kernel(const Performance& performance);

}  // namespace holosum::viewer
