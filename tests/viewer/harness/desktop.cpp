#include "tests/viewer/harness/desktop.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace holosum::test {
namespace {

std::string start_xvfb() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::runtime_error("no pipe for Xvfb");
  static const Child server(
      {"Xvfb", "-displayfd", std::to_string(ends[1]), "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"},
      "/dev/null");
  close(ends[1]);
  std::string number;
  for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) number += digit;
  close(ends[0]);
  if (number.empty()) throw std::runtime_error("Xvfb did not start. Is it installed?");
  return ":" + number;
}

}  // namespace

Child::Child(Words words, const std::filesystem::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  id_ = fork();
  if (id_ < 0) throw std::runtime_error("could not start " + words.front());
  if (id_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (!log.empty()) {
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
  }
  execvp(arguments.front(), arguments.data());
  _exit(127);
}

Child::~Child() {
  if (status()) return;
  kill(id_, SIGTERM);
  wait();
}

void Child::reap(int options) {
  int raw = 0;
  if (!status_ && waitpid(id_, &raw, options) == id_) status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

std::optional<int> Child::status() {
  reap(WNOHANG);
  return status_;
}

int Child::wait() {
  while (!status_) reap(0);
  return *status_;
}

void use_test_display() {
  const char* given = std::getenv("HOLOSUM_TEST_DISPLAY");
  static const std::string display = given != nullptr ? given : start_xvfb();
  setenv("DISPLAY", display.c_str(), 1);
  unsetenv("WAYLAND_DISPLAY");
}

void xdotool(Words words) {
  words.insert(words.begin(), "xdotool");
  if (Child(words).wait() != 0) throw std::runtime_error("xdotool " + words[1] + " failed. Is it installed?");
}

Shot grab(int x, int y, int width, int height) {
  Display* display = XOpenDisplay(nullptr);
  XImage* image = XGetImage(display, DefaultRootWindow(display), x, y, width, height, AllPlanes, ZPixmap);
  Shot shot{width, height};
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const unsigned long pixel = XGetPixel(image, column, row);
      shot.pixels.push_back(
          {static_cast<uint8_t>(pixel >> 16), static_cast<uint8_t>(pixel >> 8), static_cast<uint8_t>(pixel), 255});
    }
  }
  XDestroyImage(image);
  XCloseDisplay(display);
  return shot;
}

}  // namespace holosum::test
