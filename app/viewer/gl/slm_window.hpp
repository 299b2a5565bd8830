#pragma once

#include <optional>
#include <span>

#include "app/viewer/gl/slm_presenter.hpp"
#include "app/viewer/model/workbench.hpp"

namespace holosum::viewer::gl {

/// The second window, whose pixels are the frame's levels: full screen on the monitor that the user chose, or else a
/// window of the frame's size. When that monitor is unplugged it becomes a window, until the monitor is back.
class SlmWindow {
 public:
  /// Opens, moves, feeds or closes it to suit the workbench. Returns whether warnings() or `slm.on` changed.
  bool follow(Workbench& workbench, std::span<const DisplayMonitor> connected);

  /// Null while it is closed.
  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// Each way in which the modulator may not be getting the exported levels.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// A monitor's name, or none; and the size there.
  using Place = std::pair<std::string, Size>;

  void show(Workbench& workbench, std::span<const DisplayMonitor> connected);
  void open(const DisplayMonitor* monitor, Size size);
  void close();
  void check(const std::string& wanted_monitor, const FrameShape& shape, Controller controller);

  Window window_;
  std::optional<SlmPresenter> presenter_;
  Place place_;
  std::string gamma_warning_;
  std::vector<std::string> warnings_;
};

}  // namespace holosum::viewer::gl
