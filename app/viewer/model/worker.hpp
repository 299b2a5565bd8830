#pragma once

#include <chrono>
#include <condition_variable>
#include <thread>

#include "app/viewer/model/renderer.hpp"
#include "core/backends/open.hpp"

namespace holosum::viewer {

using OpenDevice = std::function<OpenedBackend(const DeviceChoice&)>;

/// The thread that owns the device. It always works towards the latest request, and sleeps when that is answered.
/// If the GPU is lost it carries on with the CPU.
class Worker {
 public:
  Worker(Board& board, OpenDevice open);
  ~Worker();

  /// Returns the number that Results::answered will reach.
  int64_t submit(const Request& request);
  /// Asks for Results::readout. It interrupts nothing.
  void probe(Texel texel);

 private:
  enum class Task { kNone, kRender, kPlay, kProbe, kRefine };
  using Clock = std::chrono::steady_clock;

  void serve();
  Task await_task();
  void render();
  void play();
  void answer(Activity activity);
  void refine();
  void serve_probe();
  void open_device();
  void lose_device(const std::string& what);
  void fail(Task task, const std::string& what);
  void between_launches(std::optional<Progress> progress);

  Board* board_;
  OpenDevice open_;

  // Shared with the window's thread.
  std::mutex mutex_;
  std::condition_variable wake_;
  Request wanted_, running_;
  int64_t wanted_number_ = 0, running_number_ = 0;
  std::optional<Texel> probe_;
  Task task_ = Task::kNone;
  std::stop_source stop_;
  bool closing_ = false;

  // The worker's own.
  std::optional<Renderer> renderer_;
  DeviceChoice device_;
  bool gpu_lost_ = false, retry_ = false;
  std::optional<Clock::time_point> refine_at_;
  double wasted_ms_ = 0;

  std::thread thread_;
};

}  // namespace holosum::viewer
