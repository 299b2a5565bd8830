#include "core/solve/picture/optimiser.hpp"

namespace holosum {

PictureScore overall(std::span<const PictureResult> channels) {
  PictureScore all;
  double error = 0, lit = 0;
  for (const PictureResult& channel : channels) {
    if (channel.best.light == 0) continue;
    error += std::pow(10, -channel.best.psnr / 10);
    all.light += channel.best.light;
    all.lit_error = std::max(all.lit_error, channel.best.lit_error);
    all.ripple = std::max(all.ripple, channel.best.ripple);
    ++lit;
  }
  if (lit == 0) return {};
  all.psnr = -10 * std::log10(error / lit);
  all.light /= lit;
  return all;
}

}  // namespace holosum
