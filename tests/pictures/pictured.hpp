// Pictures whose right look is known, and a measure of frames that shares nothing with the optimiser.
#pragma once

#include <functional>

#include "core/data/colour.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {

using Painting = std::function<double(int64_t column, int64_t row)>;

/// `light` is linear, and `height` in pixels.
inline Cloud picture_of(int64_t width, int64_t rows, const Painting& light, const Painting& height = {}) {
  Cloud cloud{.from_picture = true, .picture_size = {width, rows}};
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < width; ++column) {
      cloud.positions.push_back({column - 0.5 * (width - 1), 0.5 * (rows - 1) - row, height ? height(column, row) : 0});
      const float level = srgb_encoded(static_cast<float>(light(column, row)));
      cloud.colours.push_back({level, level, level});
    }
  }
  return cloud;
}

class Pictured : public Staged {
 protected:
  static constexpr int64_t kWidth = 160, kHeight = 96;

  Pictured() {
    settings.hologram.size = {kWidth, kHeight};
    settings.scene.fill = 1;
    settings.scene.distance = 0.012;
  }

  /// Soft patches of light, on black.
  static double patches(int64_t column, int64_t row) {
    const double x = static_cast<double>(column) / kWidth, y = static_cast<double>(row) / kHeight;
    return square(std::sin(2 * kPi * x) * std::sin(kPi * y) * (0.8 + 0.2 * std::cos(30 * y)));
  }

  std::vector<Seen> sight(int channel = 0) { return download(backend().memory(), pipeline().sight(channel)); }
  std::vector<float> image() {
    return download(backend().memory(), imager().mean(settings.hologram.frames).intensity());
  }

  /// Of an image's amplitude against the light's, after the best gain, from column `first` to `end`.
  static double psnr(std::span<const float> seen, const Painting& light, int64_t first = 0, int64_t end = kWidth) {
    double aa = 0, at = 0, tt = 0;
    for (int64_t row = 0; row < kHeight; ++row) {
      for (int64_t column = first; column < end; ++column) {
        aa += seen[row * kWidth + column];
        at += std::sqrt(seen[row * kWidth + column] * light(column, row));
        tt += light(column, row);
      }
    }
    return -10 * std::log10((tt - at * at / aa) / static_cast<double>((end - first) * kHeight));
  }

  /// What `measure` gives for plain frames from random sources.
  double plain(const std::function<double()>& measure) {
    const Settings before = settings;
    settings.encoding.optimise = 0;
    settings.scene.source_phase = SourcePhase::kRandom;
    const double value = measure();
    settings = before;
    return value;
  }
};

}  // namespace holosum::test
