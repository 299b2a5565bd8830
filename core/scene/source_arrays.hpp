// A caller's own points, where they lie in a back end's memory.
#pragma once

#include "core/base/portable.hpp"

namespace holosum {

/// Floats or doubles. With no `data`, they were not given.
struct Reals {
  const void* data = nullptr;
  bool doubles = false;
  int64_t step = 1;  ///< 0 where one value serves for all.

  [[nodiscard]] HOLOSUM_HD bool empty() const { return data == nullptr; }
  HOLOSUM_HD double operator[](int64_t i) const {
    return doubles ? static_cast<const double*>(data)[i * step] : static_cast<const float*>(data)[i * step];
  }
};

/// They give the sources that a file of the same columns would, bit for bit.
struct SourceArrays {
  int64_t count = 0;
  Reals points;  ///< x, y and z of each, in metres unless the setting `units` says otherwise.
  Reals amplitudes, phases;
  Reals colours;  ///< Red, green and blue of each, in sRGB.
};

/// What messages call them.
inline constexpr const char* kArraysName = "the points";

}  // namespace holosum
