#pragma once

#include "core/base/random.hpp"

namespace holosum {

/// The index of pick `i` of `picks` among `count` items, which are at least as many. It is one at random from each of
/// `picks` equal runs, since a fixed stride would take only some columns of a scan that is stored in rows.
HOLOSUM_HD inline int64_t pick(int64_t i, int64_t picks, int64_t count) {
  const int64_t first = i * count / picks, end = (i + 1) * count / picks;
  return first + static_cast<int64_t>(random_bits(0, i) % static_cast<uint64_t>(end - first));
}

/// The seeds of a frame's two random streams.
inline uint64_t phase_seed(int64_t seed, int64_t frame) { return random_bits(seed, 2 * frame); }
inline uint64_t surface_seed(int64_t seed, int64_t frame) { return random_bits(seed, 2 * frame + 1); }

}  // namespace holosum
