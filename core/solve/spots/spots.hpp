// A list of spots, and the figures of a frame for it.
#pragma once

#include <string>
#include <vector>

#include "core/settings/settings.hpp"
#include "core/solve/wave_sum.hpp"

namespace holosum {

inline constexpr int kUsualSpotSteps = 30;
/// A frame of no more phase levels than this is searched for longer, and from several starts.
inline constexpr int kCoarseLevels = 8, kCoarseSpotSteps = 100;
inline constexpr int64_t kMostSpots = 4'000'000;

/// A spot is a Source, whose amplitude is the square root of the intensity that it should have, in any unit. With 0,
/// it is switched off.
struct SpotList {
  std::vector<Source> spots;
  std::string name;           ///< For messages.
  std::vector<Shape> shapes;  ///< One each, or none.
  bool holds_phases = false;  ///< Otherwise the spots' phases do not count.
};

struct SpotScore {
  double uniformity = 0;  ///< 1 - (max - min) / (max + min), of each spot's intensity over the one that it should have.
  double efficiency = 0;  ///< The sum of the spots' intensities, with the light of any that overlap counted once.
  // Of a move, against the frame before it.
  double turn = 0;   ///< The furthest that any spot's phase has turned, in radians.
  double depth = 1;  ///< The intensity of a spot, for the one that the list asks of it. If it is held: against that.
};

/// The brightest light that is no spot's.
struct Ghost {
  double intensity = 0;  ///< Over the mean of the spots'.
  Triple position{};
};

}  // namespace holosum
