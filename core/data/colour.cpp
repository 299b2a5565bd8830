#include "core/data/colour.hpp"

#include <algorithm>
#include <cmath>

namespace holosum {
namespace {

struct Hue {
  double wavelength;
  std::array<float, 3> colour;
};

// No spectral colour lies inside sRGB. These are its most saturated colours, at about the wavelengths of their hue.
constexpr std::array<Hue, 9> kHues{{{380e-9, {0.3F, 0, 1}},
                                    {440e-9, {0, 0, 1}},
                                    {475e-9, {0, 0, 1}},
                                    {495e-9, {0, 1, 1}},
                                    {510e-9, {0, 1, 0}},
                                    {545e-9, {0, 1, 0}},
                                    {572e-9, {1, 1, 0}},
                                    {592e-9, {1, 0.25F, 0}},
                                    {620e-9, {1, 0, 0}}}};
constexpr double kLongestVisible = 750e-9;

}  // namespace

std::array<float, 3> wavelength_colour(double wavelength) {
  if (!(wavelength > kHues.front().wavelength && wavelength <= kLongestVisible)) return {1, 1, 1};
  const auto above = std::ranges::lower_bound(kHues, wavelength, {}, &Hue::wavelength);
  if (above == kHues.end()) return kHues.back().colour;
  const Hue& below = *std::prev(above);
  const auto share = static_cast<float>((wavelength - below.wavelength) / (above->wavelength - below.wavelength));
  std::array<float, 3> colour{};
  for (int i = 0; i < 3; ++i) colour[i] = std::lerp(below.colour[i], above->colour[i], share);
  return colour;
}

}  // namespace holosum
