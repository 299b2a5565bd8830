#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/device/span.hpp"

namespace holosum {

/// A back end's memory: the host's for the CPU, the card's for CUDA. Calls are ordered with the back end's kernels.
class Memory {
 public:
  virtual ~Memory() = default;

  /// Uninitialised, and aligned for any vector load or texture. Throws OutOfDeviceMemory.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* data, std::size_t bytes) noexcept = 0;
  virtual void fill(void* data, std::byte value, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// The host's side may be reused as soon as either of these returns.
  virtual void upload(void* to, const void* from_host, std::size_t bytes) = 0;
  virtual void download(void* to_host, const void* from, std::size_t bytes) = 0;
  /// Waits until the back end has nothing left to do.
  virtual void finish() = 0;

  /// Work from now on comes after all that another cudaStream_t holds. The CPU has none to wait for.
  virtual void follow(void* /*stream*/) {}
  /// Later work on that stream comes after all of the back end's. The result waits for that work, and returns the
  /// milliseconds since follow().
  virtual std::function<double()> hand_over(void* /*stream*/) { return {}; }

  [[nodiscard]] virtual std::size_t bytes_in_use() const = 0;
  [[nodiscard]] virtual std::size_t peak_bytes() const = 0;
  /// How many more could be allocated and used now. It asks the system, so it is slow.
  [[nodiscard]] virtual std::size_t available_bytes() const = 0;
};

template <class T>
std::vector<std::remove_const_t<T>> download(Memory& memory, DeviceSpan<T> from) {
  std::vector<std::remove_const_t<T>> host(from.size());
  memory.download(host.data(), from.data(), from.size_bytes());
  return host;
}

template <class T>
void clear(Memory& memory, DeviceSpan<T> values) {
  memory.fill(values.data(), std::byte{0}, values.size_bytes());
}

/// Owns an array in a back end's memory, which must outlive it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Buffer(Memory& memory, std::size_t size = 0) : memory_(&memory) { resize(size); }
  Buffer(Buffer&& other) noexcept
      : memory_(other.memory_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { release(); }

  /// Keeps the allocation if it is large enough. Otherwise the contents are lost.
  void resize(std::size_t size) {
    if (size > capacity_) {
      // A small array that has grown once will grow again, and on a GPU each time costs a wait for all queued work.
      const std::size_t capacity = capacity_ > 0 && size * sizeof(T) < (8U << 20) ? 2 * size : size;
      release();
      data_ = static_cast<T*>(memory_->allocate(capacity * sizeof(T)));
      capacity_ = capacity;
    }
    size_ = size;
  }
  /// As resize(), for memory that has a budget: it takes no room to grow into.
  void resize_exactly(std::size_t size) {
    if (size > capacity_) release();
    resize(size);
  }

  void release() noexcept {
    if (data_ != nullptr) memory_->release(data_, capacity_ * sizeof(T));
    data_ = nullptr;
    size_ = capacity_ = 0;
  }
  void assign(std::span<const T> host) {
    resize(host.size());
    memory_->upload(data_, host.data(), host.size_bytes());
  }
  void copy(DeviceSpan<const T> from) {
    resize(from.size());
    memory_->copy(data_, from.data(), from.size_bytes());
  }
  void zero() { clear(*memory_, span()); }
  [[nodiscard]] std::vector<T> to_host() const { return download(*memory_, span()); }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] DeviceSpan<T> span() const { return {data_, size_}; }

 private:
  Memory* memory_;
  T* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace holosum
