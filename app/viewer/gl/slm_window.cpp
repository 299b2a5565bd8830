#include "app/viewer/gl/slm_window.hpp"

#include <fmt/format.h>

namespace holosum::viewer::gl {
namespace {

std::string check_gamma(GLFWmonitor* monitor) {
  const GLFWgammaramp* ramp = glfwGetGammaRamp(monitor);
  if (ramp == nullptr || ramp->size < 2)
    return "The gamma ramp cannot be read here. Check that no colour profile is on.";
  for (unsigned i = 0; i < ramp->size; ++i) {
    const double identity = 65535.0 * i / (ramp->size - 1);
    for (const unsigned short level : {ramp->red[i], ramp->green[i], ramp->blue[i]}) {
      // Drivers fill the low byte in different ways, so only a whole level of 8 bits counts.
      if (std::abs(level - identity) > 256) {
        return "The monitor's gamma ramp changes the grey levels. Turn off its colour profile and any night light.";
      }
    }
  }
  return {};
}

/// The size of a window with a pixel for each texel. Wayland counts it in points, of which a scaled output has fewer.
Size window_size_for(const FrameShape& shape, GLFWwindow* window) {
  float scale = 1;
  if (window != nullptr && glfwGetPlatform() == GLFW_PLATFORM_WAYLAND)
    glfwGetWindowContentScale(window, &scale, nullptr);
  return {static_cast<int>(std::ceil(shape.width / scale)), static_cast<int>(std::ceil(shape.height / scale))};
}

}  // namespace

bool SlmWindow::follow(Workbench& workbench, std::span<const DisplayMonitor> connected) {
  const std::pair before(workbench.slm.on, std::exchange(warnings_, {}));
  if (window_ && glfwWindowShouldClose(window_.get()) == GLFW_TRUE) workbench.slm.on = false;
  try {
    if (workbench.slm.on) show(workbench, connected);
  } catch (const std::runtime_error& failure) {
    workbench.error = fmt::format("The SLM window could not be shown: {}", failure.what());
    workbench.slm.on = false;
  }
  if (!workbench.slm.on) close();
  return before != std::pair(workbench.slm.on, warnings_);
}

void SlmWindow::show(Workbench& workbench, std::span<const DisplayMonitor> connected) {
  const std::vector<SlmImage>& images = workbench.results().slm_images;
  if (images.empty()) return;
  const FrameShape& shape = images.front().frame->shape;

  const std::string& wanted = workbench.preferences.monitor;
  const auto found = std::ranges::find(connected, wanted, &DisplayMonitor::name);
  const DisplayMonitor* monitor = found != connected.end() ? &*found : nullptr;
  const Place place =
      monitor != nullptr ? Place(wanted, monitor->size) : Place({}, window_size_for(shape, window_.get()));
  // GLFW itself takes a window off a monitor that is unplugged, however soon that comes back.
  if (!window_ || place.first != place_.first ||
      (monitor != nullptr) != (glfwGetWindowMonitor(window_.get()) != nullptr)) {
    open(monitor, place.second);
  } else if (monitor == nullptr && place != place_) {
    glfwSetWindowSize(window_.get(), place.second[0], place.second[1]);
  }
  place_ = place;

  if (const std::string failure = presenter_->failure(); !failure.empty()) throw std::runtime_error(failure);
  const Controller controller = workbench.settings().controller;
  Playlist playlist{images, workbench.slm.images_per_second, framebuffer_size(window_.get()), controller};
  if (workbench.wanted.motion == Motion::kPlayed) playlist.playhead = &workbench.board().playhead;
  if (monitor == nullptr && !connected.empty()) monitor = &connected.front();
  if (monitor != nullptr && monitor->refresh_rate > 0) playlist.refresh_rate = monitor->refresh_rate;
  presenter_->play(playlist);
  check(wanted, shape, controller);
}

void SlmWindow::open(const DisplayMonitor* monitor, Size size) {
  close();
  glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
  glfwWindowHint(GLFW_FOCUSED, GLFW_FALSE);
  glfwWindowHint(GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHint(GLFW_CENTER_CURSOR, GLFW_FALSE);
  // On a scaled output, Wayland would stretch a framebuffer that did not have the output's own pixels.
  glfwWindowHint(GLFW_SCALE_FRAMEBUFFER, GLFW_TRUE);
  // Asking for anything but the current mode would make GLFW switch to the closest one, without a word.
  if (monitor != nullptr) glfwWindowHint(GLFW_REFRESH_RATE, monitor->refresh_rate);
  window_ = create_window(size, "holosum SLM", monitor != nullptr ? monitor->handle : nullptr);
  gamma_warning_ = monitor != nullptr ? check_gamma(monitor->handle) : "";

  GLFWwindow* window = window_.get();
  glfwSetInputMode(window, GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
  glfwSetWindowUserPointer(window, &presenter_.emplace(window));
  glfwSetWindowRefreshCallback(
      window, [](GLFWwindow* exposed) { static_cast<SlmPresenter*>(glfwGetWindowUserPointer(exposed))->redraw(); });
  glfwSetKeyCallback(window, [](GLFWwindow* focused, int key, int /*scancode*/, int action, int /*modifiers*/) {
    const bool closes = key == GLFW_KEY_ESCAPE || key == GLFW_KEY_F11;
    if (closes && action == GLFW_PRESS) glfwSetWindowShouldClose(focused, GLFW_TRUE);
  });
}

void SlmWindow::close() {
  presenter_.reset();
  window_.reset();
}

void SlmWindow::check(const std::string& wanted_monitor, const FrameShape& shape, Controller controller) {
  if (wanted_monitor != place_.first) {
    warnings_.push_back(fmt::format("{} is not connected. The frames are in a window until it is.", wanted_monitor));
  }
  if (const auto [width, height] = framebuffer_size(window_.get()); width != shape.width || height != shape.height) {
    warnings_.push_back(fmt::format("The frame is {} × {} and the screen {} × {}. It starts at the top left, unscaled.",
                                    shape.width, shape.height, width, height));
  }
  if (const int taken = controller == Controller::kSantec ? 10 : 8; shape.bits > taken) {
    warnings_.push_back(fmt::format("The screen takes the top {} of the frame's {} bits.", taken, shape.bits));
  }
  if (!gamma_warning_.empty()) warnings_.push_back(gamma_warning_);
}

}  // namespace holosum::viewer::gl
