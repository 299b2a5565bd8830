#pragma once

#include <vector>

#include "core/settings/settings.hpp"

namespace holosum::viewer {

/// The settings, with undo and redo. All the edits between two commits, such as a whole drag, are one step.
class History {
 public:
  explicit History(const Settings& settings) : current_(settings), committed_(settings) {}

  [[nodiscard]] const Settings& current() const { return current_; }
  /// As they were before the edits that are still to be committed.
  [[nodiscard]] const Settings& committed() const { return committed_; }
  [[nodiscard]] bool can_undo() const { return !earlier_.empty() || current_ != committed_; }
  [[nodiscard]] bool can_redo() const { return !later_.empty() && current_ == committed_; }

  void edit(const Settings& settings) { current_ = settings; }

  void commit() {
    if (current_ == committed_) return;
    earlier_.push_back(std::exchange(committed_, current_));
    later_.clear();
  }

  void undo() { step(earlier_, later_); }
  void redo() { step(later_, earlier_); }

 private:
  void step(std::vector<Settings>& from, std::vector<Settings>& to) {
    commit();
    if (from.empty()) return;
    to.push_back(current_);
    committed_ = current_ = from.back();
    from.pop_back();
  }

  Settings current_, committed_;
  std::vector<Settings> earlier_, later_;
};

}  // namespace holosum::viewer
