#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "core/optics/optics.hpp"
#include "core/pipeline/backend.hpp"

namespace holosum::viewer {

/// Rows from the top, in a back end's memory.
struct DevicePicture {
  int64_t width = 0, height = 0;
  Pair pitch{};            ///< Metres per pixel.
  std::optional<int> gpu;  ///< The card that holds it; none for the host.
  const Rgba* pixels = nullptr;
  Pair centre{};  ///< Its x and y.
};

/// Hands pictures from the worker to the window without moving them off their device. There are three buffers, one
/// being painted, one ready and one being read, so that neither side waits for the other.
class PictureExchange {
 public:
  /// For the worker. `paint` fills the span that it is given.
  void publish(Backend& backend, const Grid& grid, const std::function<void(DeviceSpan<Rgba>)>& paint);
  /// For the worker, before its back end closes.
  void release();

  /// For the window. Calls `read` if there is a picture that it has not seen.
  void take(const std::function<void(const DevicePicture&)>& read);

 private:
  struct Slot {
    std::optional<Buffer<Rgba>> buffer;
    DevicePicture picture;
  };

  std::mutex swap_mutex_, read_mutex_;
  Slot painting_, ready_, reading_;
  bool unseen_ = false;
};

}  // namespace holosum::viewer
