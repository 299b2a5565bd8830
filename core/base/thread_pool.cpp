#include "core/base/thread_pool.hpp"

#include <algorithm>
#include <utility>

#ifdef __linux__
#include <sched.h>
#endif

namespace holosum {
namespace {

int usable_cores() {
#ifdef __linux__
  // Slurm, mpirun and taskset grant a part of the machine, which hardware_concurrency() does not see.
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

ThreadPool::ThreadPool(int threads) : size_(threads > 0 ? threads : usable_cores()) {}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  wake_.notify_all();
}

void ThreadPool::run(std::int64_t count, const Job& job) {
  if (count <= 1 || size_ == 1) {
    for (std::int64_t i = 0; i < count; ++i) job(i);
    return;
  }
  std::unique_lock lock(mutex_);
  while (std::cmp_less(workers_.size(), size_ - 1)) workers_.emplace_back([this, round = round_] { serve(round); });
  job_ = &job;
  count_ = count;
  next_ = 0;
  ++round_;
  lock.unlock();
  wake_.notify_all();
  take_jobs();
  lock.lock();
  job_ = nullptr;
  idle_.wait(lock, [this] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(std::uint64_t round) {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return closing_ || (job_ != nullptr && round_ != round); });
    if (closing_) return;
    round = round_;
    ++busy_;
    lock.unlock();
    take_jobs();
    lock.lock();
    if (--busy_ == 0) idle_.notify_one();
  }
}

void ThreadPool::take_jobs() {
  std::unique_lock lock(mutex_);
  const Job* const job = job_;
  lock.unlock();
  try {
    for (std::int64_t i = next_++; job != nullptr && i < count_; i = next_++) (*job)(i);
  } catch (...) {
    lock.lock();
    next_ = count_;
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace holosum
