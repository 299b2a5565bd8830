// What a frame gives a list of spots, over all its channels.
#pragma once

#include "core/pipeline/frame_method.hpp"

namespace holosum::viewer {

struct SeenSpot {
  int64_t number = 0;  ///< In the list, from 1.
  Triple position{};
  float intensity = 0;  ///< A perfect single spot has 1.
  float share = 0;      ///< That over what the list asks for, with a mean of 1.
};

struct SpotSurvey {
  SpotScore score{1, 1};        ///< The worst channel's.
  Ghost ghost;                  ///< Likewise.
  std::vector<SeenSpot> spots;  ///< Those that are on.
  /// The least and the greatest share in each of up to 200 equal runs of them.
  std::vector<std::array<float, 2>> shares;

  /// Within `reach` of (x, y). Of those that lie over one another, the one nearest to `z`.
  [[nodiscard]] const SeenSpot* nearest(Pair at, double z, double reach) const;
};

SpotSurvey survey_spots(std::span<const SpotFigures> channels);

}  // namespace holosum::viewer
