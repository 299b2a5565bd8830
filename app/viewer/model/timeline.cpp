#include "app/viewer/model/timeline.hpp"

#include "core/base/error.hpp"

namespace holosum::viewer {

using State = Playhead::State;

void Timeline::follow(const Settings& settings, const std::filesystem::path& exported, int64_t reloads,
                      std::optional<int64_t> moves) {
  if (source_ && source_->file.scene != settings.file.scene) turntable_ = false;
  const Source source{settings.file, exported, settings.rearrange.target, reloads, is_pattern(settings), turntable_};
  const bool other_moves =
      reel_ && reel_->kind == Reel::Kind::kMoves && Changes(opened_with_, settings).reach(Stage::kCalibrate);
  if (std::exchange(source_, source) != source || other_moves) open(settings);

  if (std::exchange(starts_, false) && reel_) {
    playhead_->change([](State& state) {
      if (!state.frame || *state.frame + 1 == state.frames) state.frame = 0;
      state.playing = true;
      state.shown = state.dropped = 0;
    });
  }
  if (!reel_ || state().frames > 0) return;
  if (reel_->kind == Reel::Kind::kMoves) {
    if (moves == 0) pause();
    if (moves > 0) make_ready({.kind = reel_->kind, .frames = *moves, .rate = reel_->rate});
  } else if (!is_reading()) {
    // Numbered scenes need not be a sequence at all, so they are not read until the time line is used.
    if (reel_->kind == Reel::Kind::kFilm || state().frame) start_survey(settings);
  } else if (surveyed_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    reel_.reset();
    const State wanted = state();
    playhead_->change([](State& state) { state = {}; });
    Reel reel = surveyed_.get();
    playhead_->change([&](State& state) {
      state = wanted;
      state.frame = wanted.frame.value_or(0);
    });
    make_ready(std::move(reel));
    if (!reel_->damage.empty()) throw InputError(reel_->damage);
  }
}

void Timeline::open(const Settings& settings) {
  surveyor_ = {};
  surveyed_ = {};
  opened_with_ = settings;
  reel_.reset();
  playhead_->change([&](State& state) { state = {.loops = turntable_}; });
  const std::optional<Reel> reel = find_reel(settings, source_->exported, turntable_);
  if (!reel) return;
  reel_ = std::make_shared<const Reel>(*reel);
  if (reel->kind == Reel::Kind::kExported || reel->kind == Reel::Kind::kTurntable) make_ready(*reel);
}

void Timeline::start_survey(const Settings& settings) {
  std::packaged_task<Reel(const std::stop_token&)> work(
      [reel = reel_, settings](const std::stop_token& stop) { return survey(*reel, settings, stop); });
  surveyed_ = work.get_future();
  surveyor_ = std::jthread([work = std::move(work), wake = wake_](const std::stop_token& stop) mutable {
    work(stop);
    wake();
  });
}

void Timeline::make_ready(Reel reel) {
  reel_ = std::make_shared<const Reel>(std::move(reel));
  playhead_->change([&](State& state) {
    state.frames = reel_->frames;
    if (state.frame) state.frame = std::min(*state.frame, state.frames - 1);
    if (reel_->kind != Reel::Kind::kScenes) state.rate = reel_->rate;
    state.skips = reel_->kind != Reel::Kind::kMoves;  // An atom would be left behind.
  });
}

void Timeline::pause() {
  starts_ = false;
  playhead_->change([](State& state) { state.playing = false; });
}

void Timeline::seek(int64_t frame) {
  if (!reel_ || reel_->frames == 0) return;
  playhead_->change([&](State& state) { state.frame = std::clamp<int64_t>(frame, 0, reel_->frames - 1); });
}

void Timeline::set_loop(bool loops) {
  playhead_->change([&](State& state) { state.loops = loops; });
}

void Timeline::set_rate(double rate) {
  playhead_->change([&](State& state) { state.rate = rate; });
}

}  // namespace holosum::viewer
