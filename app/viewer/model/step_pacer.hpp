#pragma once

#include <cstdint>
#include <deque>
#include <optional>

namespace holosum::viewer {

/// Finds how many of the optimiser's steps fit in a frame's time, from how long the latest frames took.
class StepPacer {
 public:
  /// At most `most`. None where not even one fits, and a plain frame is quicker.
  [[nodiscard]] std::optional<int> steps_within(double frame_ms, int most) const;

  /// `other_ms` went to all but the optimiser.
  void record(int steps, double optimise_ms, double other_ms, bool in_motion);
  void record_plain(double ms);

 private:
  struct Cost {
    double step_ms, other_ms;
  };

  std::deque<Cost> costs_;
  std::deque<double> plain_ms_;
  int64_t in_motion_ = 0;  ///< How many such frames have been measured.
};

}  // namespace holosum::viewer
