#include "app/cli/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace holosum::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> interrupted = false;

extern "C" void on_signal(int /*signal*/) { interrupted = true; }

void handle_signals(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
}

/// Returns false if it was cut short.
bool pause_for(std::chrono::milliseconds time, const std::stop_token& closing) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, closing, time, [&] { return closing.stop_requested(); });
}

}  // namespace

Interrupt::Interrupt() {
  handle_signals(on_signal);
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write like any other.
#endif
  // A signal handler may do no more than set a flag, so a thread passes it on.
  watcher_ = std::jthread([this](const std::stop_token& closing) {
    while (!interrupted) {
      if (!pause_for(10ms, closing)) return;
    }
    source_.request_stop();
    // Wrappers such as timeout(1) send their signal twice, and that must not cut the tidying short.
    if (pause_for(1s, closing)) handle_signals(SIG_DFL);
  });
}

Interrupt::~Interrupt() {
  if (!interrupted) handle_signals(SIG_DFL);
}

}  // namespace holosum::cli
