#pragma once

#include "app/viewer/model/workbench.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace holosum::viewer::ui {

/// What is being done, what was last done, and a running export.
class StatusBar {
 public:
  void draw(Workbench& workbench, const std::vector<std::string>& slm_warnings, Rect box);

 private:
  /// Over the last second; 0 unless several were finished in it.
  double holograms_per_second(int64_t finished);

  std::deque<std::pair<double, int64_t>> finishes_;  ///< When, and how many by then.
};

/// Takes a strip off the top of `box` for each error that there is.
void draw_errors(Workbench& workbench, Rect& box, float gap);

/// The workbench's question, if it has one. Returns whether the answer was to save the settings first.
bool draw_question(Workbench& workbench);

}  // namespace holosum::viewer::ui
