#include "app/viewer/gl/slm_presenter.hpp"

#include <chrono>

namespace holosum::viewer::gl {
namespace {

using Clock = std::chrono::steady_clock;

/// Into the texture that is bound, a layer for each channel.
void upload(const SlmImage& image) {
  const FrameShape& shape = image.frame->shape;
  const auto layers = static_cast<int>(image.channels.size());
  const GLenum type = shape.bits > 8 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE;
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, shape.bits > 8 ? GL_R16UI : GL_R8UI, shape.width, shape.height, layers, 0,
               GL_RED_INTEGER, type, nullptr);
  for (int layer = 0; layer < layers; ++layer) {
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, layer, shape.width, shape.height, 1, GL_RED_INTEGER, type,
                    image.frame->channel(image.channels[layer]).data());
  }
}

/// Santec's controller takes all three colours for one level, so wavelengths take turns.
std::vector<SlmImage> images_for(Controller controller, const std::vector<SlmImage>& images) {
  if (controller != Controller::kSantec) return images;
  std::vector<SlmImage> single;
  for (const SlmImage& image : images) {
    for (const int channel : image.channels) single.push_back({image.frame, {channel}});
  }
  return single;
}

}  // namespace

SlmPresenter::SlmPresenter(GLFWwindow* window)
    : thread_([this, window](const std::stop_token& stop) {
        glfwMakeContextCurrent(window);
        try {
          present(window, stop);
        } catch (const std::exception& failure) {
          const std::scoped_lock lock(mutex_);
          failure_ = failure.what();
        }
        glfwMakeContextCurrent(nullptr);
      }) {}

void SlmPresenter::play(const Playlist& playlist) {
  const std::scoped_lock lock(mutex_);
  if (playlist == playlist_) return;
  playlist_ = playlist;
  dirty_ = true;
  wake_.notify_one();
}

void SlmPresenter::redraw() {
  const std::scoped_lock lock(mutex_);
  dirty_ = true;
  wake_.notify_one();
}

std::string SlmPresenter::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void SlmPresenter::present(GLFWwindow* window, const std::stop_token& stop) {
  glfwSwapInterval(1);
  glDisable(GL_DITHER);  // Blending and sRGB conversion start out off.
  const Pass pass("slm.frag");
  const TextureName planes;
  bind_unfiltered(GL_TEXTURE_2D_ARRAY, planes);
  pass.use();

  size_t turn = 0;
  std::vector<SlmImage> images;
  SlmImage uploaded;
  Clock::time_point next_turn = Clock::now();
  while (true) {
    std::unique_lock lock(mutex_);
    const auto is_dirty = [this] { return dirty_; };
    if (playlist_.playhead != nullptr) {
      ++turn;
    } else if (images.size() < 2) {
      wake_.wait(lock, stop, is_dirty);
    } else if (!wake_.wait_until(lock, stop, next_turn, is_dirty)) {
      ++turn;  // One at a time: a late image delays the next, and none is skipped.
      const std::chrono::duration<double> period(1 / playlist_.images_per_second);
      next_turn = std::max(next_turn, Clock::now() - std::chrono::milliseconds(20)) +
                  std::chrono::duration_cast<Clock::duration>(period);
    }
    if (stop.stop_requested()) return;
    const Playlist playlist = playlist_;
    dirty_ = false;
    lock.unlock();

    const Clock::time_point refreshed = Clock::now();
    const std::vector<SlmImage> next =
        playlist.playhead != nullptr ? playlist.playhead->refresh(refreshed, playlist.refresh_rate) : playlist.images;
    if (!next.empty() || images.empty()) {
      images = images_for(playlist.controller, next.empty() ? playlist.images : next);
      if (playlist.playhead != nullptr) turn = 0;
    }

    glViewport(0, 0, playlist.framebuffer[0], playlist.framebuffer[1]);
    glClear(GL_COLOR_BUFFER_BIT);
    if (!images.empty()) {
      const SlmImage& image = images[turn % images.size()];
      if (std::exchange(uploaded, image) != image) upload(image);
      pass.set("bits", image.frame->shape.bits);
      pass.set("santec", playlist.controller == Controller::kSantec ? 1 : 0);
      pass.set("height", playlist.framebuffer[1]);
      pass.draw();
    }
    glfwSwapBuffers(window);
    if (playlist.playhead == nullptr) continue;
    glFinish();  // A driver may queue several swaps, and return before the refresh.
    // A virtual screen has no refresh to wait for.
    const std::chrono::duration<double> period(1 / playlist.refresh_rate);
    if (Clock::now() - refreshed < period / 2) std::this_thread::sleep_until(refreshed + period);
  }
}

}  // namespace holosum::viewer::gl
