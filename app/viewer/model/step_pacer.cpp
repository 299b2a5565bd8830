#include "app/viewer/model/step_pacer.hpp"

#include <algorithm>
#include <cmath>

namespace holosum::viewer {
namespace {

/// The optimiser's start and its last look cost about this many steps. An error here fades as frames are measured.
constexpr int kFixedSteps = 2;

}  // namespace

std::optional<int> StepPacer::steps_within(double frame_ms, int most) const {
  constexpr double kUsedShare = 0.9, kWorthATrialMs = 150;
  if (costs_.empty()) return plain_ms_ && *plain_ms_ < kWorthATrialMs ? std::optional(1) : std::nullopt;
  // Whatever disturbs a frame makes it slower, so the least times are the true ones.
  const double step_ms = std::ranges::min(costs_, {}, &Cost::step_ms).step_ms;
  const double other_ms = std::ranges::min(costs_, {}, &Cost::other_ms).other_ms;
  // A frame that would be late without any steps may take half as long again.
  const double spare_ms = other_ms > frame_ms ? other_ms / 2 : kUsedShare * frame_ms - other_ms;
  const double steps = std::floor(spare_ms / step_ms) - kFixedSteps;
  if (steps >= 1) return static_cast<int>(std::min<double>(steps, most));
  // The first time includes the optimiser's start-up.
  return costs_.size() == 1 && step_ms < kWorthATrialMs ? std::optional(1) : std::nullopt;
}

void StepPacer::record(int steps, double optimise_ms, double other_ms) {
  constexpr size_t kRemembered = 4;
  if (costs_.size() == kRemembered) costs_.pop_front();
  costs_.push_back({optimise_ms / (steps + kFixedSteps), other_ms});
}

}  // namespace holosum::viewer
