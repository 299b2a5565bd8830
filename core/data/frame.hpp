// The grey levels that a modulator is given.
#pragma once

#include <span>
#include <vector>

#include "core/base/portable.hpp"
#include "core/device/memory.hpp"

namespace holosum {

/// A frame is stored channel after channel, each row after row from the top, with no padding. A texel holds a level
/// from 0 to 2^bits - 1, in one byte up to 8 bits (so 0 or 1 at 1 bit) and in a native uint16_t above.
struct FrameShape {
  int64_t width = 0, height = 0;
  int channels = 1;
  int bits = 8;  ///< 1, 8, 10, 12 or 16.

  [[nodiscard]] HOLOSUM_HD int max_level() const { return (1 << bits) - 1; }
  [[nodiscard]] HOLOSUM_HD size_t texel_bytes() const { return bits > 8 ? 2 : 1; }
  [[nodiscard]] HOLOSUM_HD size_t channel_bytes() const { return width * height * texel_bytes(); }
  [[nodiscard]] HOLOSUM_HD size_t bytes() const { return channels * channel_bytes(); }
  bool operator==(const FrameShape&) const = default;
};

/// One channel of a frame, wherever it is stored. `texel` is row * width + column.
struct Levels {
  uint8_t* data;
  bool wide;

  [[nodiscard]] HOLOSUM_HD int get(int64_t texel) const {
    return wide ? reinterpret_cast<const uint16_t*>(data)[texel] : data[texel];
  }
  HOLOSUM_HD void set(int64_t texel, int level) const {
    if (wide) {
      reinterpret_cast<uint16_t*>(data)[texel] = static_cast<uint16_t>(level);
    } else {
      data[texel] = static_cast<uint8_t>(level);
    }
  }
};

/// A frame on the host.
struct Frame {
  FrameShape shape;
  std::vector<uint8_t> bytes;

  [[nodiscard]] std::span<const uint8_t> channel(int index) const {
    return std::span(bytes).subspan(index * shape.channel_bytes(), shape.channel_bytes());
  }
  [[nodiscard]] int level(int index, int64_t column, int64_t row) const {
    return Levels{const_cast<uint8_t*>(channel(index).data()), shape.bits > 8}.get(row * shape.width + column);
  }
  bool operator==(const Frame&) const = default;
};

/// A frame in a back end's memory.
class DeviceFrame {
 public:
  explicit DeviceFrame(Memory& memory, const FrameShape& shape = {}) : shape_(shape), bytes_(memory, shape.bytes()) {}

  /// Keeps the allocation if it is large enough.
  void reshape(const FrameShape& shape) {
    bytes_.resize(shape.bytes());
    shape_ = shape;
  }
  void assign(const Frame& frame) {
    bytes_.assign(frame.bytes);
    shape_ = frame.shape;
  }
  [[nodiscard]] Frame to_host() const { return {shape_, bytes_.to_host()}; }

  [[nodiscard]] const FrameShape& shape() const { return shape_; }
  [[nodiscard]] DeviceSpan<uint8_t> bytes() const { return bytes_.span(); }
  [[nodiscard]] Levels channel(int index) const {
    return {bytes_.data() + index * shape_.channel_bytes(), shape_.bits > 8};
  }

 private:
  FrameShape shape_;
  Buffer<uint8_t> bytes_;
};

}  // namespace holosum
