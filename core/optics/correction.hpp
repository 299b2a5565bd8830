// A modulator's flatness correction, from the files that its maker supplies.
#pragma once

#include "core/optics/calibration.hpp"

namespace holosum {

/// The level at which a map of a smooth surface jumps back to 0, if it does so at one level throughout.
std::optional<double> wrap_level(std::span<const uint16_t> levels, int64_t width);

struct Corrections {
  std::vector<std::shared_ptr<const Correction>> channels;
  bool are_phases = false;  ///< Of the light, and not the modulator's own levels.
};

/// One correction for every wavelength, or one each. `notes` is told what had to be assumed. Throws InputError.
Corrections load_corrections(const Settings& settings, std::vector<std::string>& notes);

}  // namespace holosum
