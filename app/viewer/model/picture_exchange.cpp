#include "app/viewer/model/picture_exchange.hpp"

namespace holosum::viewer {

void PictureExchange::publish(Backend& backend, const Grid& grid, const std::function<void(DeviceSpan<Rgba>)>& paint) {
  if (!painting_.buffer) painting_.buffer.emplace(backend.memory());
  painting_.buffer->resize(grid.texels());
  paint(painting_.buffer->span());
  backend.memory().finish();

  const auto& gpu = backend.description().gpu;
  painting_.picture = {.width = grid.width,
                       .height = grid.height,
                       .pitch = {grid.pitch_x, grid.pitch_y},
                       .gpu = gpu ? std::optional(gpu->index) : std::nullopt,
                       .pixels = painting_.buffer->data(),
                       .centre = {grid.x(0.5 * (grid.width - 1)), grid.y(0.5 * (grid.height - 1))}};
  const std::scoped_lock lock(swap_mutex_);
  std::swap(painting_, ready_);
  unseen_ = true;
}

void PictureExchange::release() {
  const std::scoped_lock lock(read_mutex_, swap_mutex_);
  for (Slot* slot : {&painting_, &ready_, &reading_}) slot->buffer.reset();
  unseen_ = false;
}

void PictureExchange::take(const std::function<void(const DevicePicture&)>& read) {
  const std::scoped_lock reading(read_mutex_);
  {
    const std::scoped_lock lock(swap_mutex_);
    if (!std::exchange(unseen_, false)) return;
    std::swap(ready_, reading_);
  }
  read(reading_.picture);
}

}  // namespace holosum::viewer
