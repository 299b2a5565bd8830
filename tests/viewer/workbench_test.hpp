#pragma once

#include <gmock/gmock.h>

#include "tests/viewer/fixtures.hpp"

namespace holosum::viewer {

class WorkbenchTest : public testing::Test {
 protected:
  void start(OpenDevice device = open_backend) {
    workbench.emplace(Startup{test::small_settings(scene), {}, scratch / "config/viewer.txt", std::move(device)},
                      [] {});
    workbench->wanted.average = false;
  }

  void wait_for(const std::function<bool()>& condition) {
    const Stopwatch watch;
    for (workbench->advance(); !condition(); workbench->advance()) {
      if (watch.elapsed_ms() > 180'000) throw std::runtime_error("gave up waiting");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  void finish() {
    wait_for([&] { return workbench->is_idle(); });
  }
  void set_wavelength(double wavelength) {
    workbench->edit([&](Settings& settings) { settings.hologram.wavelengths = {wavelength}; });
  }
  const Results& results() { return workbench->results(); }

  test::Scratch scratch;
  std::filesystem::path scene = scratch.write("helix.csv", test::helix());
  test::Gate gate;
  std::optional<Workbench> workbench;
};

}  // namespace holosum::viewer
