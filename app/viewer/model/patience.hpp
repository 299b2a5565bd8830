#pragma once

#include <algorithm>

namespace holosum::viewer {

/// How far a sum has come.
struct Progress {
  double elapsed_ms = 0, done = 0;

  [[nodiscard]] double remaining_ms() const { return elapsed_ms * (1 - done) / std::max(done, 1e-9); }
};

/// Whether to abandon a sum whose settings have changed. Always doing so would leave a drag with no hologram at all.
/// So a sum that is nearly done finishes, and the more time has gone into abandoned ones since the last hologram
/// (`wasted_ms`), the longer a wait is worth it, up to a point.
inline bool worth_restarting(const Progress& progress, double wasted_ms) {
  constexpr double kTooEarlyToTellMs = 40;  // Planning and the first, small launches say little about the rest.
  constexpr double kLeastPatienceMs = 200;
  constexpr double kMostPatienceMs = 2000;
  return progress.elapsed_ms > kTooEarlyToTellMs &&
         progress.remaining_ms() > std::clamp(wasted_ms, kLeastPatienceMs, kMostPatienceMs);
}

}  // namespace holosum::viewer
