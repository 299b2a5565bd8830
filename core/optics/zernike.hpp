// Aberration terms, as a part of the modulator's correction.
#pragma once

#include "core/optics/calibration.hpp"

namespace holosum {

/// Gives each channel a correction that also adds the settings' Zernike terms to the light's phase, on the hologram's
/// own axes: whatever the calibration inverts or flips. `fitted` is as for load_calibration(). Throws InputError for a
/// hologram that is too large.
void add_zernike(const Settings& settings, std::span<const Bench> fitted, Calibration& calibration);

}  // namespace holosum
