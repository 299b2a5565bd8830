#pragma once

struct GLFWwindow;

namespace holosum::viewer::ui {

/// Dear ImGui and ImPlot in a window whose OpenGL context is current. There is one at a time.
class Context {
 public:
  explicit Context(GLFWwindow* window);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  void begin_frame(float scale);
  /// Draws into the window's back buffer.
  void end_frame();

  /// Events are waiting for a frame to take them.
  [[nodiscard]] static bool has_input();
  /// Something goes on without events: a key repeats, or a dialog fades in.
  [[nodiscard]] static bool is_animating();

 private:
  float scale_ = 0;
};

}  // namespace holosum::viewer::ui
