#include "cuda/runtime/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "cuda/runtime/check.hpp"

namespace holosum::cuda {

constexpr std::size_t kStagingBytes = 4 << 20;

Context::Context(int index) : index_(index), scratch_(*this) {
  check(cudaGetDeviceProperties(&properties_, index), "reading the card's properties");
  const int capability = 10 * properties_.major + properties_.minor;
  if (capability < 75) {
    throw DeviceError(fmt::format("{} is sm_{}, and holosum needs sm_75 or newer", properties_.name, capability));
  }
  int watchdog = 0;
  check(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, index), "asking about the watchdog");
  description_.id = fmt::format("cuda:{}", index);
  description_.name = properties_.name;
  description_.gpu = {index, capability, properties_.multiProcessorCount, properties_.totalGlobalMem, watchdog != 0};
  check(cudaSetDevice(index), "starting the card");
  stream_ = make_stream();
  staging_ = make_pinned<std::byte>(kStagingBytes);
}

// After a lost device every call fails, so this ignores their results.
void Context::release(void* data, std::size_t bytes) noexcept {
  static_cast<void>(cudaSetDevice(index_));
  static_cast<void>(cudaStreamSynchronize(stream_.get()));
  const Stopwatch watch;
  static_cast<void>(cudaFree(data));
  in_use_ -= bytes;
  allocation_ms_ += watch.elapsed_ms();
}

cudaStream_t Context::stream() const {
  check(cudaSetDevice(index_), "selecting the card");
  return stream_.get();
}

void* Context::scratch(std::size_t bytes) {
  scratch_.resize(std::max<std::size_t>(bytes, 1 << 20));
  return scratch_.data();
}

void* Context::allocate(std::size_t bytes) {
  finish();  // So that the time left out below is the allocation's alone.
  const Stopwatch watch;
  void* data = nullptr;
  try {
    check(cudaMalloc(&data, bytes), "allocating memory");
  } catch (const OutOfDeviceMemory&) {
    const std::size_t free = available_bytes();
    throw OutOfDeviceMemory(
        fmt::format("{} has {:.0f} MB free, and {:.0f} MB more are needed. Lower --size or --workspace, or use "
                    "--device cpu",
                    description_.name, static_cast<double>(free) / 1e6, static_cast<double>(bytes) / 1e6));
  }
  in_use_ += bytes;
  peak_ = std::max(peak_, in_use_);
  allocation_ms_ += watch.elapsed_ms();
  return data;
}

std::size_t Context::available_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaSetDevice(index_), "selecting the card");
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return free;
}

void Context::fill(void* data, std::byte value, std::size_t bytes) {
  if (bytes > 0) check(cudaMemsetAsync(data, static_cast<int>(value), bytes, stream()), "filling memory");
}

void Context::copy(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "copying on the card");
}

// From ordinary memory, cudaMemcpyAsync returns once it has staged the bytes, but may first wait for queued kernels.
// Job lists must not wait, so small uploads go through a pinned ring.
void Context::upload(void* to, const void* from_host, std::size_t bytes) {
  if (bytes == 0) return;
  if (bytes >= Courier::kWorthwhileBytes)
    return courier_.copy(to, from_host, bytes, cudaMemcpyHostToDevice, index_, stream());
  if (bytes <= kStagingBytes / 4) {
    if (staged_ + bytes > kStagingBytes) finish();
    from_host = std::memcpy(staging_.get() + staged_, from_host, bytes);
    staged_ += (bytes + 255) / 256 * 256;
  }
  check(cudaMemcpyAsync(to, from_host, bytes, cudaMemcpyHostToDevice, stream()), "copying to the card");
}

void Context::download(void* to_host, const void* from, std::size_t bytes) {
  if (bytes >= Courier::kWorthwhileBytes)
    return courier_.copy(to_host, from, bytes, cudaMemcpyDeviceToHost, index_, stream());
  if (bytes > 0) check(cudaMemcpyAsync(to_host, from, bytes, cudaMemcpyDeviceToHost, stream()), "copying to the host");
  finish();
}

void Context::follow(void* other) {
  constexpr std::string_view kDoing = "joining the caller's stream";
  cudaStream_t own = stream();
  followed_ = make_event();
  check(cudaEventRecord(followed_.get(), static_cast<cudaStream_t>(other)), kDoing);
  check(cudaStreamWaitEvent(own, followed_.get()), kDoing);
  check(cudaEventRecord(followed_.get(), own), kDoing);
}

std::function<double()> Context::hand_over(void* other) {
  constexpr std::string_view kDoing = "handing a result to the caller's stream";
  cudaStream_t own = stream();
  const std::shared_ptr<CUevent_st> begun = std::move(followed_), ended = make_event();
  check(cudaEventRecord(ended.get(), own), kDoing);
  check(cudaStreamWaitEvent(static_cast<cudaStream_t>(other), ended.get()), kDoing);
  return [=] {
    float ms = 0;
    check(cudaEventSynchronize(ended.get()), "waiting for the card");
    check(cudaEventElapsedTime(&ms, begun.get(), ended.get()), "timing a call");
    return double{ms};
  };
}

void Context::finish() {
  check(cudaStreamSynchronize(stream()), "waiting for the card");
  staged_ = 0;
}

}  // namespace holosum::cuda
