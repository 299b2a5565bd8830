// Finds a camera that may be turned by any angle, mirrored, and behind a relay of unknown magnification.
#pragma once

#include <stop_token>

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

/// A correlation that chance does not reach.
inline constexpr double kConvincing = 0.45;

struct Sighting {
  Camera camera;
  double correlation = 0;  ///< Of the coarse pictures.
  double cells = 1;        ///< Of the window, to a sample of those pictures: the camera is known to about that.
  double pitch = 0;        ///< Of the camera's pixels, in the light.
};

/// The sizes of a camera's pixel that are tried, 6% apart.
struct Scales {
  std::optional<double> pitch;  ///< The likeliest, if it is known.
  int each_way = 28;
};

/// From the predicted images of two captures, and their photographs. It tries the scale of `pitch` first.
Sighting find_camera(const Window& window, const std::array<std::vector<float>, 2>& images,
                     const std::array<const Photograph*, 2>& photographs, const Scales& scales,
                     const std::stop_token& stop);

}  // namespace holosum::fit
