#include "app/cli/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace holosum::cli {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void on_signal(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

Interrupt::Interrupt()
    // A signal handler may do no more than set a flag, so a thread passes it on.
    : watcher_([this](const std::stop_token& closing) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleeper;
        while (!closing.stop_requested() && !interrupted) {
          sleeper.wait_for(lock, closing, std::chrono::milliseconds(10), [] { return false; });
        }
        if (interrupted) source_.request_stop();
      }) {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write like any other.
#endif
}

Interrupt::~Interrupt() {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

}  // namespace holosum::cli
