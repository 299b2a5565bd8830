#include "app/cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace holosum::cli {
namespace {

constexpr double kShortWorkMs = 500, kRedrawMs = 100, kLogLineMs = 1000;
constexpr int kBarWidth = 30;

/// A message that cannot be shown is no reason to stop.
void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::string progress_line(double done, double elapsed_ms) {
  const std::string bar(static_cast<size_t>(done * kBarWidth), '#');
  const auto left = done > 0 ? static_cast<int64_t>(std::min(elapsed_ms / 1000 * (1 - done) / done + 1, 1e9)) : 0;
  const std::string estimate = done > 0 ? fmt::format(", {}:{:02} left", left / 60, left % 60) : "";
  return fmt::format("[{:.<{}}] {:3}%{}", bar, kBarWidth, static_cast<int>(100 * done), estimate);
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), terminal_(isatty(fileno(stderr)) != 0) {}

void Console::say(std::string_view line) {
  erase_bar();
  if (!quiet_) put(fmt::format("{}\n", line));
}

void Console::progress(double done) {
  const double now = clock_.elapsed_ms();
  if (quiet_ || done >= 1 || now < kShortWorkMs || now - shown_ms_ < (terminal_ ? kRedrawMs : kLogLineMs)) return;

  const int tenths = static_cast<int>(10 * done);
  if (!terminal_ && tenths <= shown_tenths_) return;
  const std::string line = progress_line(done, now);
  put(terminal_ ? fmt::format("\r{:<{}}", line, bar_columns_) : line + "\n");
  if (terminal_) bar_columns_ = std::max(bar_columns_, static_cast<int>(line.size()));
  shown_ms_ = now;
  shown_tenths_ = tenths;
}

void Console::erase_bar() {
  if (bar_columns_ > 0) put("\r" + std::string(bar_columns_, ' ') + "\r");
  bar_columns_ = 0;
}

}  // namespace holosum::cli
