// Small scenes, and devices that misbehave on request.
#pragma once

#include <fmt/format.h>

#include <atomic>

#include "app/viewer/model/workbench.hpp"
#include "tests/support/scratch.hpp"
#include "tests/viewer/harness/desktop.hpp"

namespace holosum::test {

/// Spaces, quotes, what printf and Dear ImGui would act on, and other scripts.
inline const std::string kAwkwardName = "it's \"50%s\" %n ##1 Жук 全息";

/// A model: a helix of `points` points in every colour.
inline std::string helix(int points = 60) {
  std::string rows = "x,y,z,red,green,blue\n";
  for (int i = 0; i < points; ++i) {
    const double turn = 4 * kPi * i / points;
    rows += fmt::format("{:.4f},{:.4f},{:.4f},{},{},200\n", std::cos(turn), 2.0 * i / points - 1, std::sin(turn),
                        255 * i / points, 255 - 255 * i / points);
  }
  return rows;
}

/// Quick to sum on any machine.
inline Settings small_settings(const std::filesystem::path& scene) {
  Settings settings;
  settings.file.scene = scene;
  settings.hologram.size = {192, 128};
  settings.scene.distance = 0.02;
  return settings;
}

/// The program itself: beside the tests, wherever they have been copied to.
inline std::string program() { return std::filesystem::read_symlink("/proc/self/exe").replace_filename("holosum"); }

/// What happens in each sum, before its first launch.
using Interference = std::function<void(const Monitor&)>;

/// The CPU, with `interfere` in the way of every device but an explicit "cpu".
viewer::OpenDevice interfering(Interference interfere);

/// Holds every sum, reporting next to no progress, until it is opened or the sum is stopped.
class Gate {
 public:
  viewer::OpenDevice device();
  void open() { open_ = true; }
  void close() { open_ = false; }
  [[nodiscard]] int held() const { return held_; }
  [[nodiscard]] int stopped() const { return stopped_; }

 private:
  std::atomic<bool> open_ = false;
  std::atomic<int> held_ = 0, stopped_ = 0;
};

}  // namespace holosum::test
