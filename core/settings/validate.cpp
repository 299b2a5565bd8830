#include "core/settings/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/settings/table.hpp"

namespace holosum {

void validate(const Settings& settings) {
  Settings scratch;
  for (const Setting& setting : all_settings()) setting.set(scratch, setting.get(settings));

  const auto [width, height] = settings.hologram.size;
  if (width * height > kMostTexels) {
    throw InputError(fmt::format("size: {}x{} is over the limit of {} texels", width, height, kMostTexels));
  }
  if (const auto& range = settings.scene.depth_range; range && (*range)[0] > (*range)[1]) {
    throw InputError("depth-range: give the nearer distance first. --depth-kind turns a depth map inside out");
  }
  if (settings.reconstruction.focus.size() > 1 && !settings.reconstruction.further_eyes.empty()) {
    throw InputError("eye: a sweep of the eye takes one --focus, not several");
  }
  if (const Objective& objective = settings.hologram.objective; objective.na > objective.index) {
    throw InputError(fmt::format("na: {:g} passes the --index of {:g}. Water has 1.33, and oil 1.52", *objective.na,
                                 objective.index));
  }
  if (settings.hologram.wall && (settings.hologram.fourier_lens || settings.hologram.plane != PlaneSettings{})) {
    throw InputError(
        "wall: it faces the modulator, with no lens between. Leave out --fourier-lens, --position, --tilt and "
        "--corners");
  }
  if (settings.hologram.fourier_lens && settings.hologram.plane.corners) {
    throw InputError(
        "corners: behind --fourier-lens the modulator lies in the front focal plane, and has its own pitch");
  }
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  for (const double wavelength : wavelengths) {
    if (std::ranges::count(wavelengths, wavelength) > 1) {
      throw InputError(fmt::format("wavelength: {} is given twice", format_quantity(wavelength, "nm")));
    }
  }
}

}  // namespace holosum
