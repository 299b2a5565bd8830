// Keeps the optimiser's launches, and the queue of them, within a time budget.
#pragma once

#include <algorithm>
#include <stop_token>
#include <utility>

#include "core/base/error.hpp"
#include "core/device/memory.hpp"

namespace holosum::picture {

/// How much work suits a device.
struct Appetite {
  int64_t batch_samples;
  double bytes_per_second;  ///< Of its memory. Infinite where there are no launches to keep short.
};

/// Every launch of the optimiser is bound by the memory, so its bytes tell its time, with no clock: the same card then
/// cuts the work in the same way, and rounds alike.
class Pacer {
 public:
  Pacer() = default;
  Pacer(Memory& memory, const Appetite& appetite, double budget, std::stop_token stop)
      : memory_(&memory), most_bytes_(kShare * budget * appetite.bytes_per_second), stop_(std::move(stop)) {}

  [[nodiscard]] int64_t items_per_launch(int bytes_each) const {
    return static_cast<int64_t>(std::clamp(most_bytes_ / bytes_each, 0x1p16, 0x1p40));
  }

  /// Call it before queuing work that moves so many bytes. Throws Cancelled.
  void queue(double bytes) {
    queued_ += bytes;
    if (queued_ > most_bytes_) {
      memory_->finish();
      queued_ = bytes;
    }
    if (stop_.stop_requested()) throw Cancelled();
  }

 private:
  static constexpr double kShare = 0.5;  ///< Of the data sheet's bandwidth, which a pass can count on.

  Memory* memory_ = nullptr;
  double most_bytes_ = 0, queued_ = 0;
  std::stop_token stop_;
};

}  // namespace holosum::picture
