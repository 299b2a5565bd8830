#pragma once

#include <future>
#include <thread>

#include "app/viewer/model/playhead.hpp"

namespace holosum::viewer {

/// The window's side of playing: it finds what the settings have to play, and sets the playhead.
class Timeline {
 public:
  /// `wake` is called from another thread when follow() has something to do.
  Timeline(Playhead& playhead, std::function<void()> wake) : playhead_(&playhead), wake_(std::move(wake)) {}

  /// Other files put the playhead away. `exported` is the exported frame that is open, if any, and `moves` the length
  /// of the settings' rearrangement, once it is known. Throws InputError, once, if the frames cannot all be read.
  void follow(const Settings& settings, const std::filesystem::path& exported, int64_t reloads,
              std::optional<int64_t> moves);

  /// Null for a still.
  [[nodiscard]] const std::shared_ptr<const Reel>& reel() const { return reel_; }
  [[nodiscard]] bool is_reading() const { return surveyed_.valid(); }
  [[nodiscard]] Playhead::State state() const { return playhead_->state(); }
  [[nodiscard]] bool is_playing() const { return starts_ || state().playing; }
  [[nodiscard]] bool is_turntable() const { return turntable_; }

  /// From the start, if it is at the end.
  void play() { starts_ = true; }
  void pause();
  void seek(int64_t frame);
  void set_loop(bool loops);
  void set_rate(double rate);
  void set_turntable(bool on) { starts_ = turntable_ = on; }

 private:
  struct Source {
    FileSettings file;
    std::filesystem::path exported, rearranged;
    int64_t reloads = 0;
    bool is_pattern = false, turntable = false;
    bool operator==(const Source&) const = default;
  };

  void open(const Settings& settings);
  void start_survey(const Settings& settings);
  void make_ready(Reel reel);

  Playhead* playhead_;
  std::function<void()> wake_;
  std::optional<Source> source_;
  Settings opened_with_;
  std::shared_ptr<const Reel> reel_;
  bool starts_ = false, turntable_ = false;
  std::future<Reel> surveyed_;
  std::jthread surveyor_;
};

}  // namespace holosum::viewer
