// Keeps the queue of the optimiser's launches within a time budget.
#pragma once

#include <bit>
#include <stop_token>
#include <utility>

#include "core/base/error.hpp"
#include "core/device/memory.hpp"

namespace holosum::picture {

/// How much work suits a device. The cuts decide where sums are rounded, so they follow neither the budget nor the
/// number of threads.
struct Appetite {
  int64_t batch_samples, slice_unknowns, layer_sums;
  int64_t transfer_entries;  ///< So many of a transfer function are quicker to keep than to compute again.
  double bytes_per_second;   ///< Of its memory. Infinite where there are no launches to keep short.
};

/// For an array whose size follows the picture. In a stream, each allocation would cost a frame's time.
template <class T>
void resize_roomily(Buffer<T>& array, size_t size) {
  const size_t grain = std::bit_ceil(size) / 8 + 1;
  array.resize(ceil_div(size, grain) * grain);
  array.resize(size);
}

/// Every launch of the optimiser is bound by the memory, so its bytes tell its time, with no clock.
class Pacer {
 public:
  Pacer() = default;
  Pacer(Memory& memory, const Appetite& appetite, double budget, std::stop_token stop)
      : memory_(&memory), most_bytes_(kShare * budget * appetite.bytes_per_second), stop_(std::move(stop)) {}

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
