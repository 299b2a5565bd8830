#include "core/solve/fit/picture_reading.hpp"

#include "core/base/thread_pool.hpp"
#include "core/io/read/input.hpp"

namespace holosum::fit {
namespace {

constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

/// The mean count about a place, with weights that fall to 0 at `reach` pixels.
float mean_about(const Photograph& photograph, const Pair& pixel, double reach) {
  const auto [x, y] = pixel;
  if (!(std::min(x, y) > reach - 1 && x + reach < photograph.width && y + reach < photograph.height)) return kUnknown;
  double sum = 0, total = 0;
  for (auto row = static_cast<int64_t>(std::ceil(y - reach)); row <= y + reach; ++row) {
    for (auto column = static_cast<int64_t>(std::ceil(x - reach)); column <= x + reach; ++column) {
      const int count = photograph.counts[row * photograph.width + column];
      if (count >= photograph.full_scale) return kUnknown;
      const double weight = (reach - std::abs(column - x)) * (reach - std::abs(row - y));
      sum += weight * count;
      total += weight;
    }
  }
  return static_cast<float>(sum / total);
}

}  // namespace

void read_picture(const CameraMap& camera, const Capture& capture, const Grid& grid, double texel,
                  std::array<bool, 2> flips, std::span<float> amplitudes) {
  const Photograph& photograph = capture.photograph;
  camera.require_size(photograph.width, photograph.height);
  // These weights and a pixel's own width together blur as much as the square does.
  const Pair middle = camera.pixel({0, 0}), next = camera.pixel({texel, 0});
  const double side = std::hypot(next[0] - middle[0], next[1] - middle[1]);
  const double reach = std::sqrt(std::max(1.0, (square(side) - 1) / 2));
  std::vector<float> counts(amplitudes.size(), kUnknown);
  ThreadPool().run(grid.height, [&](int64_t row) {
    for (int64_t column = 0, i = row * grid.width; column < grid.width; ++column, ++i) {
      const Pair place{grid.x(column) * (flips[0] ? -1 : 1), grid.y(row) * (flips[1] ? -1 : 1)};
      if (!std::isnan(amplitudes[i])) counts[i] = mean_about(photograph, camera.pixel(place), reach);
    }
  });

  const double black = camera.black * photograph.full_scale;
  double counted = 0, predicted_power = 0;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (std::isnan(counts[i])) continue;
    counted += counts[i] - black;
    predicted_power += square(amplitudes[i]);
  }
  const double gain = counted / predicted_power;
  double error = 0;
  for (size_t i = 0; i < counts.size(); ++i) {
    const float predicted = std::exchange(amplitudes[i], kUnknown);
    if (std::isnan(counts[i]) || !(gain > 0)) continue;
    amplitudes[i] = static_cast<float>(std::sqrt(std::max(0.0, (counts[i] - black) / gain)));
    error += square(amplitudes[i] - predicted);
  }
  constexpr double kWorstMisfit = 0.5;
  if (!(gain > 0 && error < square(kWorstMisfit) * predicted_power)) {
    refuse("{} does not match its frame: the camera has moved, or the bench has changed. Calibrate it again",
           capture.name);
  }
}

}  // namespace holosum::fit
