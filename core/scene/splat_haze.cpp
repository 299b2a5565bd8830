#include "core/scene/splat_haze.hpp"

namespace holosum {

std::vector<SplatLayer> cut_layers(std::span<const uint32_t> starts, double front, double back) {
  constexpr int kParts = 64;  // A layer has at most this part of the depth, and not much more of the splats.
  std::vector<SplatLayer> layers;
  for (int bin = 0; bin < kDepthBins; ++bin) {
    if (starts[bin + 1] == starts[bin]) continue;
    if (layers.empty() || bin - layers.back().first_bin >= kDepthBins / kParts ||
        starts[bin] - starts[layers.back().first_bin] >= starts[kDepthBins] / kParts) {
      layers.push_back({bin});
    }
    layers.back().end_bin = bin + 1;
    layers.back().z = front + (back - front) * (layers.back().first_bin + bin + 1) / (2 * kDepthBins);
  }
  return layers;
}

}  // namespace holosum
