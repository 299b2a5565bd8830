#pragma once

#include <array>

namespace holosum {

/// Linear sRGB, with the largest component 1. The usual red, green and blue lasers are the pure primaries, so that a
/// model's colours come back as they went in. Invisible light is white.
std::array<float, 3> wavelength_colour(double wavelength);

}  // namespace holosum
