#pragma once

#include <algorithm>
#include <cmath>

namespace holosum::test {

/// The band limit's weight along one axis, by its definition, at `offset` from a source whose footprint reaches
/// `reach`.
inline double footprint_weight(double offset, double reach) {
  const double q = std::clamp(5 * (1 - std::abs(offset) / reach), 0.0, 1.0);
  return q * q * (3 - 2 * q);
}

}  // namespace holosum::test
