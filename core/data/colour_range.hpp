// Colours come with no word on their scale, so it is found from all of their levels.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"

namespace holosum {

inline constexpr const char* kNoColourNote = "The colours are all zero, so the points are taken as having none.";

struct ColourRange {
  float min = 0, max = 0;
  bool whole = true;  ///< No fraction below 2.

  HOLOSUM_HD static ColourRange of(float level) { return {level, level, level == 0 || level == 1 || level >= 2}; }
  HOLOSUM_HD ColourRange operator+(const ColourRange& other) const {
    return {std::min(min, other.min), std::max(max, other.max), whole && other.whole};
  }

  /// The level that stands for white. Throws InputError if none of the usual ones can.
  [[nodiscard]] double white(bool stored_as_integers) const {
    // Rounding and tone mapping push colours on the unit scale a little past 1.
    if (!stored_as_integers && max <= (whole ? 1 : 2)) return 1;
    if (max <= 255) return 255;
    if (max <= 65535) return 65535;
    throw InputError(fmt::format("a colour reaches {}, but colours run from 0 to 1, 255 or 65535", max));
  }
};

}  // namespace holosum
