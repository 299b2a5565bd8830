// Large copies between the card and ordinary host memory. The driver stages those on one thread, which also has to
// fault in every new page, and that takes many times as long as the sum that they carry.
#pragma once

#include <array>
#include <mutex>

#include "core/base/thread_pool.hpp"
#include "cuda/runtime/handles.hpp"

namespace holosum::cuda {

/// Each of a few threads takes pieces through a pinned buffer of its own.
class Courier {
 public:
  static constexpr std::size_t kWorthwhileBytes = 8 << 20;

  /// Ordered on the stream, which is that of `card`. The copy is complete when it returns.
  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, int card, cudaStream_t stream);

 private:
  static constexpr int kHands = 6;
  static constexpr std::size_t kPieceBytes = 1 << 20;

  std::mutex mutex_;
  Pinned<std::byte> pieces_;
  std::array<Event, kHands> arrived_;
  ThreadPool pool_{kHands};
};

}  // namespace holosum::cuda
