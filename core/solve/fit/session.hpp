// Takes a calibration's photographs from a modulator and a camera, and finds their exposure.
#pragma once

#include "core/solve/fit/fit.hpp"

namespace holosum::fit {

inline constexpr int kMostCaptures = 32;

struct Instruments {
  std::function<void(const Frame&)> show;                ///< It returns once the modulator has settled.
  std::function<Photograph(double seconds)> photograph;  ///< With this exposure, of what is shown now.
  double exposure = 0.01;                                ///< To start from.
};

/// One for each pattern. Throws InputError as soon as the camera is seen to be dark, saturated or stale; and Cancelled.
std::vector<Capture> take_captures(const Rig& rig, const Instruments& instruments, const Watch& watch = {});

}  // namespace holosum::fit
