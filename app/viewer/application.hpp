#pragma once

#include <chrono>

#include "app/viewer/gl/slm_window.hpp"
#include "app/viewer/ui/context.hpp"
#include "app/viewer/ui/interface.hpp"

namespace holosum::viewer {

/// The window around a Workbench. It advances one step at a time, and draws only after a change.
class Application {
 public:
  /// Throws std::runtime_error where there is no display, or its OpenGL is too old.
  explicit Application(Startup startup);

  /// Waits up to `seconds` for something to happen, deals with it, and draws at most one frame. Returns whether it
  /// drew.
  bool step(double seconds = kWatchSeconds);

  /// No frame is due until something else happens, except perhaps one for a tooltip.
  [[nodiscard]] bool is_drawn() const { return frames_due_ == 0; }

  [[nodiscard]] Workbench& workbench() { return workbench_; }
  [[nodiscard]] const ui::Interface& panels() const { return panels_; }
  [[nodiscard]] GLFWwindow* window() const { return window_.get(); }
  [[nodiscard]] const gl::SlmWindow& slm() const { return slm_; }

  /// Lists the monitors that the SLM's window may go to.
  std::function<std::vector<gl::DisplayMonitor>()> list_monitors = gl::monitors;

 private:
  using Clock = std::chrono::steady_clock;

  static Application& of(GLFWwindow* window) { return *static_cast<Application*>(glfwGetWindowUserPointer(window)); }
  void await_events(double seconds);
  void follow_workbench();
  void draw();
  void want_frames(int count) { frames_due_ = std::max(frames_due_, count); }

  gl::Display display_;
  gl::Window window_ = gl::open_main_window();
  ui::Context context_{window_.get()};
  Workbench workbench_;
  ui::Interface panels_{workbench_};
  gl::SlmWindow slm_;

  int frames_due_ = 2;
  Clock::time_point last_frame_;
  std::optional<Clock::time_point> late_frame_;
  std::string title_;
};

}  // namespace holosum::viewer
