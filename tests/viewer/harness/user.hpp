#pragma once

#include "app/viewer/application.hpp"
#include "tests/viewer/harness/desktop.hpp"

namespace holosum::test {

/// Someone at the real window. Mouse and key events go through the X server, and pixels are read back from it.
/// Each action returns when the window has drawn what follows from it, whether or not the worker has finished.
/// Controls are named by their landmarks.
class User {
 public:
  explicit User(viewer::Startup startup);

  viewer::Application& application() { return *application_; }
  viewer::Workbench& workbench() { return application_->workbench(); }
  const Settings& settings() { return workbench().settings(); }
  const viewer::Results& results() { return workbench().results(); }

  /// Keeps the window going until the condition holds. Throws, naming `what`, if it never does.
  void wait_for(std::string_view what, const std::function<bool()>& condition);
  /// Until the worker and any export have nothing left to do, and that is on the screen.
  void wait_until_idle();

  [[nodiscard]] bool sees(std::string_view name) const;
  viewer::ui::Rect find(std::string_view name);

  void point_at(ImVec2 point);
  void click(std::string_view name, int button = 1) { click(find(name).centre(), button); }
  void click(ImVec2 point, int button = 1);
  void drag(std::string_view name, ImVec2 by);
  /// As xdotool spells them: "ctrl+z".
  void press(const std::string& keys);
  void type(const std::string& text);
  /// Clicks a field, types, and presses Enter.
  void enter(std::string_view field, const std::string& text);
  /// Opens a file dialog with `keys`, and gives it a file.
  void choose_file(const std::string& keys, const std::filesystem::path& file);

  /// The xdotool words that move the mouse to a point of the window.
  Words move_to(ImVec2 point);
  Shot look_at(viewer::ui::Rect box);
  /// The SLM's window, which must be open.
  Shot look_at_slm();

 private:
  void act(Words words);

  std::optional<viewer::Application> application_;
};

}  // namespace holosum::test
