#include "app/viewer/gl/window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>

namespace holosum::viewer::gl {
namespace {

constexpr Size kPlainMonitor{1920, 1080};

[[noreturn]] void fail(std::string_view what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  throw std::runtime_error(fmt::format("{} ({}). \"holosum render\" works without a window.", what,
                                       cause != nullptr ? cause : "no reason was given"));
}

/// 2 for a 4K monitor, also under a desktop that sets no scale.
int monitor_multiple() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode == nullptr) return 1;
  return std::max(1, std::min(mode->width / kPlainMonitor[0], mode->height / kPlainMonitor[1]));
}

}  // namespace

Display::Display() {
  // GLFW would try Wayland first, whose library then complains on stderr.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  }
  if (glfwInit() != GLFW_TRUE) fail("there is no display to open the viewer on");
}

Window create_window(Size size, const char* title, GLFWmonitor* full_screen_on) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "holosum");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "holosum");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "holosum");
  Window window(glfwCreateWindow(size[0], size[1], title, full_screen_on, nullptr));
  glfwDefaultWindowHints();
  if (!window) fail("the viewer needs OpenGL 3.3, and this display's driver does not give it");
  return window;
}

Window open_main_window() {
  Size area = kPlainMonitor;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &area[0], &area[1]);
  const int multiple = monitor_multiple();
  glfwWindowHint(GLFW_MAXIMIZED, GLFW_TRUE);
  Window window = create_window(
      {std::min(area[0], multiple * kPlainMonitor[0]), std::min(area[1], multiple * kPlainMonitor[1])}, "holosum");
  glfwSetWindowSizeLimits(window.get(), 960, 600, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window.get());
  if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) fail("OpenGL could not be loaded");
  glfwSwapInterval(1);
  return window;
}

Size framebuffer_size(GLFWwindow* window) {
  Size size{};
  glfwGetFramebufferSize(window, &size[0], &size[1]);
  return size;
}

// Wayland counts a window in points, and scales its framebuffer instead.
float interface_scale(GLFWwindow* window) {
  if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) return 1;
  float scale = 1;
  glfwGetWindowContentScale(window, &scale, nullptr);
  return scale > 1 ? scale : static_cast<float>(monitor_multiple());
}

std::vector<DisplayMonitor> monitors() {
  int count = 0;
  GLFWmonitor** handles = glfwGetMonitors(&count);
  std::vector<DisplayMonitor> found;
  std::map<std::string, int> uses;
  for (int i = 0; i < count; ++i) {
    const GLFWvidmode* mode = glfwGetVideoMode(handles[i]);
    if (mode == nullptr) continue;
    std::string name = glfwGetMonitorName(handles[i]);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    found.push_back({name, {mode->width, mode->height}, mode->refreshRate, handles[i]});
  }
  return found;
}

}  // namespace holosum::viewer::gl
