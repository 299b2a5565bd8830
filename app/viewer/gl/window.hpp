// GLFW: the display, its monitors and its windows. All of it belongs to the main thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/viewer/gl/objects.hpp"

// After GLAD, which it would otherwise replace with the system's header.
#include <GLFW/glfw3.h>

namespace holosum::viewer::gl {

/// The connection to the display. Throws std::runtime_error if there is none.
class Display {
 public:
  Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display() { glfwTerminate(); }
};

struct CloseWindow {
  void operator()(GLFWwindow* window) const { glfwDestroyWindow(window); }
};
using Window = std::unique_ptr<GLFWwindow, CloseWindow>;

/// With an OpenGL 3.3 context and the hints given since the last window. Throws std::runtime_error.
Window create_window(Size size, const char* title, GLFWmonitor* full_screen_on = nullptr);

/// As large as suits the primary monitor, with its context current and OpenGL loaded.
Window open_main_window();

Size framebuffer_size(GLFWwindow* window);

/// How much larger than on a plain 1920x1080 monitor the interface should be, in the window's own coordinates.
float interface_scale(GLFWwindow* window);

struct DisplayMonitor {
  std::string name;  ///< Unique.
  Size size{};
  int refresh_rate = 0;
  GLFWmonitor* handle = nullptr;  ///< Valid only until events are next processed.
};

std::vector<DisplayMonitor> monitors();

}  // namespace holosum::viewer::gl
