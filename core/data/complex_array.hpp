#pragma once

#include <cstdint>

#include "core/base/complex.hpp"
#include "core/data/bulk.hpp"

namespace holosum {

/// A field of one or more colours.
struct ComplexArray {
  int64_t channels = 0, height = 0, width = 0;
  Bulk<Complex> values;  ///< [channel][row][column], all finite.
};

}  // namespace holosum
