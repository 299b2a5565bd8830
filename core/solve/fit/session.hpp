// Takes a calibration's photographs from a modulator and a camera, and finds their exposure.
#pragma once

#include "core/solve/fit/fit.hpp"
#include "core/solve/fit/patterns.hpp"

namespace holosum::fit {

inline constexpr int kMostCaptures = 32;

struct Instruments {
  std::function<void(const Frame&)> show;                ///< It returns once the modulator has settled.
  std::function<Photograph(double seconds)> photograph;  ///< With this exposure, of what is shown now.
  double exposure = 0.01;                                ///< To start from.
};

/// Takes photographs whose bright parts fill 0.4 of the camera's range. Each exposure follows from the last photograph,
/// and a poor one is taken again while there are captures to spare.
class Photographer {
 public:
  Photographer(const Instruments& instruments, std::stop_token stop);

  /// Shows the capture's frame, which should light the share `lit` of the picture. With 0, it is exposed for one spot.
  /// Throws InputError if the camera is stale; and Cancelled.
  void take(Capture& capture, double lit, const Capture* earlier = nullptr);

  double seconds;

 private:
  const Instruments* instruments_;
  std::stop_token stop_;
  int spare_ = kMostCaptures - kPatterns;
};

/// One for each pattern. Throws InputError as soon as the camera is seen to be dark, saturated or stale; and Cancelled.
std::vector<Capture> take_captures(const Rig& rig, const Instruments& instruments, const Watch& watch = {});

}  // namespace holosum::fit
