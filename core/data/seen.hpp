#pragma once

#include <limits>

#include "core/base/portable.hpp"

namespace holosum {

/// What lies in one texel's column, seen along -z, in one channel.
struct alignas(8) Seen {
  static constexpr float kNowhere = std::numeric_limits<float>::lowest();
  float z = kNowhere;  ///< Metres, in the receiving plane's own axes.
  float light = 0;     ///< Linear.

  [[nodiscard]] HOLOSUM_HD bool is_something() const { return z != kNowhere; }
};

}  // namespace holosum
