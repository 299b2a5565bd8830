#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace holosum {

/// Threads that share out numbered jobs. One caller at a time, and no job may call its own pool.
class ThreadPool {
 public:
  using Job = std::function<void(std::int64_t index)>;

  /// With 0, as many threads as the process may run on. The caller of run() is one of them.
  explicit ThreadPool(int threads = 0);
  ~ThreadPool();

  [[nodiscard]] int size() const { return size_; }

  /// Calls job(0) to job(count - 1) and waits for them. The first exception stops the rest and is thrown here.
  void run(std::int64_t count, const Job& job);

 private:
  void serve(std::uint64_t round);
  void take_jobs();

  int size_;
  std::mutex mutex_;
  std::condition_variable wake_, idle_;
  const Job* job_ = nullptr;
  std::int64_t count_ = 0;
  std::atomic<std::int64_t> next_ = 0;
  std::uint64_t round_ = 0;
  int busy_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;
};

}  // namespace holosum
