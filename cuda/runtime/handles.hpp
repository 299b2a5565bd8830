// Owners of CUDA's handles. After a lost device every release fails, so their results are ignored.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "cuda/runtime/check.hpp"

namespace holosum::cuda {

template <auto kRelease>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    static_cast<void>(kRelease(handle));
  }
};

using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;

inline Event make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return Event(event);
}

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

/// Host memory that the card can write while the host does something else.
template <class T>
using Pinned = std::unique_ptr<T[], Releaser<cudaFreeHost>>;

template <class T>
Pinned<T> make_pinned(std::size_t count) {
  void* data = nullptr;
  check(cudaMallocHost(&data, count * sizeof(T)), "allocating pinned memory");
  return Pinned<T>(static_cast<T*>(data));
}

}  // namespace holosum::cuda
