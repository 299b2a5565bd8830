// The part of a plane behind a Fourier lens that is reconstructed. Zooming there changes the settings, so that the
// detail is computed and not enlarged.
#pragma once

#include "core/settings/settings.hpp"

namespace holosum::viewer {

/// Of a view of so many pixels, which shows all of that part.
double metres_per_pixel(const Settings& settings, Pair view);

/// Shows a box of these sides, widened to the view's shape. One that holds the whole field gives the default.
void frame(Settings& settings, Pair centre, Pair sides, Pair view);

/// What lies at `anchor` stays where it is in the view.
void zoom_about(Settings& settings, Pair anchor, double factor, Pair view);

/// The picture follows a drag of so many pixels, right and down.
void pan(Settings& settings, Pair pixels, Pair view);

}  // namespace holosum::viewer
