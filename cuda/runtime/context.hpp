#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/device/description.hpp"
#include "core/device/memory.hpp"
#include "cuda/runtime/courier.hpp"
#include "cuda/runtime/timed_launch.hpp"

namespace holosum::cuda {

/// One card: its stream and its memory.
class Context final : public Memory {
 public:
  explicit Context(int index);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() override { scratch_.release(); }

  [[nodiscard]] const DeviceDescription& description() const { return description_; }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }

  /// Makes this card the calling thread's, and returns the stream for its work. Call it for every launch.
  [[nodiscard]] cudaStream_t stream() const;

  /// Device memory for a kernel's own use, valid until the next call.
  void* scratch(std::size_t bytes);

  void* allocate(std::size_t bytes) override;
  void release(void* data, std::size_t bytes) noexcept override;
  void fill(void* data, std::byte value, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void upload(void* to, const void* from_host, std::size_t bytes) override;
  void download(void* to_host, const void* from, std::size_t bytes) override;
  void finish() override;
  void follow(void* other) override;
  std::function<double()> hand_over(void* other) override;
  [[nodiscard]] std::size_t bytes_in_use() const override { return in_use_; }
  [[nodiscard]] std::size_t peak_bytes() const override { return peak_; }
  [[nodiscard]] std::size_t available_bytes() const override;

  /// The host time that allocations have taken so far, which timings leave out.
  [[nodiscard]] double allocation_ms() const { return allocation_ms_; }

  LaunchTimer* timer = nullptr;  ///< Null unless launches are being timed.

 private:
  int index_;
  cudaDeviceProp properties_{};
  DeviceDescription description_;
  Stream stream_;
  Event followed_;
  std::size_t in_use_ = 0, peak_ = 0;
  double allocation_ms_ = 0;
  Buffer<std::byte> scratch_;
  Pinned<std::byte> staging_;
  std::size_t staged_ = 0;
  Courier courier_;
};

}  // namespace holosum::cuda
