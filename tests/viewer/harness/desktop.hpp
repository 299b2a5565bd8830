// Other programs, the X server, and what is on its screen.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/data/colour.hpp"

namespace holosum::test {

using Words = std::vector<std::string>;

/// A running program, which does not outlive this object or this process.
class Child {
 public:
  /// Its standard output and error go to `log`, if one is given.
  explicit Child(Words words, const std::filesystem::path& log = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The exit status, once it has ended.
  std::optional<int> status();
  int wait();

 private:
  void reap(int options);

  pid_t id_;
  std::optional<int> status_;
};

/// Points DISPLAY at the server named by HOLOSUM_TEST_DISPLAY, or else at a private Xvfb of 1366x768. The desktop
/// that a developer is working on is never sent clicks and keys unasked.
void use_test_display();

void xdotool(Words words);

struct Shot {
  int width = 0, height = 0;
  std::vector<Rgba> pixels;

  [[nodiscard]] Rgba at(int x, int y) const { return pixels[y * width + x]; }
  bool operator==(const Shot&) const = default;
};

/// A rectangle of the screen, as the X server holds it.
Shot grab(int x, int y, int width, int height);

}  // namespace holosum::test
