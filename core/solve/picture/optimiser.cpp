#include "core/solve/picture/optimiser.hpp"

namespace holosum {

PictureScore overall(std::span<const PictureResult> channels) {
  double error = 0, light = 0, lit = 0;
  for (const PictureResult& channel : channels) {
    if (channel.best.light == 0) continue;
    error += std::pow(10, -channel.best.psnr / 10);
    light += channel.best.light;
    ++lit;
  }
  return lit > 0 ? PictureScore{-10 * std::log10(error / lit), light / lit} : PictureScore{};
}

}  // namespace holosum
