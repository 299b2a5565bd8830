// How a view is taken: the hops to its plane of focus, and the samples of the light there that make up its pixels.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/optics/hop.hpp"

namespace holosum {

/// Along one axis: the light at every texel of a window, moved on by `shift`, and what the pixels take of its
/// intensity. The window has one texel more than the grid on each side.
struct Samples {
  double shift = 0;  ///< In texels.
  /// Of the window's texels t, t + 1 and t + 2, for the pixel that belongs to the grid's texel t.
  std::array<float, 3> weights{0, 1, 0};
  int64_t pixel = 0;  ///< Which of the texel's `oversample` pixels that is.
  bool first = true;  ///< No earlier samples went into it.
};

/// The sets of samples along one axis, for light of any bandwidth.
std::vector<Samples> pixel_samples(const Views& views);

/// One plane of focus. Each set of samples across is taken with each set down.
struct FocalPlane {
  Hop hop;  ///< From the hologram, or from the pupil, to the window.
  std::vector<Samples> across, down;
};

/// An eye sees the light in its pupil, traced back to the plane that it focuses on.
struct Eye {
  Pupil pupil;
  Grid window;  ///< The texels of the pupil's plane.
  Hop hop;      ///< From the hologram to them.
};

/// A disc of frequencies. They are cycles per texel, counted the way that columns and rows are.
struct Iris {
  Pair centre, radius;
};

struct Camera {
  Period period;  ///< Of every hop.
  std::optional<Eye> eye;
  std::optional<Iris> iris;  ///< In place of an eye, behind an eyepiece.
  std::vector<FocalPlane> planes;
};

/// For images of the texels of `window`. Throws InputError if no light reaches the pupil, or if the transforms would be
/// too large.
Camera plan_camera(const Beam& beam, const Views& views, const Grid& window);

}  // namespace holosum
