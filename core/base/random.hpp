// Random numbers as pure functions of a seed and an index, so that no result depends on threads or devices.
#pragma once

#include "core/base/portable.hpp"

namespace holosum {

/// The SplitMix64 generator's output at position `index`. Its result serves as the seed of a further stream.
HOLOSUM_HD inline uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t z = seed * 0xD1342543DE82EF95ULL + (index + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
  return z ^ (z >> 31);
}

/// Uniform in [0, 1).
HOLOSUM_HD inline float random_unit(uint64_t seed, uint64_t index) {
  return static_cast<float>(static_cast<uint32_t>(random_bits(seed, index) >> 40)) * 0x1p-24F;
}

}  // namespace holosum
