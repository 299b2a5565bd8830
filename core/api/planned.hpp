// What a Plan keeps on its device.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "core/pipeline/backend.hpp"

namespace holosum::api {

struct Planned {
  struct Colour {
    explicit Colour(Backend& backend) : sources(backend.memory()), sums(backend.engine(), backend.propagator()) {}

    Sum sum;
    Buffer<Source> sources;
    Operator sums;
  };

  std::deque<Colour> colours;
  int64_t points = 0;
  EngineOptions options;
  std::optional<SlopeAxes> axes;  ///< None for a model, whose fit moves every point with every other.
};

/// Takes back what destroyed plans held. That touches no device, so any thread may do it at any time, and a loop that
/// plans afresh on each round finds the last round's allocations.
class PlanPool {
 public:
  void retire(std::unique_ptr<Planned> planned) {
    const std::scoped_lock lock(mutex_);
    retired_.push_back(std::move(planned));
  }

  std::unique_ptr<Planned> take() {
    const std::scoped_lock lock(mutex_);
    if (retired_.empty()) return std::make_unique<Planned>();
    std::unique_ptr<Planned> latest = std::move(retired_.back());
    retired_.pop_back();
    return latest;
  }

  /// Frees all but the latest.
  void trim() {
    const std::scoped_lock lock(mutex_);
    if (retired_.size() > 1) retired_.erase(retired_.begin(), retired_.end() - 1);
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Planned>> retired_;
};

}  // namespace holosum::api
