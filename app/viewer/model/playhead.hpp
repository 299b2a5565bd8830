#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>

#include "app/viewer/model/results.hpp"

namespace holosum::viewer {

/// The clock of a time line. The window sets it, the worker asks it which frame to make, and the SLM's thread asks it
/// which to show. Each frame is made during the turn of the one before it.
class Playhead {
 public:
  using Clock = std::chrono::steady_clock;
  using Time = Clock::time_point;

  struct State {
    int64_t frames = 0;            ///< 0 until the length is known.
    std::optional<int64_t> frame;  ///< None until the time line is used.
    bool playing = false, loops = false;
    bool skips = true;  ///< To catch up. Otherwise a late frame delays the rest.
    double rate = 30;   ///< In frames a second.
    int64_t shown = 0, dropped = 0;
    int64_t run = 0;  ///< Counts the changes.
    bool operator==(const State&) const = default;
  };
  /// A frame to make.
  struct Cue {
    int64_t frame = 0;
    double frame_ms = 0;
    int64_t turn = 0, run = 0;  ///< Turns go on counting where a loop starts again.
  };

  [[nodiscard]] State state() const;
  /// The clock starts anew, once the next frame has been made.
  void change(const std::function<void(State&)>& edit);

  // For the worker.
  /// When to call cue(). None unless it is playing.
  [[nodiscard]] std::optional<Time> next_cue() const;
  /// None at the end, where it stops playing.
  std::optional<Cue> cue(Time now);
  /// A frame that has no images for the SLM counts as shown now.
  void finish(const Cue& cue, std::vector<SlmImage> images, Time now);

  /// For the SLM's thread, at each refresh of its display, which the clock falls in step with. Returns the images of
  /// the latest frame whose turn has come, or none if that has been taken already.
  std::vector<SlmImage> refresh(Time now, double refresh_rate);

 private:
  struct Made {
    int64_t turn;
    std::vector<SlmImage> images;
  };

  [[nodiscard]] bool is_at_end() const { return !state_.loops && cued_ + 1 >= state_.frames; }
  [[nodiscard]] int64_t turn_after(double seconds) const;
  void count(int64_t turn);

  mutable std::mutex mutex_;
  State state_;
  int64_t cued_ = 0;
  std::optional<Time> origin_;  ///< When the first turn began.
  int64_t first_turn_ = 0;
  std::optional<int64_t> last_shown_;
  std::deque<Made> waiting_;
};

}  // namespace holosum::viewer
