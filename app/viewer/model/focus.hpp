// Where the reconstruction is in focus. A `focus` is the setting's: from the hologram, on the scene's side, or
// from a Fourier lens's back focus.
#pragma once

#include "app/viewer/model/results.hpp"

namespace holosum::viewer {

/// The z of the plane in focus, or none where the settings give it none.
std::optional<double> z_in_focus(const Settings& settings, const Sketch* sketch);

/// Between a z and a focus, either way.
inline double flip_to_side(const Settings& settings, double length) {
  return geometry_of(settings.hologram).z_of_focus(settings.scene, length);
}

/// The least and the greatest focus worth a slider: the scene's depth, and enough either side to blur it.
Pair focus_range(const Settings& settings, const Sketch* sketch);

/// The focus for the lit point that appears nearest to (x, y) in the reconstruction, if any is within `reach`.
std::optional<double> focus_at(const Settings& settings, const Sketch& sketch, Pair at, double reach);

}  // namespace holosum::viewer
