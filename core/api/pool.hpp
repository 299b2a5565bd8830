#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace holosum::api {

/// Takes back what destroyed plans or solvers held. That touches no device, so any thread may do it at any time, and a
/// loop that makes one afresh on each round finds the last round's allocations.
template <class Held>
class Pool {
 public:
  void retire(std::unique_ptr<Held> held) {
    const std::scoped_lock lock(mutex_);
    retired_.push_back(std::move(held));
  }

  /// The latest, or else make().
  template <class Make>
  std::unique_ptr<Held> take(Make make) {
    const std::scoped_lock lock(mutex_);
    if (retired_.empty()) return make();
    std::unique_ptr<Held> latest = std::move(retired_.back());
    retired_.pop_back();
    return latest;
  }

  /// Frees all but the latest.
  void trim() {
    const std::scoped_lock lock(mutex_);
    if (retired_.size() > 1) retired_.erase(retired_.begin(), retired_.end() - 1);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    retired_.clear();
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Held>> retired_;
};

}  // namespace holosum::api
