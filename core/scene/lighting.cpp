#include "core/scene/lighting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/data/colour.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {

vec3 colour_response(std::span<const Sum> channels, int channel) {
  vec3 response(0.2126F, 0.7152F, 0.0722F);
  if (channels.size() > 1) response *= to_vector(wavelength_colour(channels[channel].wavelength));
  return response / (response.x + response.y + response.z);
}

void require_channels(const Scene& scene, std::span<const Sum> channels) {
  const auto has_channel = [&](double wavelength) {
    return std::ranges::any_of(channels,
                               [&](const Sum& sum) { return std::abs(sum.wavelength - wavelength) < kSameWavelength; });
  };
  const auto stray = std::ranges::find_if_not(scene.wavelengths(), has_channel);
  if (stray == scene.wavelengths().end()) return;
  std::vector<std::string> all;
  for (const double wavelength : scene.wavelengths()) all.push_back(format_quantity(wavelength, "nm"));
  throw InputError(
      fmt::format("{}: some sources have the wavelength {}, and the hologram has no channel for it. "
                  "Give --wavelength {}.",
                  scene.name(), format_quantity(*stray, "nm"), fmt::join(all, ",")));
}

Aperture aperture_of(const Sum& channel) {
  constexpr double kUnlimited = 1e18;
  const Grid& grid = channel.grid;
  const Cone cone = light_cone(grid, channel.wavelength, channel.band_limit);
  return {vec2(0.5 * grid.width * grid.pitch_x, 0.5 * grid.height * grid.pitch_y),
          vec2(std::min(cone.tan_x, kUnlimited), std::min(cone.tan_y, kUnlimited))};
}

Aperture widest_aperture(std::span<const Sum> channels) {
  Aperture widest = aperture_of(channels.front());
  for (const Sum& channel : channels) widest.tangent = glm::max(widest.tangent, aperture_of(channel).tangent);
  return widest;
}

}  // namespace holosum
