// Floyd and Steinberg's error diffusion, with every row taken from left to right so that a GPU can run a wavefront.
#pragma once

#include "core/data/frame.hpp"
#include "core/optics/encoding.hpp"

namespace holosum {

struct Diffusion {
  /// rows + 1 rows: the errors of the row above the band, then the band's transmissions, which become their errors.
  float* values;
  int64_t width, rows;
  GreyScale scale;
  Levels levels;
};

/// A texel's transmission, with what it inherits of its neighbours' errors.
HOLOSUM_HD inline float with_errors(float own, float left, float above_left, float above, float above_right) {
  return own + above_left * (1.0F / 16) + above * (5.0F / 16) + above_right * (3.0F / 16) + left * (7.0F / 16);
}

}  // namespace holosum
