// Messages and progress, on stderr.
#pragma once

#include <string_view>

#include "core/base/stopwatch.hpp"

namespace holosum::cli {

class Console {
 public:
  explicit Console(bool quiet = false);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  void say(std::string_view line);
  /// Shows nothing for short work. Then it is a bar on a terminal, and a line for each tenth in a log.
  void progress(double done);
  void erase_bar();

 private:
  bool quiet_, terminal_;
  Stopwatch clock_;
  double shown_ms_ = 0;
  int shown_tenths_ = -1;
  int bar_columns_ = 0;
};

}  // namespace holosum::cli
