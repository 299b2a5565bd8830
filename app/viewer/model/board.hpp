#pragma once

#include <functional>
#include <mutex>

#include "app/viewer/model/picture_exchange.hpp"
#include "app/viewer/model/playhead.hpp"
#include "core/base/stopwatch.hpp"

namespace holosum::viewer {

/// Where the worker posts what it has made, and the window picks it up.
class Board {
 public:
  /// `wake` is called on the worker's thread.
  explicit Board(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// Changes the results, and has the window look at them.
  template <class Change>
  void post(Change change) {
    {
      const std::scoped_lock lock(mutex_);
      change(results_);
      unseen_ = true;
    }
    wake_();
  }

  /// Changes the results in a way that is not worth a redraw of its own.
  template <class Change>
  void note(Change change) {
    const std::scoped_lock lock(mutex_);
    change(results_);
  }

  /// Copies the results if something was posted since the last call.
  bool collect(Results& results) {
    const std::scoped_lock lock(mutex_);
    if (unseen_) results = results_;
    return std::exchange(unseen_, false);
  }

  [[nodiscard]] double seconds() const { return clock_.elapsed_ms() / 1e3; }

  PictureExchange hologram, reconstruction, target;
  Playhead playhead;

 private:
  std::function<void()> wake_;
  Stopwatch clock_;
  std::mutex mutex_;
  Results results_;
  bool unseen_ = false;
};

}  // namespace holosum::viewer
