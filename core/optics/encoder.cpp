#include "core/optics/encoder.hpp"

#include <algorithm>

namespace holosum {

std::vector<double> laser_weights(std::span<const FieldStrength> channels) {
  double strongest = 0;
  for (const FieldStrength& channel : channels) strongest = std::max(strongest, channel.laser_power);
  std::vector<double> weights;
  for (const FieldStrength& channel : channels) weights.push_back(strongest > 0 ? channel.laser_power / strongest : 1);
  return weights;
}

}  // namespace holosum
