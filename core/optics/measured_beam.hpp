// The light on the modulator, from a picture of its intensity.
#pragma once

#include "core/optics/bench.hpp"

namespace holosum {

/// From a picture, a table or an NPY array that covers the frame and lies as it does. Its values are linear. `notes` is
/// told if it had to be resampled. Throws InputError.
std::shared_ptr<const MeasuredBeam> load_beam(const Settings& settings, std::vector<std::string>& notes);

}  // namespace holosum
