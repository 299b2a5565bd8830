#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/viewer/gl/window.hpp"
#include "app/viewer/model/playhead.hpp"

namespace holosum::viewer::gl {

struct Playlist {
  std::vector<SlmImage> images;
  double images_per_second = 30;
  Size framebuffer{};
  Controller controller = Controller::kGeneric;
  Playhead* playhead = nullptr;  ///< While it plays, it gives the images, at each refresh.
  double refresh_rate = 60;
  bool operator==(const Playlist&) const = default;
};

/// Draws in the SLM's window, on a thread of its own: each window then waits only for its own monitor's refresh, and
/// a busy interface cannot hold an image for longer than its turn.
class SlmPresenter {
 public:
  /// The window's context must be current on no thread.
  explicit SlmPresenter(GLFWwindow* window);

  void play(const Playlist& playlist);
  void redraw();
  /// What ended the thread, if anything.
  [[nodiscard]] std::string failure();

 private:
  void present(GLFWwindow* window, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any wake_;
  Playlist playlist_;
  bool dirty_ = true;
  std::string failure_;
  std::jthread thread_;
};

}  // namespace holosum::viewer::gl
