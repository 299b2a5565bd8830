#include "cuda/runtime/courier.hpp"

#include <algorithm>
#include <cstring>

namespace holosum::cuda {

void Courier::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, int card, cudaStream_t stream) {
  const bool outward = kind == cudaMemcpyHostToDevice;
  const std::string_view doing = outward ? "copying to the card" : "copying to the host";
  const std::scoped_lock lock(mutex_);
  if (!pieces_) {
    for (Event& event : arrived_) event = make_event(cudaEventDisableTiming);
    pieces_ = make_pinned<std::byte>(kHands * kPieceBytes);
  }
  // So that only this thread waits for the work that is queued.
  check(cudaStreamSynchronize(stream), doing);
  // Each hand has one stretch, so that no two fault in the same huge page.
  const std::size_t share = (bytes + kHands - 1) / kHands;
  pool_.run(kHands, [&](std::int64_t hand) {
    check(cudaSetDevice(card), doing);
    std::byte* const piece = pieces_.get() + hand * kPieceBytes;
    const std::size_t end = std::min(bytes, (hand + 1) * share);
    for (std::size_t first = hand * share; first < end; first += kPieceBytes) {
      const std::size_t size = std::min(kPieceBytes, end - first);
      std::byte* const target = static_cast<std::byte*>(to) + first;
      const std::byte* const source = static_cast<const std::byte*>(from) + first;
      if (outward) std::memcpy(piece, source, size);
      check(cudaMemcpyAsync(outward ? target : piece, outward ? piece : source, size, kind, stream), doing);
      check(cudaEventRecord(arrived_[hand].get(), stream), doing);
      check(cudaEventSynchronize(arrived_[hand].get()), doing);
      if (!outward) std::memcpy(target, piece, size);
    }
  });
}

}  // namespace holosum::cuda
