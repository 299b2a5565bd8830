#include "core/scene/hiding.hpp"

namespace holosum {

DepthPyramid::DepthPyramid(const Box<float>& bounds, float spacing, int64_t count, Buffer<uint32_t>& storage) {
  constexpr int kMostSide = 4096, kMargin = 4, kStep = 1 << kLevels;
  constexpr float kMostPixelsPerPoint = 16;
  const vec3 size = bounds.size();
  const float side = std::min<float>(kMostSide, std::sqrt(kMostPixelsPerPoint * count));
  // The last term keeps the bias above the rounding of z, in a model that is seen end on.
  const float pixel_size = std::max({kRadius * spacing / kUsualPixels, size.x / side, size.y / side, size.z * 1e-6F});
  if (!(pixel_size > 0)) return;

  pixels_per_unit_ = 1 / pixel_size;
  corner_ = bounds.min - kMargin * pixel_size;
  const auto pixels = [&](float length) {
    return ceil_div(static_cast<int>(length * pixels_per_unit_) + 2 * kMargin, kStep) * kStep;
  };
  width_ = pixels(size.x);
  height_ = pixels(size.y);

  // Room for the largest pyramid of so many points, so that turning the model allocates nothing.
  storage.resize(square<size_t>(static_cast<size_t>(side) + 2 * kMargin + kStep) * 4 / 3);
  storage.resize(level_start(kLevels));
  storage.zero();
  depths_ = storage.data();
}

}  // namespace holosum
