#include "core/optics/encoder.hpp"

#include <algorithm>

namespace holosum {

// A frame holds g U plus noise, where g = overlap / power. Light of intensity 1 / g^2 restores U.
FieldStrength FieldSums::strength(Encoding encoding) const {
  if (power == 0) return {};
  if (encoding == Encoding::kPhase) return {rms(), square(power / overlap)};
  // An amplitude frame's image has a quarter of its swing; the rest is the mean and the twin.
  return {rms(), square(power / overlap * (modulates_phase(encoding) ? 1 : 4))};
}

FieldStrength Encoder::measure(std::span<const DeviceSpan<const Complex>> bands, Encoding encoding) {
  FieldSums sums;
  for (const DeviceSpan<const Complex> band : bands) sums = sums + add_up(band);
  if (encoding != Encoding::kPhase) {
    sums.overlap = 0;
    for (const DeviceSpan<const Complex> band : bands) sums.overlap += clipped_overlap(band, sums.rms());
  }
  return sums.strength(encoding);
}

std::vector<double> laser_weights(std::span<const FieldStrength> channels) {
  double strongest = 0;
  for (const FieldStrength& channel : channels) strongest = std::max(strongest, channel.laser_power);
  std::vector<double> weights;
  for (const FieldStrength& channel : channels) weights.push_back(strongest > 0 ? channel.laser_power / strongest : 0);
  return weights;
}

}  // namespace holosum
