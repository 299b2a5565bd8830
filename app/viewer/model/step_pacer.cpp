#include "app/viewer/model/step_pacer.hpp"

#include <algorithm>
#include <cmath>

namespace holosum::viewer {
namespace {

/// The optimiser's start and its last look cost about this many steps. An error here fades as frames are measured.
constexpr int kFixedSteps = 2;

template <class T>
void remember(std::deque<T>& latest, const T& time) {
  constexpr size_t kRemembered = 4;
  if (latest.size() == kRemembered) latest.pop_front();
  latest.push_back(time);
}

}  // namespace

std::optional<int> StepPacer::steps_within(double frame_ms, int most) const {
  constexpr double kUsedShare = 0.9, kWorthATrialMs = 150;
  constexpr int kTrials = 2;
  if (costs_.empty()) return !plain_ms_.empty() && plain_ms_.back() < kWorthATrialMs ? std::optional(1) : std::nullopt;
  // Whatever disturbs a frame makes it slower, so the least times are the true ones.
  const double step_ms = std::ranges::min(costs_, {}, &Cost::step_ms).step_ms;
  const double other_ms = std::ranges::min(costs_, {}, &Cost::other_ms).other_ms;
  const double plain_ms = plain_ms_.size() > 1 ? std::ranges::min(plain_ms_) : 0;  // The first has the start-up.
  // A frame that would be late without any steps may take half as long again.
  const bool is_late = std::max(other_ms, plain_ms) > frame_ms;
  const double spare_ms = is_late ? other_ms / 2 : kUsedShare * frame_ms - other_ms;
  const double steps = std::floor(spare_ms / step_ms) - kFixedSteps;
  if (steps >= 1) return static_cast<int>(std::min<double>(steps, most));
  const bool beats_plain = other_ms + (1 + kFixedSteps) * step_ms < plain_ms;
  // A frame at rest starts afresh, and may be the optimiser's first. Only a trial tells what one in motion takes.
  const bool is_trial = in_motion_ < kTrials && step_ms < kWorthATrialMs;
  return beats_plain || is_trial ? std::optional(1) : std::nullopt;
}

void StepPacer::record(int steps, double optimise_ms, double other_ms, bool in_motion) {
  in_motion_ += in_motion ? 1 : 0;
  remember(costs_, {optimise_ms / (steps + kFixedSteps), other_ms});
}

void StepPacer::record_plain(double ms) { remember(plain_ms_, ms); }

}  // namespace holosum::viewer
