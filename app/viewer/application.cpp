#include "app/viewer/application.hpp"

#include "core/io/read/samples.hpp"

namespace holosum::viewer {
namespace {

using namespace std::chrono_literals;

/// Dear ImGui acts on an event in one frame, shows the result in the next, and sizes a new popup in a third.
constexpr int kFramesPerEvent = 3;
constexpr auto kShortestFrame = 6ms;  // Where nothing makes the window wait for a monitor.
constexpr auto kTooltipDelay = 500ms;
constexpr auto kExportProgressPeriod = 150ms;

std::string window_title(const Workbench& workbench) {
  const std::filesystem::path& file =
      workbench.settings_file().empty() ? workbench.settings().file.scene : workbench.settings_file();
  return file.empty() || file == kSampleScene ? "holosum" : file.filename().string() + " - holosum";
}

}  // namespace

Application::Application(Startup startup) : workbench_(std::move(startup), glfwPostEmptyEvent) {
  GLFWwindow* window = window_.get();
  glfwSetWindowUserPointer(window, this);
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* exposed) { of(exposed).want_frames(1); });
  glfwSetFramebufferSizeCallback(window, [](GLFWwindow* resized, int, int) { of(resized).want_frames(2); });
  glfwSetWindowContentScaleCallback(window, [](GLFWwindow* moved, float, float) { of(moved).want_frames(2); });
  glfwSetWindowCloseCallback(window, [](GLFWwindow* closed) {
    glfwSetWindowShouldClose(closed, GLFW_FALSE);
    of(closed).workbench_.quit();
    of(closed).want_frames(kFramesPerEvent);
  });
  glfwSetDropCallback(window, [](GLFWwindow* target, int count, const char** files) {
    for (const char* file : std::span(files, count)) of(target).workbench_.open(file);
    of(target).want_frames(kFramesPerEvent);
  });
}

bool Application::step(double seconds) {
  await_events(seconds);
  follow_workbench();
  if (glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) == GLFW_TRUE) frames_due_ = 0;
  if (frames_due_ == 0) return false;
  --frames_due_;
  draw();
  return true;
}

void Application::await_events(double seconds) {
  if (frames_due_ == 0 && seconds > 0) {
    if (late_frame_) seconds = std::min(seconds, std::chrono::duration<double>(*late_frame_ - Clock::now()).count());
    glfwWaitEventsTimeout(std::max(seconds, 1e-3));
  }
  std::this_thread::sleep_until(last_frame_ + kShortestFrame);
  glfwPollEvents();

  if (ui::Context::has_input()) {
    want_frames(kFramesPerEvent);
    late_frame_ = Clock::now() + kTooltipDelay;
  } else if (late_frame_ && Clock::now() >= *late_frame_) {
    want_frames(2);
    late_frame_.reset();
  }
}

void Application::follow_workbench() {
  if (workbench_.advance()) want_frames(1);
  if (slm_.follow(workbench_, workbench_.slm.on ? list_monitors() : std::vector<gl::DisplayMonitor>())) want_frames(1);
  if (workbench_.running_export() != nullptr && !late_frame_) late_frame_ = Clock::now() + kExportProgressPeriod;
  if (const std::string title = window_title(workbench_); std::exchange(title_, title) != title) {
    glfwSetWindowTitle(window_.get(), title.c_str());
  }
}

void Application::draw() {
  last_frame_ = Clock::now();
  context_.begin_frame(gl::interface_scale(window_.get()) * static_cast<float>(workbench_.preferences.zoom));
  panels_.draw(slm_.warnings());
  // The worker gets what this frame changed before the window waits for the monitor.
  if (workbench_.advance() || ui::Context::is_animating() || ui::Context::has_input()) want_frames(1);
  context_.end_frame();
  glfwSwapBuffers(window_.get());
}

}  // namespace holosum::viewer
