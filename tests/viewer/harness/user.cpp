#include "tests/viewer/harness/user.hpp"

#include <stdexcept>

namespace holosum::test {
namespace {

ImVec2 corner_of(GLFWwindow* window) {
  int x = 0;
  int y = 0;
  glfwGetWindowPos(window, &x, &y);
  return {static_cast<float>(x), static_cast<float>(y)};
}

Shot grab_box(ImVec2 corner, ImVec2 size) {
  return grab(static_cast<int>(corner.x), static_cast<int>(corner.y), static_cast<int>(size.x),
              static_cast<int>(size.y));
}

}  // namespace

User::User(viewer::Startup startup) {
  use_test_display();
  application_.emplace(std::move(startup));
  glfwSetWindowPos(application_->window(), 0, 0);
  glfwFocusWindow(application_->window());
  point_at({2, 2});
}

void User::wait_for(std::string_view what, const std::function<bool()>& condition) {
  constexpr double kGiveUpMs = 180'000;  // Only a hang takes this long, however loaded the machine is.
  const Stopwatch watch;
  while (!condition()) {
    if (watch.elapsed_ms() > kGiveUpMs) throw std::runtime_error("gave up waiting for " + std::string(what));
    application_->step(0.02);
  }
}

void User::wait_until_idle() {
  application_->step(0);
  wait_for("the worker", [&] { return workbench().is_idle() && application_->is_drawn(); });
  glFinish();
}

bool User::sees(std::string_view name) const { return application_->panels().landmarks().contains(name); }

viewer::ui::Rect User::find(std::string_view name) {
  wait_for(name, [&] { return sees(name); });
  return application_->panels().landmarks().find(name)->second;
}

// xdotool ends once the server has taken its events, and after a round trip of our own they have all arrived here.
// Dear ImGui then takes them a few to a frame, and needs up to three frames more to show their result.
void User::act(Words words) {
  xdotool(std::move(words));
  corner_of(application_->window());
  application_->step(0);
  wait_for("the events", [] { return !viewer::ui::Context::has_input(); });
  for (int frame = 0; frame < 3; ++frame) application_->step(0);
}

Words User::move_to(ImVec2 point) {
  point += corner_of(application_->window());
  return {"mousemove", std::to_string(std::max(0, static_cast<int>(point.x))),
          std::to_string(std::max(0, static_cast<int>(point.y)))};
}

void User::point_at(ImVec2 point) { act(move_to(point)); }

void User::click(ImVec2 point, int button) {
  point_at(point);
  act({"mousedown", std::to_string(button), "mouseup", std::to_string(button)});
}

void User::drag(std::string_view name, ImVec2 by) {
  const ImVec2 start = find(name).centre();
  point_at(start);
  act({"mousedown", "1"});
  point_at(start + by / 2);
  point_at(start + by);
  act({"mouseup", "1"});
}

void User::press(const std::string& keys) { act({"key", "--delay", "0", keys}); }

void User::type(const std::string& text) { act({"type", "--delay", "0", "--", text}); }

void User::enter(std::string_view field, const std::string& text) {
  click(field);
  press("ctrl+a");
  type(text);
  press("Return");
}

// Pasted, since a keyboard layout has keys for only one script.
void User::choose_file(const std::string& keys, const std::filesystem::path& file) {
  press(keys);
  find("file name");
  glfwSetClipboardString(nullptr, file.c_str());
  press("ctrl+v");
  press("Return");
}

Shot User::look_at(viewer::ui::Rect box) { return grab_box(corner_of(application_->window()) + box.min, box.size()); }

Shot User::look_at_slm() {
  GLFWwindow* window = application_->slm().handle();
  const auto [width, height] = viewer::gl::framebuffer_size(window);
  return grab_box(corner_of(window), {static_cast<float>(width), static_cast<float>(height)});
}

}  // namespace holosum::test
