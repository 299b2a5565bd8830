#pragma once

#include <array>

#include "core/base/portable.hpp"

namespace holosum {

/// The real spherical harmonics of degrees 1 to 3 at a unit vector, with the Condon-Shortley sign, from m = -l to l.
HOLOSUM_HD inline std::array<float, 15> harmonics_at(float x, float y, float z) {
  const float xx = x * x, yy = y * y, zz = z * z;
  return {-0.4886025F * y,
          0.4886025F * z,
          -0.4886025F * x,
          1.0925484F * x * y,
          -1.0925484F * y * z,
          0.3153916F * (3 * zz - 1),
          -1.0925484F * x * z,
          0.5462742F * (xx - yy),
          -0.5900436F * y * (3 * xx - yy),
          2.8906114F * x * y * z,
          -0.4570458F * y * (5 * zz - 1),
          0.3731763F * z * (5 * zz - 3),
          -0.4570458F * x * (5 * zz - 1),
          1.4453057F * z * (xx - yy),
          -0.5900436F * x * (xx - 3 * yy)};
}

}  // namespace holosum
