#include "app/viewer/model/playhead.hpp"

#include <algorithm>
#include <cmath>

namespace holosum::viewer {
namespace {

using Seconds = std::chrono::duration<double>;

/// The last frame stays for this many, so that a refresh is sure to find it.
constexpr int kLastTurns = 2;

Playhead::Clock::duration lasting(double seconds) {
  return std::chrono::ceil<Playhead::Clock::duration>(Seconds(seconds));
}

}  // namespace

Playhead::State Playhead::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Playhead::change(const std::function<void(State&)>& edit) {
  const std::scoped_lock lock(mutex_);
  const int64_t run = state_.run;
  edit(state_);
  state_.run = run + 1;
  origin_.reset();
  last_shown_.reset();
  waiting_.clear();
}

int64_t Playhead::turn_after(double seconds) const {
  constexpr double kRounding = 1e-6;
  return first_turn_ + static_cast<int64_t>(std::floor(seconds * state_.rate + kRounding));
}

std::optional<Playhead::Time> Playhead::next_cue() const {
  const std::scoped_lock lock(mutex_);
  if (!state_.playing || state_.frames == 0) return std::nullopt;
  if (!origin_) return Time();
  return *origin_ + lasting(static_cast<double>(cued_ + (is_at_end() ? kLastTurns : 0) - first_turn_) / state_.rate);
}

std::optional<Playhead::Cue> Playhead::cue(Time now) {
  // A film's skipped frames must still be decoded, so without a limit each frame could be later than the last.
  constexpr int64_t kMostSkipped = 7;
  const std::scoped_lock lock(mutex_);
  if (origin_ && is_at_end()) state_.playing = false;
  if (!state_.playing || state_.frames == 0) return std::nullopt;
  if (origin_) {
    const int64_t due = turn_after(Seconds(now - *origin_).count());
    cued_ = std::clamp(due + 1, cued_ + 1, cued_ + 1 + (state_.skips ? kMostSkipped : 0));
    if (!state_.loops) cued_ = std::min(cued_, state_.frames - 1);
    if (cued_ <= due) {
      origin_ = now;
      first_turn_ = cued_ - 1;
    }
  } else {
    cued_ = state_.frame.value_or(0);
  }
  state_.frame = cued_ % state_.frames;
  return Cue{*state_.frame, 1e3 / state_.rate, cued_, state_.run};
}

void Playhead::finish(const Cue& cue, std::vector<SlmImage> images, Time now) {
  constexpr size_t kMostWaiting = 3;
  const std::scoped_lock lock(mutex_);
  if (cue.run != state_.run) return;
  if (!origin_) {
    origin_ = images.empty() ? now : now + lasting(1 / state_.rate);
    first_turn_ = cue.turn;
  }
  if (is_at_end() && turn_after(Seconds(now - *origin_).count()) >= cue.turn) {
    origin_ = now;
    first_turn_ = cue.turn;
  }
  if (images.empty()) return count(cue.turn);
  if (waiting_.size() == kMostWaiting) waiting_.pop_front();
  waiting_.push_back({cue.turn, std::move(images)});
}

// Time is counted in whole refreshes, and the origin is drawn toward one. So neither the thread's jitter nor a display
// whose clock differs a little from this machine's repeats or drops a frame.
std::vector<SlmImage> Playhead::refresh(Time now, double refresh_rate) {
  constexpr double kMostPull = 0.01;
  const std::scoped_lock lock(mutex_);
  if (!origin_) return {};
  const double elapsed = Seconds(now - *origin_).count() * refresh_rate, refreshes = std::round(elapsed);
  *origin_ += lasting(std::clamp(elapsed - refreshes, -kMostPull, kMostPull) / refresh_rate);
  std::optional<Made> latest;
  while (!waiting_.empty() && waiting_.front().turn <= turn_after(refreshes / refresh_rate)) {
    latest = std::move(waiting_.front());
    waiting_.pop_front();
    if (!state_.skips) break;
  }
  if (!latest) return {};
  count(latest->turn);
  return std::move(latest->images);
}

void Playhead::count(int64_t turn) {
  ++state_.shown;
  if (last_shown_) state_.dropped += turn - *last_shown_ - 1;
  last_shown_ = turn;
}

}  // namespace holosum::viewer
