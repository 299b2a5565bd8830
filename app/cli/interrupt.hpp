#pragma once

#include <stop_token>
#include <thread>

namespace holosum::cli {

/// While it lives, Ctrl-C or a request to terminate asks for a stop, so that unfinished files are removed. If that
/// takes over a second, another one ends the process at once.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread watcher_;
};

}  // namespace holosum::cli
