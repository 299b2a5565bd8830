#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>

#include "core/base/portable.hpp"

namespace holosum {

/// An array in a back end's memory: only that back end's kernels may look inside. It has no iterators and does not
/// convert to or from a std::span, so that the host cannot be handed one by mistake.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  HOLOSUM_HD DeviceSpan(T* data, size_t size) : data_(data), size_(size) {}
  template <class Mutable>
    requires std::same_as<const Mutable, T>
  HOLOSUM_HD DeviceSpan(DeviceSpan<Mutable> other) : DeviceSpan(other.data(), other.size()) {}

  [[nodiscard]] HOLOSUM_HD T* data() const { return data_; }
  [[nodiscard]] HOLOSUM_HD size_t size() const { return size_; }
  [[nodiscard]] HOLOSUM_HD size_t size_bytes() const { return size_ * sizeof(T); }
  [[nodiscard]] HOLOSUM_HD bool empty() const { return size_ == 0; }

  [[nodiscard]] HOLOSUM_HD DeviceSpan first(size_t count) const { return {data_, count}; }
  [[nodiscard]] HOLOSUM_HD DeviceSpan subspan(size_t offset) const { return {data_ + offset, size_ - offset}; }
  [[nodiscard]] HOLOSUM_HD DeviceSpan subspan(size_t offset, size_t count) const { return {data_ + offset, count}; }
  [[nodiscard]] DeviceSpan<const std::byte> bytes() const {
    return {reinterpret_cast<const std::byte*>(data_), size_bytes()};
  }

  /// For kernels.
  HOLOSUM_HD T& operator[](size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace holosum
